// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Prints what a function does with slots, for those who work on the analysis.

#ifndef CUDALEAK_FLOW_OWNERSHIP_PRINT_H
#define CUDALEAK_FLOW_OWNERSHIP_PRINT_H

#include "flow/ownership/Accesses.h"
#include "llvm/Support/raw_ostream.h"

namespace cudaleak::flow {

/// One line for each access, and for each holding with what becomes of it.
void print(llvm::raw_ostream &, const Accesses &, const Conduct &);

} // namespace cudaleak::flow

#endif // CUDALEAK_FLOW_OWNERSHIP_PRINT_H
