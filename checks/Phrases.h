// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// The pieces that the checks' messages are made of.

#ifndef CUDALEAK_CHECKS_PHRASES_H
#define CUDALEAK_CHECKS_PHRASES_H

#include "checks/Checks.h"

namespace cudaleak::checks {

using flow::Defect;

/// `'Name'`, or \p Otherwise if the name is empty.
std::string quoted(llvm::StringRef Name, llvm::StringRef Otherwise = "a call");
/// "device memory 'Workspace'"
std::string resource(const Defect &);
/// " when 'cublasCreate' fails", or nothing if nothing has to fail.
std::string trigger(const Defect &);
/// "'cudaFree'", or "its release function" if the model names none.
std::string remedy(const Defect &);
/// The text of the note for one step of a defect.
std::string describe(const flow::Step &, const Defect &);

} // namespace cudaleak::checks

#endif // CUDALEAK_CHECKS_PHRASES_H
