// Memory from posix_memalign is given to cudaFreeHost.

#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdlib.h>

void stageAligned() {
  void *staging;
  if (posix_memalign(&staging, 64, 64))
    return;
  cudaFreeHost(staging); // expect: mismatched-release
}
