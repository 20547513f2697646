// Correct: a fatal failure in the helper means that the acquisition failed.

#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdlib.h>
#include <gtest/gtest.h>

static void allocateOrFail(void **data) {
  ASSERT_EQ(cudaMalloc(data, 4), cudaSuccess);
}

TEST(Allocation, AssertsNoFatalFailure) {
  void *data;
  ASSERT_NO_FATAL_FAILURE(allocateOrFail(&data));
  cudaFree(data);
}

TEST(Allocation, ReturnsOnFatalFailure) {
  void *data;
  allocateOrFail(&data);
  if (HasFatalFailure())
    return;
  cudaFree(data);
}
