// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Finds the source files through which a header is checked.

#ifndef CUDALEAK_PROJECT_INCLUDERS_H
#define CUDALEAK_PROJECT_INCLUDERS_H

#include "project/Snapshot.h"
#include "project/Translate.h"

namespace cudaleak::project {

/// The commands whose files may include any of \p Headers, directly or not.
/// Conditions are ignored.
///
/// \param Headers Real paths.
std::vector<size_t> findIncluders(llvm::ArrayRef<std::string> Headers,
                                  llvm::ArrayRef<CompileCommand>, Snapshot &);

} // namespace cudaleak::project

#endif // CUDALEAK_PROJECT_INCLUDERS_H
