// Correct: std::launch::deferred runs on the calling thread.

#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdlib.h>
#include <future>
#include <stdexcept>

inline void check(int status) {
  if (status)
    throw std::runtime_error("cuda");
}

extern CUcontext sharedContext;
extern CUdeviceptr sharedData;

struct ContextScope {
  ContextScope(CUcontext context) { check(cuCtxPushCurrent(context)); }
  ContextScope(const ContextScope &) = delete;
  ContextScope &operator=(const ContextScope &) = delete;
  ~ContextScope() { cuCtxPopCurrent(nullptr); }
};

void synchronizeDeferred() {
  ContextScope scope(sharedContext);
  std::async(std::launch::deferred, [] { cuCtxSynchronize(); }).get();
}
