// A static workspace grows without a free, so it is not acquired just once.

#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdlib.h>

#define CHECK(call)                                                            \
  do {                                                                         \
    if (call)                                                                  \
      exit(1);                                                                 \
  } while (0)

void clearWorkspace(size_t size) {
  static void *workspace;
  static size_t capacity;
  if (size > capacity) {
    CHECK(cudaMalloc(&workspace, size)); // expect: unreleased-resource
    capacity = size;
  }
  cudaMemset(workspace, 0, size);
}
