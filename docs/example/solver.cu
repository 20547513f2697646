// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// Faulty on purpose: 'tool/dev run' checks this file.

#include <cstdio>
#include <cuda_runtime.h>

#define CHECK(Call)                                                            \
  do {                                                                         \
    cudaError_t Status = (Call);                                               \
    if (Status != cudaSuccess) {                                               \
      std::fprintf(stderr, "%s\n", cudaGetErrorString(Status));                \
      return Status;                                                           \
    }                                                                          \
  } while (0)

__global__ void twice(float *Values, int Count) {
  int Index = blockIdx.x * blockDim.x + threadIdx.x;
  if (Index < Count)
    Values[Index] *= 2;
}

// The memory is freed only if both copies succeed.
cudaError_t solve(float *Host, int Count) {
  size_t Bytes = Count * sizeof(float);
  float *Device;
  CHECK(cudaMalloc(&Device, Bytes));
  CHECK(cudaMemcpy(Device, Host, Bytes, cudaMemcpyHostToDevice));
  twice<<<(Count + 255) / 256, 256>>>(Device, Count);
  CHECK(cudaMemcpy(Host, Device, Bytes, cudaMemcpyDeviceToHost));
  return cudaFree(Device);
}

// One of the two events is never destroyed.
float timeSolve(float *Host, int Count) {
  cudaEvent_t Start, Stop;
  cudaEventCreate(&Start);
  cudaEventCreate(&Stop);
  cudaEventRecord(Start);
  solve(Host, Count);
  cudaEventRecord(Stop);
  cudaEventSynchronize(Stop);
  float Milliseconds = 0;
  cudaEventElapsedTime(&Milliseconds, Start, Stop);
  cudaEventDestroy(Start);
  return Milliseconds;
}
