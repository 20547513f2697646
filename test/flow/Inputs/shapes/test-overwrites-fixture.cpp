// The test body overwrites the field that SetUp acquired.

#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdlib.h>
#include <gtest/gtest.h>

struct BufferTest : testing::Test {
  void *buffer{};

  void SetUp() override {
    ASSERT_EQ(cudaMalloc(&buffer, 4), cudaSuccess); // miss: unreleased-member
  }

  void TearDown() override { cudaFree(buffer); }
};

TEST_F(BufferTest, AllocatesLargerBuffer) {
  ASSERT_EQ(cudaMalloc(&buffer, 8), cudaSuccess);
}
