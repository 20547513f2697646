// RUN: %check_command
// RUN: %check_plugin

#include "Inputs/support.h"
#include <memory>

void wrongFunction() {
  void *pinned;
  MUST(cudaMallocHost(&pinned, 8));
  cudaFree(pinned);
}
// CHECK: [[@LINE-2]]:3: warning: pinned host memory 'pinned' is released with 'cudaFree', but needs 'cudaFreeHost' [cudaleak-mismatched-release]
// CHECK: [[@LINE-4]]:3: note: 'cudaMallocHost' acquires it here

void hostFree() {
  void *data;
  MUST(cudaMalloc(&data, 8));
  free(data);
}
// CHECK: [[@LINE-2]]:3: warning: device memory 'data' is released with 'free', but needs 'cudaFree' [cudaleak-mismatched-release]
// CHECK: [[@LINE-4]]:3: note: 'cudaMalloc' acquires it here

void hostMemory() {
  void *host = malloc(8);
  cudaFreeHost(host);
}
// CHECK: [[@LINE-2]]:3: warning: host memory 'host' is released with 'cudaFreeHost', but comes from the host's allocator [cudaleak-mismatched-release]
// CHECK: [[@LINE-4]]:16: note: 'malloc' acquires it here
// CHECK: [[@LINE-4]]:3: note: release it with 'free' or 'delete', to match its allocation

void defaultDeleter() {
  float *data;
  MUST(cudaMalloc((void **)&data, 8));
  std::unique_ptr<float> owner(data);
}
// CHECK: [[@LINE-2]]:26: warning: device memory 'data' is given to a smart pointer whose deleter does not call 'cudaFree' [cudaleak-mismatched-release]
// CHECK: [[@LINE-4]]:3: note: 'cudaMalloc' acquires it here
// CHECK: [[@LINE-4]]:26: note: give the smart pointer a deleter that calls 'cudaFree'

void correct(bool pinned) {
  void *data;
  MUST(pinned ? cudaMallocHost(&data, 8) : cudaMalloc(&data, 8));
  if (pinned)
    cudaFreeHost(data);
  else
    cudaFree(data);
}
