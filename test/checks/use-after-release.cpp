// RUN: %check_command
// RUN: %check_plugin

#include "Inputs/support.h"
#include <stdio.h>

int dereferenced() {
  int *pinned;
  MUST(cudaMallocHost((void **)&pinned, 8));
  cudaFreeHost(pinned);
  return *pinned;
}
// CHECK: [[@LINE-2]]:10: warning: pinned host memory 'pinned' is used after it was released [cudaleak-use-after-release]
// CHECK: [[@LINE-5]]:3: note: 'cudaMallocHost' acquires it here
// CHECK: [[@LINE-5]]:3: note: 'cudaFreeHost' is called here
// CHECK: [[@LINE-5]]:10: note: move the release after the last use

static void wait(cudaStream_t stream) {
  cudaStreamSynchronize(stream);
}

void throughHelper(cudaStream_t stream) {
  cudaStreamDestroy(stream);
  wait(stream);
  wait(stream);
}
// CHECK: [[@LINE-3]]:3: warning: stream 'stream' is used after it was released [cudaleak-use-after-release]
// CHECK: [[@LINE-5]]:3: note: 'cudaStreamDestroy' is called here
// CHECK: [[@LINE-10]]:3: note: 'cudaStreamSynchronize' needs it here
// CHECK: [[@LINE-6]]:3: note: move the release after the last use

void correct(cudaStream_t stream) {
  wait(stream);
  cudaStreamDestroy(stream);
  printf("destroyed %p\n", (void *)stream);
}
