// A 'continue' skips the pop of a profiler range.

#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdlib.h>
#include <nvtx3/nvToolsExt.h>

void profileEvenSteps(int steps) {
  for (int i = 0; i < steps; i++) {
    nvtxRangePushA("step"); // expect: unguarded-context
    if (i & 1)
      continue;
    cudaDeviceSynchronize();
    nvtxRangePop();
  }
}
