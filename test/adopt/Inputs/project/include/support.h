#pragma once
#include <cuda_runtime.h>

#define CHECK(call)                                                            \
  do {                                                                         \
    if (cudaError_t status = (call); status != cudaSuccess)                    \
      return status;                                                           \
  } while (0)

inline cudaError_t openStream(cudaStream_t *stream) {
  return cudaStreamCreate(stream);
}

inline void mark() {
  cudaEvent_t event;
  cudaEventCreate(&event);
  cudaEventRecord(event);
  cudaEventDestroy(event);
}

cudaError_t allocate(float **memory);
