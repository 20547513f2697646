// The guard pops only when it did not push.
#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdlib.h>
struct B32 { B32(const B32&) = delete; B32& operator=(const B32&) = delete; bool pushed; B32(CUcontext c) { pushed = cuCtxPushCurrent(c) == CUDA_SUCCESS; } ~B32() {
  if (!pushed) cuCtxPopCurrent(nullptr); } }; // expect: inverted-guard
