// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Path operations that LLVM spells in several steps.

#ifndef CUDALEAK_SUPPORT_PATHS_H
#define CUDALEAK_SUPPORT_PATHS_H

#include "llvm/ADT/StringRef.h"
#include <string>
#include <vector>

namespace cudaleak {

/// \p Path, resolved against \p Directory or else the working directory,
/// without `.` and `..`. Symbolic links are kept.
std::string absolutePath(llvm::StringRef Path, llvm::StringRef Directory = "");

/// Like absolutePath, with symbolic links resolved if the file exists.
std::string realPath(llvm::StringRef Path, llvm::StringRef Directory = "");

/// Whether \p Path is \p Directory or lies below it.
bool isWithin(llvm::StringRef Path, llvm::StringRef Directory);

/// How many leading components two paths have in common.
unsigned commonDepth(llvm::StringRef A, llvm::StringRef B);

/// The folders that hold the absolute \p Path, innermost first.
std::vector<llvm::StringRef> ancestors(llvm::StringRef Path);

} // namespace cudaleak

#endif // CUDALEAK_SUPPORT_PATHS_H
