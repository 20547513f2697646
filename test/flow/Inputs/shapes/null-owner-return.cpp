// Returning nullptr as a unique_ptr is an error return.
#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdlib.h>
#include <memory>
std::unique_ptr<int> b28(int n) { void* p;
  if (cudaMalloc(&p, 4)) return nullptr; // expect: leak-on-error
  if (n < 0) return nullptr; cudaFree(p); return std::make_unique<int>(); }
