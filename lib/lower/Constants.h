// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Works out what a file's own global numbers can be, from all their uses.

#ifndef CUDALEAK_LOWER_CONSTANTS_H
#define CUDALEAK_LOWER_CONSTANTS_H

#include "ir/Unit.h"
#include "llvm/ADT/DenseMap.h"

namespace cudaleak::lower {

/// Puts its value in place of each read of a global that nothing writes, and
/// marks those that only count. Ex) static bool UsesPool = false;
/// \param Starts The first values of those that no other unit can name, by
/// their indices.
void settleGlobals(ir::Unit &, const llvm::DenseMap<uint32_t, int64_t> &Starts);

} // namespace cudaleak::lower

#endif // CUDALEAK_LOWER_CONSTANTS_H
