// A released pointer reaches a kernel inside a by-value struct.
#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdlib.h>
#define DIE(x) do { if (x) exit(1); } while (0)
__global__ void k(float*);
struct Args { float* p; }; __global__ void ka(Args);
void b2() { Args a; DIE(cudaMalloc(&a.p, 4)); cudaFree(a.p);
  ka<<<1, 1>>>(a); } // miss: use-after-release
