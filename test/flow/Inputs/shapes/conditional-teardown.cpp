// The memory is always acquired, but a constructor argument decides whether it
// is released.

#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdlib.h>

#define CHECK(call)                                                            \
  do {                                                                         \
    if (call)                                                                  \
      exit(1);                                                                 \
  } while (0)

struct Matrix {
  void *data{};
  bool onDevice;

  Matrix(bool useDevice) : onDevice(useDevice) {
    CHECK(cudaMalloc(&data, 4)); // miss: unreleased-member
  }
  Matrix(const Matrix &) = delete;
  Matrix &operator=(const Matrix &) = delete;
  ~Matrix() {
    if (onDevice)
      cudaFree(data);
  }
};
