// Correct: the destructor tolerates cudaErrorCudartUnloading, so a release
// after CUDA has shut down is not fatal.

#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdlib.h>

struct TolerantBuffer {
  void *data{};

  TolerantBuffer() = default;
  TolerantBuffer(const TolerantBuffer &) = delete;
  TolerantBuffer &operator=(const TolerantBuffer &) = delete;
  ~TolerantBuffer() {
    auto status = cudaFree(data);
    if (status != cudaSuccess && status != cudaErrorCudartUnloading)
      abort();
  }
};

TolerantBuffer globalBuffer;

int main() { cudaMalloc(&globalBuffer.data, 4); }
