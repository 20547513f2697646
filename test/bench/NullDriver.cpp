// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// A driver that does nothing, so that RuntimeCalls.cpp times only the checker.

#include <cstdint>
#include <cuda.h>

static uintptr_t NextHandle = 1 << 20;

template <typename Handle> static CUresult make(Handle *Out) {
  *Out = reinterpret_cast<Handle>(NextHandle += 64);
  return CUDA_SUCCESS;
}

// NOLINTBEGIN(readability-identifier-naming)
CUresult cuInit(unsigned) { return CUDA_SUCCESS; }
CUresult cuCtxCreate(CUcontext *Out, CUctxCreateParams *, unsigned, CUdevice) {
  return make(Out);
}
CUresult cuCtxDestroy(CUcontext) { return CUDA_SUCCESS; }
CUresult cuCtxGetCurrent(CUcontext *) { return CUDA_SUCCESS; }
CUresult cuCtxGetDevice(CUdevice *) { return CUDA_SUCCESS; }
CUresult cuEventCreate(CUevent *Out, unsigned) { return make(Out); }
CUresult cuEventDestroy(CUevent) { return CUDA_SUCCESS; }
// NOLINTEND(readability-identifier-naming)
