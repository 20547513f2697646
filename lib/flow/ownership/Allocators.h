// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Finds the allocators that do not release what they take back.

#ifndef CUDALEAK_FLOW_OWNERSHIP_ALLOCATORS_H
#define CUDALEAK_FLOW_OWNERSHIP_ALLOCATORS_H

#include "flow/ownership/Accesses.h"

namespace cudaleak::flow {

/// Ex) void *allocate(size_t N) { cudaMalloc(&P, N); return P; }  void
/// deallocate(void *) { --Live; }
struct BrokenAllocator {
  const Function *Allocate = nullptr, *Deallocate = nullptr;
  const Summary::Handover *Gives = nullptr;
};

/// Those of the classes and tables of the index's unit.
std::vector<BrokenAllocator> brokenAllocators(const Accesses &);

} // namespace cudaleak::flow

#endif // CUDALEAK_FLOW_OWNERSHIP_ALLOCATORS_H
