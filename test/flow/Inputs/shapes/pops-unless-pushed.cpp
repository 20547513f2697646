// The guard pops only when it did not push.

#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdlib.h>

struct PushedContext {
  bool pushed;

  PushedContext(CUcontext context) {
    pushed = cuCtxPushCurrent(context) == CUDA_SUCCESS;
  }
  PushedContext(const PushedContext &) = delete;
  PushedContext &operator=(const PushedContext &) = delete;
  ~PushedContext() {
    if (!pushed) // expect: inverted-guard
      cuCtxPopCurrent(nullptr);
  }
};
