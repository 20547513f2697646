// Here cudaFreeHost on posix_memalign memory.
#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdlib.h>
void b11() { void* p; if (posix_memalign(&p, 64, 64)) return;
  cudaFreeHost(p); } // expect: mismatched-release
