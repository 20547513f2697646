// A virtual call from the base destructor misses the override.

#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdlib.h>
#include <stdexcept>

inline void check(int status) {
  if (status)
    throw std::runtime_error("cuda");
}

struct Resource {
  Resource() = default;
  Resource(const Resource &) = delete;
  Resource &operator=(const Resource &) = delete;
  virtual ~Resource() { dispose(); }

  virtual void dispose() {}
};

struct DeviceResource : Resource {
  void *data{};

  DeviceResource() {
    check(cudaMalloc(&data, 4)); // expect: unreleased-member
  }

  void dispose() override { cudaFree(data); }
};

void useResource() { DeviceResource resource; }
