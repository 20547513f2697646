// RUN: %check_command
// RUN: %check_plugin

#include "Inputs/support.h"

void afterReset() {
  void *data;
  MUST(cudaMalloc(&data, 8));
  cudaDeviceReset();
  cudaFree(data);
}
// CHECK: [[@LINE-2]]:3: warning: device memory 'data' is released after its device was reset or its context destroyed [cudaleak-late-release]
// CHECK: [[@LINE-5]]:3: note: 'cudaMalloc' acquires it here
// CHECK: [[@LINE-5]]:3: note: 'cudaDeviceReset' has already released it here
// CHECK: [[@LINE-5]]:3: note: release it before that, or leave it to that call

struct Buffer : NoCopy {
  void *data = nullptr;
  void fill() { MUST(cudaMalloc(&data, 8)); }
  ~Buffer() {
    if (data)
      MUST(cudaFree(data));
  }
};

void ownerOutlivesReset() {
  Buffer buffer;
  buffer.fill();
  cudaDeviceReset();
}
// CHECK: [[@LINE-4]]:10: warning: device memory 'data' is released after its device was reset or its context destroyed [cudaleak-late-release]
// CHECK: [[@LINE-4]]:10: note: through 'fill'
// CHECK: [[@LINE-14]]:17: note: 'cudaMalloc' acquires it here
// CHECK: [[@LINE-5]]:3: note: 'cudaDeviceReset' has already released it here
// CHECK: [[@LINE-13]]:7: note: 'cudaFree' is called here
// CHECK: [[@LINE-9]]:10: note: release it before that, or leave it to that call

static Buffer cache;
void fillCache() { cache.fill(); }
// CHECK: [[@LINE-2]]:15: warning: static object 'cache' calls 'cudaFree' at exit, when CUDA may have shut down, and treats a failure as fatal [cudaleak-late-release]
// CHECK: [[@LINE-19]]:7: note: 'cudaFree' is called here
// CHECK: [[@LINE-4]]:15: note: empty it before 'main' ends, or allocate it with 'new' and never destroy it

void correct() {
  {
    Buffer buffer;
    buffer.fill();
  }
  cudaDeviceReset();
}

static Buffer &immortal = *new Buffer;
void fillImmortal() { immortal.fill(); }
