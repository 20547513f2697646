// An object stores a std::bind that holds a shared pointer to it.

#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdlib.h>
#include <memory>
#include <functional>
#include <stdexcept>

inline void check(int status) {
  if (status)
    throw std::runtime_error("cuda");
}

struct DeviceBuffer {
  void *data;

  DeviceBuffer() { check(cudaMalloc(&data, 4)); }
  DeviceBuffer(const DeviceBuffer &) = delete;
  DeviceBuffer &operator=(const DeviceBuffer &) = delete;
  ~DeviceBuffer() { cudaFree(data); }
};

struct Upload {
  DeviceBuffer target;
  std::function<void()> onDone;

  void finish() {}
};

void startUpload() {
  std::shared_ptr<Upload> upload(new Upload);
  upload->onDone = std::bind(&Upload::finish, upload); // miss: ownership-cycle
}
