// Correct: function-local static whose initialiser (make_unique) calls CUDA.
#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdlib.h>
#include <memory>
#include <cublas_v2.h>
#define DIE(x) do { if (x) exit(1); } while (0)
struct Blas { Blas(const Blas&) = delete; Blas& operator=(const Blas&) = delete; cublasHandle_t h; Blas() { DIE(cublasCreate(&h)); } ~Blas() { cublasDestroy(h); } };
Blas& g13() { static auto p = std::make_unique<Blas>(); return *p; }
int main() { g13(); }
