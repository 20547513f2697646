// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// The wrappers: those that the library exports, and those that it hands to a
/// program which looks a function up by name.

#ifndef CUDALEAK_RUNTIME_PRELOAD_SLOTS_H
#define CUDALEAK_RUNTIME_PRELOAD_SLOTS_H

#include "runtime/preload/Api.h"

namespace cudaleak::runtime {

const Function &functionOf(uint64_t Slot);
bool isExported(uint64_t Slot);

/// The function that \p C would have reached without this library, or null.
void *realOf(const Call &C);

void *exportedStub(const Function &F);
/// A wrapper that forwards to \p Real.
void *wrap(const Function &F, void *Real);

/// The driver function that \p Name means in a version of the API, or null.
const Function *findDriverFunction(std::string_view Name, int Version);

} // namespace cudaleak::runtime

#endif // CUDALEAK_RUNTIME_PRELOAD_SLOTS_H
