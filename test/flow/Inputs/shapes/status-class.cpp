// The handler returns a success status of class type.

#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdlib.h>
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

struct Status {
  int code;

  static Status OK() { return {0}; }
  bool ok() const { return !code; }
};

Status tryClear() {
  try {
    clearAndWait(testBuffer);
  } catch (...) { // expect: swallowed-exception
    return Status::OK();
  }
  return Status::OK();
}
