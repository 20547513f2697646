// Correct: a member of the fixture holds the context current.
#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdlib.h>
#include <gtest/gtest.h>
#include <stdexcept>
inline void ck(int e) { if (e) throw std::runtime_error("cuda"); }
extern CUcontext ctx; extern CUdeviceptr dp;
struct Push { Push(const Push&) = delete; Push& operator=(const Push&) = delete; Push(CUcontext c) { ck(cuCtxPushCurrent(c)); } ~Push() { cuCtxPopCurrent(nullptr); } };
struct Buf { Buf(const Buf&) = delete; Buf& operator=(const Buf&) = delete; CUdeviceptr p; Buf() { ck(cuMemAlloc(&p, 4)); } ~Buf() { cuMemFree(p); } };
struct F4 : testing::Test { Push p{ctx}; }; TEST_F(F4, g4) { Buf b; }
