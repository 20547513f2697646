// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// The checker's own calls to the driver, real or simulated. None of them
/// starts CUDA or changes what the program sees.

#ifndef CUDALEAK_RUNTIME_PRELOAD_CONTEXTS_H
#define CUDALEAK_RUNTIME_PRELOAD_CONTEXTS_H

#include <cstdint>
#include <vector>

namespace cudaleak::runtime {

/// Zero if there is none.
uint64_t currentContext();
/// Zero if it is not active.
uint64_t primaryContext(int Device);
/// The device that the runtime API would use.
int currentDevice();

/// Waits for the work in \p Created and in every active primary context.
void synchronize(std::vector<uint64_t> Created);

} // namespace cudaleak::runtime

#endif // CUDALEAK_RUNTIME_PRELOAD_CONTEXTS_H
