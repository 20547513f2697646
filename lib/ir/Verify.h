// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Checks that a unit is well formed.

#ifndef CUDALEAK_IR_VERIFY_H
#define CUDALEAK_IR_VERIFY_H

#include "ir/Unit.h"
#include "llvm/Support/Error.h"

namespace cudaleak::ir {

/// Fails at the first of these that does not hold, and names the instruction:
/// - every function starts with Zero and Anything, and ends with a return;
/// - an instruction reads only earlier ones, and only those that give a value;
/// - each label is placed at most once, and each that is jumped to is placed;
/// - a jump back leads to the start of a loop that holds the jump;
/// - every index lies in its table.
llvm::Error verify(const Unit &);

} // namespace cudaleak::ir

#endif // CUDALEAK_IR_VERIFY_H
