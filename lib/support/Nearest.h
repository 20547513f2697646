// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Suggests the name that a user probably meant.

#ifndef CUDALEAK_SUPPORT_NEAREST_H
#define CUDALEAK_SUPPORT_NEAREST_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

namespace cudaleak {

/// `; did you mean 'NAME'?`, to end an error message with. Empty if none of
/// \p Names is close to \p Typed or holds it.
std::string didYouMean(llvm::StringRef Typed,
                       llvm::ArrayRef<llvm::StringRef> Names);

} // namespace cudaleak

#endif // CUDALEAK_SUPPORT_NEAREST_H
