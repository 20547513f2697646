// The test body overwrites the field that SetUp acquired.
#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdlib.h>
#include <gtest/gtest.h>
struct I : testing::Test { void* p{}; void SetUp() override {
  ASSERT_EQ(cudaMalloc(&p, 4), cudaSuccess); } void TearDown() override { cudaFree(p); } }; // miss: unreleased-member
TEST_F(I, b5) { ASSERT_EQ(cudaMalloc(&p, 8), cudaSuccess); }
