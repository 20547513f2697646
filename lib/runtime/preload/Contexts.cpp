// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// These calls go through the library's own stubs.

#include "runtime/preload/Contexts.h"
#include "runtime/preload/Process.h"
#include <cuda.h>
#include <cuda_runtime_api.h>

namespace cudaleak::runtime {

uint64_t currentContext() {
  Nested Guard;
  CUcontext Current = nullptr;
  cuCtxGetCurrent(&Current);
  return reinterpret_cast<uint64_t>(Current);
}

uint64_t primaryContext(int Device) {
  Nested Guard;
  unsigned Flags = 0;
  int IsActive = 0;
  CUcontext Primary = nullptr;
  if (cuDevicePrimaryCtxGetState(Device, &Flags, &IsActive) == CUDA_SUCCESS &&
      IsActive && cuDevicePrimaryCtxRetain(&Primary, Device) == CUDA_SUCCESS)
    cuDevicePrimaryCtxRelease(Device);
  return reinterpret_cast<uint64_t>(Primary);
}

int currentDevice() {
  Nested Guard;
  int Device = 0;
  cudaGetDevice(&Device);
  return Device;
}

void synchronize(std::vector<uint64_t> Created) {
  Nested Guard;
  int Devices = 0;
  if (cuDeviceGetCount(&Devices) != CUDA_SUCCESS)
    return;
  for (int Device = 0; Device < Devices; ++Device)
    if (uint64_t Primary = primaryContext(Device))
      Created.push_back(Primary);
  for (uint64_t Handle : Created) {
    auto *Context = reinterpret_cast<CUcontext>(Handle);
    if (cuCtxPushCurrent(Context) == CUDA_SUCCESS) {
      cuCtxSynchronize();
      cuCtxPopCurrent(&Context);
    }
  }
}

} // namespace cudaleak::runtime
