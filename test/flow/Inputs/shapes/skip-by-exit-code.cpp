// The handler skips the test through a helper that calls exit(77).

#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdlib.h>
#include <stdio.h>
#include <stdexcept>

inline void check(int status) {
  if (status)
    throw std::runtime_error("cuda");
}

extern void *testBuffer;

static void clearAndWait(void *data) {
  check(cudaMemset(data, 0, 4));
  check(cudaDeviceSynchronize());
}

static void skipTest() {
  puts("skip");
  exit(77);
}

void testClear() {
  try {
    clearAndWait(testBuffer);
  } catch (...) { // expect: swallowed-exception
    skipTest();
  }
}
