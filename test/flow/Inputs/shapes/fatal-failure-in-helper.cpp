// Correct: a fatal failure in the helper means that the acquisition failed.
#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdlib.h>
#include <gtest/gtest.h>
static void get(void** p) { ASSERT_EQ(cudaMalloc(p, 4), cudaSuccess); }
TEST(A, g4) { void* p; ASSERT_NO_FATAL_FAILURE(get(&p)); cudaFree(p); }
TEST(A, g6) { void* p; get(&p); if (HasFatalFailure()) return; cudaFree(p); }
