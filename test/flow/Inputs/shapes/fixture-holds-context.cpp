// Correct: a member of the fixture holds the context current.

#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdlib.h>
#include <gtest/gtest.h>
#include <stdexcept>

inline void check(int status) {
  if (status)
    throw std::runtime_error("cuda");
}

extern CUcontext sharedContext;
extern CUdeviceptr sharedData;

struct ContextScope {
  ContextScope(CUcontext context) { check(cuCtxPushCurrent(context)); }
  ContextScope(const ContextScope &) = delete;
  ContextScope &operator=(const ContextScope &) = delete;
  ~ContextScope() { cuCtxPopCurrent(nullptr); }
};

struct DriverBuffer {
  CUdeviceptr data;

  DriverBuffer() { check(cuMemAlloc(&data, 4)); }
  DriverBuffer(const DriverBuffer &) = delete;
  DriverBuffer &operator=(const DriverBuffer &) = delete;
  ~DriverBuffer() { cuMemFree(data); }
};

struct ContextTest : testing::Test {
  ContextScope scope{sharedContext};
};

TEST_F(ContextTest, AllocatesBuffer) { DriverBuffer buffer; }
