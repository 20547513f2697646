// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Prints a summary, for those who work on the analysis.

#ifndef CUDALEAK_FLOW_SUMMARY_PRINT_H
#define CUDALEAK_FLOW_SUMMARY_PRINT_H

#include "flow/exec/Summary.h"
#include "llvm/Support/raw_ostream.h"

namespace cudaleak::flow {

/// One line for each exit, effect, handover and store, with its condition.
void print(llvm::raw_ostream &, const Function &, const Summary &);

/// Prints to standard error. For use in a debugger.
void dump(const Function &, const Summary &);

} // namespace cudaleak::flow

#endif // CUDALEAK_FLOW_SUMMARY_PRINT_H
