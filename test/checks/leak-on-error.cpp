// RUN: %check_command
// RUN: %check_plugin

#include "Inputs/support.h"

int macroReturns() {
  void *data;
  TRY(cudaMalloc(&data, 8));
  TRY(cudaMemset(data, 0, 8));
  return cudaFree(data);
}
// CHECK: [[@LINE-4]]:3: warning: device memory 'data' leaks when 'cudaMemset' fails [cudaleak-leak-on-error]
// CHECK: [[@LINE-4]]:3: note: assuming that 'cudaMemset' fails
// CHECK: [[@LINE-5]]:3: note: 'TRY' returns here
// CHECK: [[@LINE-5]]:10: note: this release is skipped
// CHECK: [[@LINE-8]]:3: note: call 'cudaFree' on that path, or give it to an owner whose destructor does

static void clear(void *data) {
  RAISE(cudaMemset(data, 0, 8));
}

void helperThrows() {
  void *data;
  RAISE(cudaMalloc(&data, 8));
  clear(data);
  cudaFree(data);
}
// CHECK: [[@LINE-4]]:3: warning: device memory 'data' leaks when 'cudaMemset' fails [cudaleak-leak-on-error]
// CHECK: [[@LINE-4]]:3: note: through 'clear'
// CHECK: [[@LINE-11]]:3: note: assuming that 'cudaMemset' fails
// CHECK: [[@LINE-12]]:3: note: 'RAISE' throws here
// CHECK: [[@LINE-6]]:3: note: this release is skipped
// CHECK: [[@LINE-9]]:3: note: call 'cudaFree' on that path, or give it to an owner whose destructor does

int jumpsTooFar() {
  cudaEvent_t event;
  TRY(cudaEventCreate(&event));
  int status = cudaEventRecord(event, nullptr);
  if (status != 0)
    goto done;
  cudaEventDestroy(event);
done:
  return status;
}
// CHECK: [[@LINE-8]]:3: warning: event 'event' leaks when 'cudaEventRecord' fails [cudaleak-leak-on-error]
// CHECK: [[@LINE-8]]:16: note: assuming that 'cudaEventRecord' fails
// CHECK: [[@LINE-7]]:5: note: control jumps away here
// CHECK: [[@LINE-5]]:3: note: the function returns here
// CHECK: [[@LINE-8]]:3: note: this release is skipped
// CHECK: [[@LINE-13]]:3: note: call 'cudaEventDestroy' on that path, or give it to an owner whose destructor does

void callbackThrows(void (*visit)(const void *)) {
  void *data;
  RAISE(cudaMalloc(&data, 8));
  visit(data);
  cudaFree(data);
}
// CHECK: [[@LINE-4]]:3: warning: device memory 'data' leaks when 'visit' throws [cudaleak-leak-on-error]
// CHECK: [[@LINE-4]]:3: note: 'visit' has no visible body, and may throw
// CHECK: [[@LINE-4]]:3: note: this release is skipped
// CHECK: [[@LINE-7]]:3: note: call 'cudaFree' on that path, or give it to an owner whose destructor does

struct HalfBuilt : NoCopy {
  void *data;
  cudaStream_t stream;
  HalfBuilt() {
    RAISE(cudaMalloc(&data, 8));
    RAISE(cudaStreamCreate(&stream));
  }
  ~HalfBuilt() {
    cudaStreamDestroy(stream);
    cudaFree(data);
  }
};
// CHECK: [[@LINE-8]]:5: warning: device memory 'data' leaks when 'cudaStreamCreate' fails [cudaleak-leak-on-error]
// CHECK: [[@LINE-8]]:5: note: assuming that 'cudaStreamCreate' fails
// CHECK: [[@LINE-9]]:5: note: 'RAISE' throws here
// CHECK: [[@LINE-12]]:3: note: a destructor does not run if its constructor throws
// CHECK: [[@LINE-12]]:5: note: call 'cudaFree' on that path, or give it to an owner whose destructor does

int correct() {
  void *data;
  TRY(cudaMalloc(&data, 8));
  int status = cudaMemset(data, 0, 8);
  cudaFree(data);
  return status;
}
