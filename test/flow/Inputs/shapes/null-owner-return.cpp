// Returning nullptr as a unique_ptr is an error return.

#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdlib.h>
#include <memory>

std::unique_ptr<int> computeResult(int count) {
  void *scratch;
  if (cudaMalloc(&scratch, 4)) // expect: leak-on-error
    return nullptr;
  if (count < 0)
    return nullptr;
  cudaFree(scratch);
  return std::make_unique<int>();
}
