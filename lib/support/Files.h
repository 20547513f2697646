// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Writes the files that users keep.

#ifndef CUDALEAK_SUPPORT_FILES_H
#define CUDALEAK_SUPPORT_FILES_H

#include "llvm/Support/Error.h"

namespace cudaleak {

/// Gives \p Path new contents, or on failure leaves it as it was. An existing
/// file keeps its owner and permissions, and a symbolic link is written
/// through.
llvm::Error replaceFile(llvm::StringRef Path, llvm::StringRef Contents);

} // namespace cudaleak

#endif // CUDALEAK_SUPPORT_FILES_H
