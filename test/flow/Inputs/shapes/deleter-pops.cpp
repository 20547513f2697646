// Correct: the deleter of a unique_ptr pops the context.

#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdlib.h>
#include <memory>
#include <stdexcept>

inline void check(int status) {
  if (status)
    throw std::runtime_error("cuda");
}

void synchronizeIn(CUcontext context) {
  check(cuCtxPushCurrent(context));
  std::unique_ptr<CUctx_st, void (*)(CUcontext)> popOnExit(
      context, [](CUcontext) { cuCtxPopCurrent(nullptr); });
  check(cuCtxSynchronize());
}
