// A factory returns an object that owns itself, and nothing breaks the cycle.

#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdlib.h>
#include <memory>
#include <stdexcept>

inline void check(int status) {
  if (status)
    throw std::runtime_error("cuda");
}

struct NdArray {
  void *data;
  std::shared_ptr<NdArray> base;

  NdArray() { check(cudaMalloc(&data, 4)); }
  NdArray(const NdArray &) = delete;
  NdArray &operator=(const NdArray &) = delete;
  ~NdArray() { cudaFree(data); }

  static std::shared_ptr<NdArray> create() {
    auto array = std::make_shared<NdArray>();
    array->base = array; // expect: ownership-cycle
    return array;
  }
};
