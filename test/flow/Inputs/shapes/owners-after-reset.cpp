// A static owner and a shared_ptr in main release after cudaDeviceReset.

#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdlib.h>
#include <memory>
#include <stdexcept>

inline void check(int status) {
  if (status)
    throw std::runtime_error("cuda");
}

#define CHECK(call)                                                            \
  do {                                                                         \
    if (call)                                                                  \
      exit(1);                                                                 \
  } while (0)

struct DeviceBuffer {
  void *data;

  DeviceBuffer() { check(cudaMalloc(&data, 4)); }
  DeviceBuffer(const DeviceBuffer &) = delete;
  DeviceBuffer &operator=(const DeviceBuffer &) = delete;
  ~DeviceBuffer() { cudaFree(data); }
};

static DeviceBuffer lookupTable; // expect: late-release

int main() {
  void *scratch;
  CHECK(cudaMalloc(&scratch, 4));
  std::shared_ptr<void> owner(scratch, cudaFree); // expect: late-release
  cudaDeviceReset();
  return 0;
}
