// RUN: %check_command
// RUN: %check_plugin

#include "Inputs/support.h"

void never() {
  void *data;
  MUST(cudaMalloc(&data, 8));
}
// CHECK: [[@LINE-2]]:3: warning: device memory 'data' is never released [cudaleak-unreleased-resource]
// CHECK: [[@LINE-2]]:1: note: the function ends here

static cudaStream_t makeStream() {
  cudaStream_t made;
  MUST(cudaStreamCreate(&made));
  return made;
}

void earlyReturn(bool idle) {
  cudaStream_t stream = makeStream();
  if (idle)
    return;
  cudaStreamDestroy(stream);
}
// CHECK: [[@LINE-5]]:25: warning: stream 'stream' is not released on every path [cudaleak-unreleased-resource]
// CHECK: [[@LINE-11]]:3: note: 'cudaStreamCreate' acquires it here
// CHECK: [[@LINE-5]]:5: note: the function returns here
// CHECK: [[@LINE-5]]:3: note: this release is skipped
// CHECK: [[@LINE-9]]:25: note: call 'cudaStreamDestroy' before the handle is lost, or give it to an owner whose destructor does

void overwritten() {
  void *data;
  MUST(cudaMalloc(&data, 8));
  MUST(cudaMalloc(&data, 16));
  cudaFree(data);
}
// CHECK: [[@LINE-4]]:3: warning: device memory 'data' is overwritten before it is released [cudaleak-unreleased-resource]
// CHECK: [[@LINE-4]]:3: note: it is overwritten here
// CHECK: [[@LINE-6]]:3: note: call 'cudaFree' before the variable is filled again

void eachPass(int passes) {
  cudaEvent_t event = nullptr;
  for (int i = 0; i < passes; ++i)
    MUST(cudaEventCreate(&event));
  cudaEventDestroy(event);
}
// CHECK: [[@LINE-3]]:5: warning: event 'event' is overwritten before it is released [cudaleak-unreleased-resource]
// CHECK: [[@LINE-4]]:5: note: this call runs again and overwrites it
// CHECK: [[@LINE-4]]:3: note: this release is skipped
// CHECK: [[@LINE-6]]:5: note: call 'cudaEventDestroy' before the variable is filled again

void *perThread() {
  thread_local void *scratch;
  if (!scratch)
    MUST(cudaMalloc(&scratch, 8));
  return scratch;
}
// CHECK: [[@LINE-3]]:5: warning: device memory 'scratch' is not released when its thread ends [cudaleak-unreleased-resource]
// CHECK: [[@LINE-6]]:22: note: a reference to it is kept here
// CHECK: [[@LINE-5]]:5: note: keep it in a thread-local owner whose destructor calls 'cudaFree'

void correct(bool idle) {
  cudaStream_t stream = makeStream();
  if (!idle)
    cudaStreamSynchronize(stream);
  cudaStreamDestroy(stream);
}

void *oncePerProcess() {
  static void *scratch;
  if (!scratch)
    MUST(cudaMalloc(&scratch, 8));
  return scratch;
}
