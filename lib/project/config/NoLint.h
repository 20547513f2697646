// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Applies `NOLINT` comments to findings that have outlived their AST.

#ifndef CUDALEAK_PROJECT_CONFIG_NOLINT_H
#define CUDALEAK_PROJECT_CONFIG_NOLINT_H

#include "report/Results.h"
#include "llvm/Support/VirtualFileSystem.h"

namespace cudaleak::project {

/// Removes the findings that clang-tidy would suppress, and the skipped
/// functions on whose first line all our checks are suppressed.
void applyNoLint(report::Results &, llvm::vfs::FileSystem &);

} // namespace cudaleak::project

#endif // CUDALEAK_PROJECT_CONFIG_NOLINT_H
