// CUDA 12's headers, as its wheels lay them out, and without cuRAND's.

// RUN: %exits 1 cudaleak check %s -- --cuda-path=%cuda12_root | FileCheck %s

#include <cuda.h>
#include <thrust/device_vector.h>

static_assert(CUDA_VERSION / 1000 == 12 && __CUDACC_VER_MAJOR__ == 12);

__global__ void kernel(int *) {}

void run(thrust::device_vector<int> &Values) {
  cudaStream_t Stream;
  // CHECK: :[[@LINE+1]]:3: warning: {{.*}} [cudaleak-unreleased-resource]
  cudaStreamCreate(&Stream);
  kernel<<<1, 1, 0, Stream>>>(Values.data().get());
}
