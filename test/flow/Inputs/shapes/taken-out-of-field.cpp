// The handle is taken out of its field before it is lost.
#include <cuda_runtime_api.h>
struct Owner {
  cudaStream_t h = nullptr;
  Owner() = default; Owner(const Owner &) = delete; Owner &operator=(const Owner &) = delete;
  ~Owner() { if (h) cudaStreamDestroy(h); }
  cudaStream_t *put() { return &h; }
  cudaStream_t release() { cudaStream_t old = h; h = nullptr; return old; }
};
void f() {
  Owner stream;
  if (cudaStreamCreate(stream.put())) return; // expect: unreleased-resource
  cudaStreamSynchronize(stream.release());
}
