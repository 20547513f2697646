// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Follows the preprocessor, and notes how macros tie headers to one another.

#ifndef CUDALEAK_PROJECT_PREAMBLE_INCLUDEWATCHER_H
#define CUDALEAK_PROJECT_PREAMBLE_INCLUDEWATCHER_H

#include "project/preamble/IncludeScan.h"
#include "clang/Lex/PPCallbacks.h"

namespace cudaleak::project {

/// Callbacks that add an entry to \p Files for each file that is read, starting
/// with the source file. Its identity is complete once the file has ended.
std::unique_ptr<clang::PPCallbacks> watchIncludes(clang::Preprocessor &,
                                                  RecordingFileSystem &,
                                                  std::vector<Header> &Files);

} // namespace cudaleak::project

#endif // CUDALEAK_PROJECT_PREAMBLE_INCLUDEWATCHER_H
