// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Prints the IR, for those who work on the analysis.

#ifndef CUDALEAK_IR_PRINT_H
#define CUDALEAK_IR_PRINT_H

#include "ir/Unit.h"
#include "llvm/Support/raw_ostream.h"

namespace cudaleak::ir {

/// One line for each instruction, with the line and column that it comes from.
void print(llvm::raw_ostream &, const Function &);

/// Prints to standard error. For use in a debugger.
void dump(const Function &);

} // namespace cudaleak::ir

#endif // CUDALEAK_IR_PRINT_H
