// TearDown releases only after a failure.

#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdlib.h>
#include <gtest/gtest.h>

struct ScratchTest : testing::Test {
  void *scratch{};

  void SetUp() override {
    ASSERT_EQ(cudaMalloc(&scratch, 4), cudaSuccess); // allow: unreleased-member
  }

  void TearDown() override {
    if (HasFailure()) // miss: inverted-guard
      cudaFree(scratch);
  }
};

TEST_F(ScratchTest, Passes) {}
