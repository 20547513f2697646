// Correct: cudaErrorCudartUnloading is tolerated, so a shutdown error is not fatal.
#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdlib.h>
struct Tol { Tol(const Tol&) = delete; Tol& operator=(const Tol&) = delete; Tol() = default; void* p{}; ~Tol() { auto e = cudaFree(p); if (e != cudaSuccess && e != cudaErrorCudartUnloading) abort(); } };
Tol g7;
int main() { cudaMalloc(&g7.p, 4); }
