// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// What a file's extension says of its language.

#ifndef CUDALEAK_PROJECT_COMMANDS_LANGUAGES_H
#define CUDALEAK_PROJECT_COMMANDS_LANGUAGES_H

#include "llvm/ADT/StringRef.h"

namespace cudaleak::project {

/// A source or a header in C, C++ or CUDA.
bool isSource(llvm::StringRef File);
bool isHeader(llvm::StringRef File);

/// The name of a language that can call a GPU library, and that cannot be read.
/// Empty for any other file.
llvm::StringRef unreadLanguage(llvm::StringRef File);

/// Assembly and resource scripts, which have no variable to keep a handle in.
bool isInert(llvm::StringRef File);

/// Whether it holds code in any of these languages.
inline bool isCode(llvm::StringRef File) {
  return isSource(File) || isHeader(File) || isInert(File) ||
         !unreadLanguage(File).empty();
}

} // namespace cudaleak::project

#endif // CUDALEAK_PROJECT_COMMANDS_LANGUAGES_H
