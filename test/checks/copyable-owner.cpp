// RUN: %check_command
// RUN: %check_plugin

#include "Inputs/support.h"

struct Implicit {
  void *data;
  Implicit() { MUST(cudaMalloc(&data, 8)); }
  ~Implicit() { cudaFree(data); }
};
// CHECK: [[@LINE-5]]:8: warning: 'Implicit' releases device memory 'data' in its destructor, but a copy of it would do so too [cudaleak-copyable-owner]
// CHECK: [[@LINE-3]]:17: note: 'cudaFree' is called here

struct KeepsSource {
  cudaStream_t stream;
  KeepsSource() { MUST(cudaStreamCreate(&stream)); }
  KeepsSource(KeepsSource &&other) : stream(other.stream) {}
  ~KeepsSource() { cudaStreamDestroy(stream); }
};
// CHECK: [[@LINE-3]]:3: warning: moving a 'KeepsSource' leaves two owners of stream 'stream' [cudaleak-copyable-owner]
// CHECK: [[@LINE-3]]:20: note: 'cudaStreamDestroy' is called here
// CHECK: [[@LINE-5]]:3: note: reset in the source whatever the destructor tests

struct Pushed {
  explicit Pushed(CUcontext context) { MUST(cuCtxPushCurrent(context)); }
  ~Pushed() { cuCtxPopCurrent(nullptr); }
};
// CHECK: [[@LINE-4]]:8: warning: 'Pushed' restores the context in its destructor, but a copy of it would do so too [cudaleak-copyable-owner]
// CHECK: [[@LINE-3]]:15: note: 'cuCtxPopCurrent' is called here

struct Correct {
  void *data;
  Correct() { MUST(cudaMalloc(&data, 8)); }
  Correct(Correct &&other) : data(other.data) { other.data = nullptr; }
  ~Correct() { cudaFree(data); }
};
