// TearDown releases only after a failure.
#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdlib.h>
#include <gtest/gtest.h>
struct H : testing::Test { void* p{}; void SetUp() override { ASSERT_EQ(cudaMalloc(&p, 4), cudaSuccess); } void TearDown() override { // allow: unreleased-member
  if (HasFailure()) cudaFree(p); } }; // miss: inverted-guard
TEST_F(H, b4) {}
