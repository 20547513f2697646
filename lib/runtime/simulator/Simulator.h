// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Stands in for the toolkit where there is no GPU. Device memory is host
/// memory, and kernels and library computations do not run.

#ifndef CUDALEAK_RUNTIME_SIMULATOR_SIMULATOR_H
#define CUDALEAK_RUNTIME_SIMULATOR_SIMULATOR_H

#include "runtime/preload/Api.h"

namespace cudaleak::runtime {

/// Zero if the real libraries are in use.
int simulatedDevices();
inline bool isSimulating() { return simulatedDevices() > 0; }

/// Answers a call. Returns false if the real function needs no device, and is
/// to be called instead.
bool simulate(Call &C, const Function &F);

} // namespace cudaleak::runtime

#endif // CUDALEAK_RUNTIME_SIMULATOR_SIMULATOR_H
