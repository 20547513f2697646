#include "support.h"

__global__ void clear(float *data) { data[threadIdx.x] = BYTES; }

cudaError_t solve() {
  float *workspace;
  CHECK(cudaMalloc(&workspace, BYTES));
  clear<<<1, 16>>>(workspace);
  CHECK(cudaDeviceSynchronize());
  return cudaFree(workspace);
}

void scratch() {
  float *buffer;
  cudaMalloc(&buffer, BYTES);
  cudaFree(buffer);
}

void stream() {
  cudaStream_t queue;
  openStream(&queue);
  cudaStreamDestroy(queue);
}

void remote() {
  float *values;
  allocate(&values);
  cudaFree(values);
}
