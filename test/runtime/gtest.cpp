// RUN: %nvcc %s -o %t %driver -lgtest_main -lgtest
#include <cuda.h>
#include <cuda_runtime_api.h>
#include <cudaleak/gtest.h>
#include <unistd.h>

CUDALEAK_CHECK_TESTS();

void *allocate(size_t bytes) {
  void *memory = nullptr;
  cudaMalloc(&memory, bytes);
  return memory;
}

// RUN: env LD_PRELOAD=%cuda_root/lib64/stubs/libcuda.so %t --gtest_filter=Good.Throws 2>&1 | grep 'tests are NOT checked'
// RUN: %run -- %t --gtest_filter='Good*' 2>&1 | FileCheck %s --check-prefix=GOOD
// GOOD: [  PASSED  ] 8 tests.
// GOOD: no findings

struct GoodFixture : testing::Test {
  static inline void *shared;
  static void SetUpTestSuite() { shared = allocate(1); }
  static void TearDownTestSuite() { cudaFree(shared); }
  void TearDown() override { cudaFree(first); }
  ~GoodFixture() override { cudaFree(second); }
  void *first = allocate(2), *second = allocate(3);
};
TEST_F(GoodFixture, CleansUpAfterTheBody) {}

void *kept;
TEST(Good, OptsOut) {
  CUDALEAK_ALLOW_LEAKS();
  kept = allocate(4);
}
TEST(Good, ReleasesWhatWasForgiven) { cudaFree(kept); }

TEST(Good, CleansUpInPendingWork) {
  static int descriptor = dup(0);
  cudaLaunchHostFunc(nullptr, [](void *) { usleep(200'000), close(descriptor); }, nullptr);
}

TEST(Good, RestoresTheContext) {
  CUcontext before, own;
  cuInit(0);
  cuCtxGetCurrent(&before);
  cuCtxCreate(&own, nullptr, 0, 0);
  cuCtxPopCurrent(nullptr);
  cuCtxSetCurrent(own);
  cuCtxSetCurrent(before);
  cuCtxDestroy(own);
}

TEST(Good, HasACache) {
  EXPECT_EQ("", cudaleak::LeakScope::checkGrowth([] {
              static void *filled = allocate(5), *replaced;
              cudaFree(replaced);
              replaced = allocate(filled ? 6 : 0);
            }));
}

TEST(Good, Throws) {
  EXPECT_ANY_THROW(cudaleak::LeakScope::checkGrowth([] { throw 1; }));
}

TEST(Good, NestsAScope) {
  cudaleak::LeakScope inner;
  void *memory = allocate(7);
  EXPECT_NE(inner.check().find("leaked 7 bytes"), std::string::npos);
  cudaFree(memory);
  EXPECT_EQ(inner.check(), "");
}

// RUN: %exits 1 %run -o /dev/null -- %t --gtest_filter='Bad*' | FileCheck %s --implicit-check-not=leaked

// CHECK: leaked 10 bytes of device memory from 'cudaMalloc' at {{.*}}gtest.cpp:11
// CHECK: [  FAILED  ] Bad.Leaks
TEST(Bad, Leaks) { kept = allocate(10); }

// CHECK: [       OK ] Bad.IsInnocent
TEST(Bad, IsInnocent) {}

// CHECK: leaked 10 bytes
// CHECK-NEXT: released what it did not acquire: 10 bytes
// CHECK: [  FAILED  ] Bad.MasksALeak
TEST(Bad, MasksALeak) {
  cudaFree(kept);
  allocate(10);
}

// CHECK: its own failure
// CHECK-NOT: cudaleak
// CHECK: [  FAILED  ] Bad.Fails
TEST(Bad, Fails) {
  allocate(11);
  FAIL() << "its own failure";
}

// CHECK: leaked file descriptor {{[0-9]+}}
// CHECK: [  FAILED  ] Bad.ExportsMemory
TEST(Bad, ExportsMemory) {
  cudaMemPoolProps kind = {cudaMemAllocationTypePinned, cudaMemHandleTypePosixFileDescriptor, {cudaMemLocationTypeDevice}};
  cudaMemPool_t pool;
  int descriptor;
  cudaMemPoolCreate(&pool, &kind);
  cudaMemPoolExportToShareableHandle(&descriptor, pool, cudaMemHandleTypePosixFileDescriptor, 0);
  cudaMemPoolDestroy(pool);
}

// CHECK: leaked 36 bytes of device memory (3 times)
// CHECK: [  FAILED  ] Bad.Grows
TEST(Bad, Grows) {
  EXPECT_EQ("", cudaleak::LeakScope::checkGrowth([] { allocate(12); }));
}

struct BadContext : testing::Test {
  static inline CUcontext context;
  static void SetUpTestSuite() {
    cuCtxCreate(&context, nullptr, 0, 0);
    cuCtxPopCurrent(nullptr);
    cudaEvent_t event;
    cudaEventCreate(&event);
  }
  static void TearDownTestSuite() { cuCtxDestroy(context); }
};

// CHECK: left active: current context from 'cuCtxSetCurrent'
// CHECK: [  FAILED  ] BadContext.Sets
TEST_F(BadContext, Sets) { cuCtxSetCurrent(context); }

// CHECK: left active: context from 'cuCtxPushCurrent'
// CHECK: [  FAILED  ] BadContext.Pushes
TEST_F(BadContext, Pushes) { cuCtxPushCurrent(context); }

// CHECK: left over from outside any test, after Bad.Grows:
// CHECK-NEXT: leaked event from 'cudaEventCreate'

// A failed test is judged when it ends, though main then returns an error.
// RUN: %exits 1 %run --fail-each -- %t --gtest_filter=Asserts.* | grep "leak of 20 bytes .* when 'cudaMemset' fails"
TEST(Asserts, BeforeItFrees) {
  void *memory = allocate(20);
  ASSERT_EQ(cudaMemset(memory, 0, 20), cudaSuccess);
  cudaFree(memory);
}
