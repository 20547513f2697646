// What the toolkit's objects keep, and what a reset takes.
// RUN: %verify %s

#include <cstdlib>
#include <cuda_runtime_api.h>
#include <cublas_v2.h>

#define CHECK(call)                                                            \
  do {                                                                         \
    if ((call) != cudaSuccess)                                                 \
      abort();                                                                 \
  } while (0)

// The stream travels with the handle, which has a getter for it.
cublasHandle_t makeBlas() {
  cudaStream_t stream;
  cublasHandle_t blas;
  CHECK(cudaStreamCreate(&stream));
  if (cublasCreate(&blas))
    abort();
  cublasSetStream(blas, stream);
  return blas;
}

// Whoever keeps a view keeps the handle.
void *makeMapped() {
  void *host, *device;
  CHECK(cudaHostAlloc(&host, 64, cudaHostAllocMapped));
  CHECK(cudaHostGetDevicePointer(&device, host, 0));
  return device;
}

// A reset is of the current device alone.
void resetsOne() {
  void *first, *second;
  CHECK(cudaSetDevice(0));
  CHECK(cudaMalloc(&first, 8)); // expect: unreleased-resource
  CHECK(cudaSetDevice(1));
  CHECK(cudaMalloc(&second, 8));
  cudaDeviceReset();
}

// A loader declares the toolkit's functions and types itself.
struct Loaded {
  int (*cuMemAlloc)(unsigned long long *, size_t);
  int (*cuMemFree)(unsigned long long);
};
void throughLoader(Loaded *api) {
  unsigned long long kept, lost;
  if (api->cuMemAlloc(&kept, 8) == 0)
    api->cuMemFree(kept);
  api->cuMemAlloc(&lost, 8); // expect: unreleased-resource
}
