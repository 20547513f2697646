// A cached child holds shared_from_this() of its parent.

#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdlib.h>
#include <memory>
#include <map>
#include <utility>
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

struct Kernel;

struct Module : std::enable_shared_from_this<Module> {
  DeviceBuffer constants;
  std::map<int, std::shared_ptr<Kernel>> kernels;

  void loadKernel(int id);
};

struct Kernel {
  std::shared_ptr<Module> parent;

  Kernel(std::shared_ptr<Module> owner) : parent(std::move(owner)) {}
};

void Module::loadKernel(int id) {
  kernels.emplace(id, std::make_shared<Kernel>(shared_from_this())); // expect: ownership-cycle
}

void loadFirstKernel() { std::make_shared<Module>()->loadKernel(1); }
