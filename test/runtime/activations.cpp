// RUN: %nvcc %s -o %t %driver -lnccl
#include "Inputs/scenario.h"
#include <cuda.h>
#include <cuda_runtime_api.h>
#include <dlfcn.h>
#include <nccl.h>
#include <nvtx3/nvToolsExt.h>

CUcontext primary() {
  CUcontext context;
  OK(cuInit(0));
  OK(cuDevicePrimaryCtxRetain(&context, 0));
  return context;
}

// The caller's pop takes this push off the stack, and yet this is to blame.
// RUN: %exits 1 %run -- %t pushes | FileCheck %s --check-prefix=PUSH --implicit-check-not=warning
// PUSH: activations.cpp:[[#@LINE+1]]:{{.*}} warning: context that 'cuCtxPushCurrent' activated is left open [cudaleak-unguarded-context]
void forgetPop(CUcontext context) { OK(cuCtxPushCurrent(context)); }
SCENARIO(pushes) {
  CUcontext context = primary();
  OK(cuCtxPushCurrent(context));
  forgetPop(context);
  OK(cuCtxPopCurrent(nullptr));
  return cuDevicePrimaryCtxRelease(0);
}

// RUN: %run -- %t balanced
SCENARIO(balanced) {
  CUcontext context;
  CUdeviceptr memory;
  OK(cuInit(0));
  OK(cuCtxCreate(&context, nullptr, 0, 0));
  OK(cuCtxPopCurrent(nullptr));
  OK(cuCtxPushCurrent(context));
  OK(cuCtxSetCurrent(nullptr));
  OK(cuCtxPushCurrent(context));
  OK(cuMemAlloc(&memory, 8));
  OK(cuCtxDestroy(context));
  int device;
  OK(cudaGetDevice(&device));
  return cudaSetDevice(1);
}

// RUN: %exits 1 %run -- %t scopes | FileCheck %s --check-prefix=SCOPES --implicit-check-not=warning
SCENARIO(scopes) {
  cudaGraphicsResource_t shared[2] = {(cudaGraphicsResource_t)8, (cudaGraphicsResource_t)16};
  // SCOPES: activations.cpp:[[#@LINE+1]]:{{.*}} warning: graphics mapping that 'cudaGraphicsMapResources' activated is left open [
  OK(cudaGraphicsMapResources(2, shared));
  OK(cudaGraphicsUnmapResources(1, shared + 1));
  // SCOPES: activations.cpp:[[#@LINE+1]]:{{.*}} warning: stream capture that 'cudaStreamBeginCapture' activated is left open
  OK(cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeGlobal));
  // SCOPES: activations.cpp:[[#@LINE+1]]:{{.*}} warning: NCCL group that 'ncclGroupStart'
  OK(ncclGroupStart());
  // SCOPES: activations.cpp:[[#@LINE+1]]:{{.*}} warning: NVTX range that 'nvtxRangePushA'
  nvtxRangePushA("left");
  nvtxRangePushA("closed");
  nvtxRangePop();
  nvtxRangeEnd(nvtxRangeStartA("closed"));
  // SCOPES: activations.cpp:[[#@LINE+1]]:{{.*}} warning: leak of 1 handle (NVTX range) from 'nvtxRangeStartA'
  nvtxRangeStartA("left");
  return 0;
}

// RUN: %exits 1 %run -- %t looked_up | FileCheck %s --check-prefix=LOOKUP --implicit-check-not=warning
// LOOKUP: warning: leak of 1 handle (context) from 'cuCtxCreate'
SCENARIO(looked_up) {
  void *driver = dlopen("libcuda.so.1", RTLD_NOW), *create;
  auto lookUp = (decltype(&cuGetProcAddress))dlsym(driver, "cuGetProcAddress_v2");
  OK(cuInit(0));
  OK(lookUp("cuCtxCreate", &create, 11000, 0, nullptr));
  CUcontext context;
  CUdevice device;
  OK(((CUresult(*)(CUcontext *, unsigned, CUdevice))create)(&context, 0, 1));
  OK(cuCtxGetDevice(&device));
  REQUIRE(device == 1);
  // A wrapper does not pass for a library that is not loaded.
  REQUIRE(!dlsym(RTLD_DEFAULT, "cudnnCreate") && dlsym(RTLD_DEFAULT, "ncclGroupEnd"));
  // RTLD_NEXT still means "after the caller", and the checker is after us.
  REQUIRE(dlsym(RTLD_NEXT, "cudaleak_api_v1"));
  return 0;
}

// RUN: %run -- %t splits
SCENARIO(splits) {
  ncclComm_t all, none;
  OK(ncclCommInitAll(&all, 1, nullptr));
  OK(ncclCommSplit(all, NCCL_SPLIT_NOCOLOR, 0, &none, nullptr));
  REQUIRE(!none);
  return ncclCommDestroy(all);
}
