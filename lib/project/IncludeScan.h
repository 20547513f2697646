// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Finds the system headers of a file that could be read ahead of it.
///
/// Most files reach the toolkit and the standard library through the project's
/// own headers, so they have no common prefix to precompile. A header can be
/// hoisted above the project's code unless the two meet in a macro.

#ifndef CUDALEAK_PROJECT_INCLUDESCAN_H
#define CUDALEAK_PROJECT_INCLUDESCAN_H

#include "project/Frontend.h"

namespace cudaleak::project {

struct SystemHeader {
  /// Of its path and contents.
  Hash File = 0;
  /// Of those and of the values of its macros. Headers with the same identity
  /// read the same, whichever file includes them and whatever its other flags.
  Hash Identity = 0;
  uint32_t Size = 0;
  /// The macros of the command line that it refers to.
  std::vector<std::string> Macros;
};

/// A system header that the project or the command line includes directly.
struct RootHeader {
  /// What stands between the angle brackets.
  std::string Spelling;
  /// Itself first, then all that it includes, as indices into the headers.
  std::vector<uint32_t> Closure;
  bool IsForced = false;
};

struct Includes {
  /// Of the language and target options, which a preamble must share.
  Hash Dialect = 0;
  /// Those that can be hoisted, in the order in which they are first read.
  std::vector<SystemHeader> Headers;
  std::vector<RootHeader> Roots;
  /// The size of all that the file reads, hoisted or not.
  uint64_t TotalSize = 0;
};

/// Runs the preprocessor over directives only, a small part of a parse.
Includes scanIncludes(Invocation, RecordingFileSystem &);

/// SystemHeader::File of a resolved path.
Hash hashHeader(llvm::StringRef Path, Snapshot &);

/// The name in the argument of `-D` or `-U`.
llvm::StringRef macroName(llvm::StringRef Definition);

} // namespace cudaleak::project

#endif // CUDALEAK_PROJECT_INCLUDESCAN_H
