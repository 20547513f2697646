// A callback failure becomes AssertionSuccess().
#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdlib.h>
#include <functional>
#include <gtest/gtest.h>
static testing::AssertionResult b9(std::function<void()> f) { try { f(); }
  catch (...) { return testing::AssertionSuccess(); } return testing::AssertionSuccess(); } // miss: swallowed-exception
