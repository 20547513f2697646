// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// The phrases that several checks use.

#ifndef CUDALEAK_CHECKS_SUPPORT_WORDING_H
#define CUDALEAK_CHECKS_SUPPORT_WORDING_H

#include "ir/Place.h"

namespace cudaleak::checks {

/// `'Name'`, or \p Otherwise if the name is empty.
std::string quoted(llvm::StringRef Name, llvm::StringRef Otherwise = "a call");
/// The function that is called at a place, or "this call".
std::string calleeAt(ir::Place);
/// The function that the last call of a trace is to.
std::string calleeOf(const ir::Trace &, llvm::StringRef Otherwise = "a call");

// Notes on a call, for Draft::noteCalls.
std::string through(ir::Place);      ///< "through 'upload'"
std::string acquiresIt(ir::Place);   ///< "'cudaMalloc' acquires it here"
std::string activatesIt(ir::Place);  ///< "'cuCtxPushCurrent' activates it here"
std::string fails(ir::Place);        ///< "assuming that 'cublasCreate' fails"
std::string isCalledHere(ir::Place); ///< "'cudaFree' is called here"
std::string needsIt(ir::Place);      ///< "'cudaMemcpy' needs it here"

} // namespace cudaleak::checks

#endif // CUDALEAK_CHECKS_SUPPORT_WORDING_H
