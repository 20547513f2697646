// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// A finding as plain data, which outlives the AST that it came from.

#ifndef CUDALEAK_SUPPORT_FINDING_H
#define CUDALEAK_SUPPORT_FINDING_H

#include "support/Location.h"
#include <algorithm>
#include <compare>
#include <cstdint>
#include <string>
#include <vector>

namespace cudaleak {

struct Note {
  Location Where;
  std::string Message;

  auto operator<=>(const Note &) const = default;
};

struct SourceCall {
  Location Where;
  /// The last line of the call, or of the macro use that holds it.
  unsigned LastLine = 0;
  std::string Callee;

  auto operator<=>(const SourceCall &) const = default;
};

/// How far a leak reaches, by which a later run tells that it has got worse.
struct Extent {
  /// No path releases the handle or hands it on.
  bool IsEveryPath = false;
  /// The places at which a path loses it, and those at which one releases it.
  unsigned Losses = 0, Releases = 0;

  auto operator<=>(const Extent &) const = default;

  bool isWorseThan(const Extent &Old) const {
    return !Old.IsEveryPath &&
           (IsEveryPath || Losses > Old.Losses ||
            (Losses == Old.Losses && Releases < Old.Releases));
  }
};

/// What a run knows of a finding, and no report shows.
struct Background {
  Extent Reach;
  /// Hashes of the signature of the function, and of those of its overloads.
  uint64_t Signature = 0;
  std::vector<uint64_t> Overloads;
  /// The places in macros' definitions where a `NOLINT` would silence it.
  std::vector<Location> InMacros;
  /// The files and records that it rests on: hashes of real paths, and
  /// identities. Sorted.
  std::vector<uint64_t> Grounds;

  auto operator<=>(const Background &) const = default;

  /// Takes in that of another instance of the same finding.
  void merge(const Background &Other) {
    Reach = std::max(Reach, Other.Reach);
    std::vector<uint64_t> Both;
    std::ranges::set_union(Grounds, Other.Grounds, std::back_inserter(Both));
    Grounds = std::move(Both);
  }
};

struct Finding {
  Location Where;
  /// With its prefix, `cudaleak-`.
  std::string Check;
  std::string Message;
  /// The qualified name of the function or class that holds the fault.
  std::string Scope;
  /// The variable or field that the message names, if there is one.
  std::string Subject;
  std::vector<Note> Notes;
  /// The edits of one fix, to be applied together or not at all.
  std::vector<Edit> Fix;
  /// The calls that lead to the acquisition or activation, outermost first.
  /// The last one is the modelled function.
  std::vector<SourceCall> Acquisition;
  /// Likewise for the call that has to fail. Empty if none has to.
  std::vector<SourceCall> Failure;
  Background Known;

  auto operator<=>(const Finding &) const = default;
};

} // namespace cudaleak

#endif // CUDALEAK_SUPPORT_FINDING_H
