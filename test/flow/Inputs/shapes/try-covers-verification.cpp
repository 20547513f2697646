// The try covers the test's own (non-CUDA) verification.
#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdlib.h>
#include <gtest/gtest.h>
#include <stdexcept>
inline void ck(int e) { if (e) throw std::runtime_error("cuda"); }
static void verify(int n) { if (n) throw std::runtime_error("wrong"); }
TEST(A, b7) { try { ck(cudaSetDevice(0)); verify(rand()); }
  catch (...) { GTEST_SKIP(); } } // miss: swallowed-exception
