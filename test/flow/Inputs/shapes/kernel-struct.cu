// A released pointer reaches a kernel inside a struct that is passed by value.

#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdlib.h>

#define CHECK(call)                                                            \
  do {                                                                         \
    if (call)                                                                  \
      exit(1);                                                                 \
  } while (0)

__global__ void scale(float *);

struct ScaleArgs {
  float *values;
};

__global__ void scalePacked(ScaleArgs);

void launchAfterFree() {
  ScaleArgs args;
  CHECK(cudaMalloc(&args.values, 4));
  cudaFree(args.values);
  scalePacked<<<1, 1>>>(args); // miss: use-after-release
}
