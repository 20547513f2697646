// The release loop starts at 1.

#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdlib.h>

#define CHECK(call)                                                            \
  do {                                                                         \
    if (call)                                                                  \
      exit(1);                                                                 \
  } while (0)

void cycleStreams() {
  cudaStream_t streams[4];
  for (int i = 0; i < 4; i++)
    CHECK(cudaStreamCreate(&streams[i])); // expect: unreleased-resource
  for (int i = 1; i < 4; i++)
    cudaStreamDestroy(streams[i]);
}
