// A released pointer reaches a toolkit call inside its parameter struct.
#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdlib.h>
void b50(CUdeviceptr d) { CUDA_MEMCPY2D c = {}; c.srcDevice = d; cuMemFree(d);
  cuMemcpy2D(&c); } // expect: use-after-release
