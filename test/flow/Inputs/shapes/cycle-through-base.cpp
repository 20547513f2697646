// A cycle runs through a pointer to a base class, and is returned to the
// caller, as in an autograd graph.

#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdlib.h>
#include <memory>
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

struct GradFunction {
  virtual ~GradFunction() = default;
};

struct Tensor {
  DeviceBuffer values;
  std::shared_ptr<GradFunction> gradFunction;
};

struct ExpBackward : GradFunction {
  std::shared_ptr<Tensor> savedOutput;
};

std::shared_ptr<Tensor> expForward() {
  auto output = std::make_shared<Tensor>();
  auto backward = std::make_shared<ExpBackward>();
  backward->savedOutput = output;
  output->gradFunction = backward; // expect: ownership-cycle
  return output;
}
