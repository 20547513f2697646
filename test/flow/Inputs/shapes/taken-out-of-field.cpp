// The handle is taken out of its field before it is lost.

#include <cuda_runtime_api.h>

struct StreamOwner {
  cudaStream_t handle = nullptr;

  StreamOwner() = default;
  StreamOwner(const StreamOwner &) = delete;
  StreamOwner &operator=(const StreamOwner &) = delete;
  ~StreamOwner() {
    if (handle)
      cudaStreamDestroy(handle);
  }

  cudaStream_t *put() { return &handle; }

  cudaStream_t release() {
    cudaStream_t old = handle;
    handle = nullptr;
    return old;
  }
};

void synchronizeDetached() {
  StreamOwner stream;
  if (cudaStreamCreate(stream.put())) // expect: unreleased-resource
    return;
  cudaStreamSynchronize(stream.release());
}
