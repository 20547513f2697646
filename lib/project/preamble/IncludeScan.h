// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Gives each header of a file an identity, by which it can be shared.
///
/// Files seldom start with the same includes, so there is no common prefix to
/// precompile. But most headers read the same wherever they stand. An identity
/// covers a header's contents and every way in which macros tie it to what came
/// before, so one that has the same identity in a file and in a precompiled
/// header can be taken from the latter.

#ifndef CUDALEAK_PROJECT_PREAMBLE_INCLUDESCAN_H
#define CUDALEAK_PROJECT_PREAMBLE_INCLUDESCAN_H

#include "project/parse/Frontend.h"

namespace cudaleak::project {

struct Header {
  Hash Identity = 0;
  uint32_t Size = 0;
  /// Absolute. Empty for a system header.
  std::string Path;
  /// What follows `#include` to read it on its own. Empty if it cannot be.
  std::string Spelling;
  /// Whether the command line includes it.
  bool IsForced = false;
  /// The macros of the command line that it refers to.
  std::vector<std::string> Macros;
  /// The headers that it includes or is tied to, as indices.
  std::vector<uint32_t> Needs;
};

struct Includes {
  /// Of the language and target options, which a preamble must share.
  Hash Dialect = 0;
  /// In the order in which they are first read. Those that are tied to the
  /// source file itself are left out.
  std::vector<Header> Headers;
  /// The size of all that the file reads.
  uint64_t TotalSize = 0;
};

/// Runs the preprocessor over directives only, a small part of a parse.
Includes scanIncludes(Invocation, RecordingFileSystem &, Order &Read);

/// \p Indices, and all the headers that need one of them, directly or not.
std::vector<bool> findDependents(llvm::ArrayRef<Header>,
                                 std::vector<uint32_t> Indices);

/// The name in the argument of `-D` or `-U`.
llvm::StringRef macroName(llvm::StringRef Definition);

} // namespace cudaleak::project

#endif // CUDALEAK_PROJECT_PREAMBLE_INCLUDESCAN_H
