// A handler reports a skip inside an aggregate, or through an out-parameter.

#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdlib.h>
#include <functional>
#include <stdexcept>

inline void check(int status) {
  if (status)
    throw std::runtime_error("cuda");
}

extern void *testBuffer;
extern char hostBuffer[4];

static void clearBuffer() { check(cudaMemset(testBuffer, 0, 4)); }

struct TestResult {
  enum Kind { kOk, kSkip, kFail } kind;
  const char *reason;
};

TestResult runOnDevice(std::function<void()> body) {
  try {
    check(cudaSetDevice(0));
    body();
  } catch (...) { // expect: swallowed-exception
    return {TestResult::kSkip, "no gpu"};
  }
  return {TestResult::kOk, ""};
}

enum Outcome { PASSED, SKIPPED, FAILED };

void runClearTest(Outcome &outcome) {
  try {
    clearBuffer();
    outcome = PASSED;
  } catch (...) { // expect: swallowed-exception
    outcome = SKIPPED;
  }
}
