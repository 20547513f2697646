// A static workspace regrows without a free (not a one-time acquisition).
#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdlib.h>
#define DIE(x) do { if (x) exit(1); } while (0)
void b66(size_t n) { static void* p; static size_t cap; if (n > cap) {
  DIE(cudaMalloc(&p, n)); cap = n; } cudaMemset(p, 0, n); } // expect: unreleased-resource
