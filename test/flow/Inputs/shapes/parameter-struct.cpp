// A released pointer reaches a toolkit call inside its parameter struct.

#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdlib.h>

void copyAfterFree(CUdeviceptr source) {
  CUDA_MEMCPY2D copy = {};
  copy.srcDevice = source;
  cuMemFree(source);
  cuMemcpy2D(&copy); // expect: use-after-release
}
