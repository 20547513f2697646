// Correct: the initialiser of a function-local static calls CUDA, through
// make_unique, so the static is destroyed before CUDA shuts down.

#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdlib.h>
#include <memory>
#include <cublas_v2.h>

#define CHECK(call)                                                            \
  do {                                                                         \
    if (call)                                                                  \
      exit(1);                                                                 \
  } while (0)

struct BlasHandle {
  cublasHandle_t handle;

  BlasHandle() { CHECK(cublasCreate(&handle)); }
  BlasHandle(const BlasHandle &) = delete;
  BlasHandle &operator=(const BlasHandle &) = delete;
  ~BlasHandle() { cublasDestroy(handle); }
};

BlasHandle &sharedBlas() {
  static auto blas = std::make_unique<BlasHandle>();
  return *blas;
}

int main() { sharedBlas(); }
