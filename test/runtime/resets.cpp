// What ends a primary context.
// RUN: %nvcc %s -o %t %driver
#include "Inputs/scenario.h"
#include <cuda.h>
#include <cuda_runtime_api.h>

bool isActive() {
  unsigned flags;
  int active;
  OK(cuDevicePrimaryCtxGetState(0, &flags, &active));
  return active;
}

void retain() {
  CUcontext primary;
  OK(cuInit(0));
  OK(cuDevicePrimaryCtxRetain(&primary, 0));
  OK(cuCtxSetCurrent(primary));
}

// Under a created context, a reset frees nothing in either context.
// RUN: %exits 1 %run -- %t under_another 2>&1 | FileCheck %s --check-prefix=UNDER --implicit-check-not=warning --implicit-check-not=status
SCENARIO(under_another) {
  void *kept, *own;
  cudaStream_t stream;
  // UNDER: resets.cpp:[[#@LINE+1]]:{{.*}} warning: leak of 8 bytes
  OK(cudaMalloc(&kept, 8));
  OK(cudaStreamCreate(&stream));
  CUcontext created;
  OK(cuCtxCreate(&created, nullptr, 0, 0));
  OK(cudaMalloc(&own, 16));
  OK(cudaDeviceReset());
  REQUIRE(isActive());
  OK(cudaFree(own));
  OK(cuCtxDestroy(created));
  return cudaStreamDestroy(stream);
}

// RUN: %run -- %t under_none
SCENARIO(under_none) {
  void *memory;
  OK(cudaMalloc(&memory, 8));
  OK(cuCtxSetCurrent(nullptr));
  OK(cudaDeviceReset());
  return isActive();
}

// The last release ends the context, but excuses nothing that was left in it.
// RUN: %exits 1 %run -- %t last_release 2>&1 | FileCheck %s --check-prefix=LAST --implicit-check-not=warning --implicit-check-not=status
SCENARIO(last_release) {
  CUdeviceptr early, late;
  retain();
  retain();
  OK(cuMemAlloc(&early, 8));
  // LAST: resets.cpp:[[#@LINE+1]]:{{.*}} warning: leak of 16 bytes
  OK(cuMemAlloc(&late, 16));
  OK(cuDevicePrimaryCtxRelease(0));
  OK(cuMemFree(early));
  OK(cuDevicePrimaryCtxRelease(0));
  REQUIRE(!isActive());
  REQUIRE(cuMemAlloc(&early, 8) == CUDA_ERROR_CONTEXT_IS_DESTROYED);
  retain();
  REQUIRE(cuMemFree(late) == CUDA_ERROR_INVALID_VALUE);
  return cuDevicePrimaryCtxRelease(0);
}

// The runtime has a reference of its own.
// RUN: %exits 1 %run -- %t shared 2>&1 | FileCheck %s --check-prefix=SHARED --implicit-check-not=warning --implicit-check-not=status
// SHARED: warning: leak of 8 bytes
SCENARIO(shared) {
  void *memory;
  OK(cudaMalloc(&memory, 8));
  retain();
  OK(cuDevicePrimaryCtxRelease(0));
  return !isActive();
}
