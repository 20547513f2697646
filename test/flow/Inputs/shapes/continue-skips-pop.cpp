// Here continue skips the pop in a loop.
#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdlib.h>
#include <nvtx3/nvToolsExt.h>
void b2(int n) { for (int i = 0; i < n; i++) {
  nvtxRangePushA("s"); // expect: unguarded-context
  if (i & 1) continue; cudaDeviceSynchronize(); nvtxRangePop(); } }
