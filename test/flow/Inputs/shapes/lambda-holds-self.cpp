// A stored lambda captures shared_from_this().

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

struct Session : std::enable_shared_from_this<Session> {
  DeviceBuffer state;
  std::function<void()> onReset;

  void installCallback() {
    onReset = [self = shared_from_this()] { // expect: ownership-cycle
      cudaMemset(self->state.data, 0, 4);
    };
  }
};

void openSession() { std::make_shared<Session>()->installCallback(); }
