// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// What identifies a finding while the code around it changes.

#ifndef CUDALEAK_REPORT_FINGERPRINT_H
#define CUDALEAK_REPORT_FINGERPRINT_H

#include "report/Sources.h"

namespace cudaleak::report {

/// Holds no line or column, and no wording that a release might improve.
struct Fingerprint {
  /// Relative to the root that it was taken from.
  std::string File;
  std::string Check, Scope, Subject;
  /// A hash of the call or condition at the finding, without its white space
  /// and comments.
  std::string Code;

  /// What version 1 of the baseline does not hold.
  struct Details {
    /// The function that is called to acquire, if any.
    std::string Callee;
    uint64_t Signature = 0;
    Extent Reach;
    /// The file names of the models that were added to the built-in ones.
    std::vector<std::string> Models;

    auto operator<=>(const Details &) const = default;
  };
  std::optional<Details> More;
  /// The signatures of the function's overloads. They are never stored.
  std::vector<uint64_t> Overloads;
  /// The file and the code of each place on its path, at which an earlier
  /// release may have reported it. They are never stored either.
  std::vector<std::pair<std::string, std::string>> Path;
  /// It lies in a callee of the function that Scope names.
  bool IsInCallee = false;

  auto operator<=>(const Fingerprint &) const = default;
};

/// One fingerprint for each finding, in the same order.
std::vector<Fingerprint> fingerprints(llvm::ArrayRef<Finding>, Sources &,
                                      llvm::StringRef Root);

/// A distinct short name for each fingerprint, for services that track
/// findings by one string.
std::vector<std::string> identifiers(llvm::ArrayRef<Fingerprint>);

struct Comparison {
  enum class Verdict { New, Known, Worse };
  /// For each current fingerprint.
  std::vector<Verdict> Verdicts;
  /// The earlier fingerprints that stand for none.
  std::vector<Fingerprint> Unused;
};

/// Each earlier fingerprint stands for at most one current one: an equal one,
/// else one whose code was edited, else one whose file was renamed. One without
/// details may also stand for the same fault under another check, line or name.
Comparison compare(llvm::ArrayRef<Fingerprint> Current,
                   llvm::ArrayRef<Fingerprint> Earlier, llvm::StringRef Root);

/// The lines of \p File on which code with this hash starts.
std::vector<unsigned> findCode(llvm::StringRef Code, llvm::StringRef File,
                               Sources &);

/// \p File as a fingerprint taken from \p Root spells it.
std::string relativePath(llvm::StringRef Root, llvm::StringRef File);

bool fileExists(const Fingerprint &, llvm::StringRef Root);

} // namespace cudaleak::report

#endif // CUDALEAK_REPORT_FINGERPRINT_H
