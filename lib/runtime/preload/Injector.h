// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Records the calls that could fail, and makes one of them fail.

#ifndef CUDALEAK_RUNTIME_PRELOAD_INJECTOR_H
#define CUDALEAK_RUNTIME_PRELOAD_INJECTOR_H

#include "runtime/preload/Observation.h"

namespace cudaleak::runtime {

bool isInjecting();

/// Gives the error that the call is to return in place of being made, or zero.
int injectFailure(const Function &Callee, Observation &Seen);

} // namespace cudaleak::runtime

#endif // CUDALEAK_RUNTIME_PRELOAD_INJECTOR_H
