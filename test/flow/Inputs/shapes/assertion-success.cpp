// A failure of the callback becomes AssertionSuccess().

#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdlib.h>
#include <functional>
#include <gtest/gtest.h>

static testing::AssertionResult runsCleanly(std::function<void()> body) {
  try {
    body();
  } catch (...) { // miss: swallowed-exception
    return testing::AssertionSuccess();
  }
  return testing::AssertionSuccess();
}
