// Both the acquisition and the failure are inside wrappers; see confirm.cpp.
#include <cuda_runtime_api.h>

struct Failure {};

void check(cudaError_t status) {
  if (status != cudaSuccess)
    throw Failure();
}

void *allocate() {
  void *memory;
  check(cudaMalloc(&memory, 8));
  return memory;
}

struct Pair {
  Pair() {
    first = allocate();
    second = allocate();
  }
  Pair(const Pair &) = delete;
  Pair &operator=(const Pair &) = delete;
  ~Pair() {
    cudaFree(first);
    cudaFree(second);
  }
  void *first, *second;
};

int main() {
  try {
    Pair both;
  } catch (const Failure &) {
  }
}
