// RUN: %check_command
// RUN: %check_plugin

#include "Inputs/support.h"

int skips() {
  try {
    RAISE(cudaSetDevice(0));
    RAISE(cudaDeviceSynchronize());
  } catch (const Failure &) {
    return 77;
  }
  return 0;
}
// CHECK: [[@LINE-5]]:5: warning: this handler turns a failure into a skip, but its 'try' covers more than set-up [cudaleak-swallowed-exception]
// CHECK: [[@LINE-7]]:5: note: assuming that 'cudaDeviceSynchronize' fails
// CHECK: [[@LINE-8]]:5: note: 'RAISE' throws here
// CHECK: [[@LINE-7]]:5: note: the function returns here
// CHECK: [[@LINE-9]]:5: note: keep only the set-up inside the 'try'

bool succeeds() {
  try {
    RAISE(cudaSetDevice(0));
    RAISE(cudaDeviceSynchronize());
  } catch (...) {
  }
  return true;
}
// CHECK: [[@LINE-4]]:5: warning: this handler turns a failure into a success, but its 'try' covers more than set-up [cudaleak-swallowed-exception]
// CHECK: [[@LINE-6]]:5: note: assuming that 'cudaDeviceSynchronize' fails
// CHECK: [[@LINE-7]]:5: note: 'RAISE' throws here
// CHECK: [[@LINE-5]]:3: note: the function returns here
// CHECK: [[@LINE-8]]:5: note: return or record the failure

void carriesOn() {
  void *data = nullptr;
  try {
    RAISE(cudaMalloc(&data, 8));
  } catch (const Failure &) {
  }
  cudaMemset(data, 0, 8);
  cudaFree(data);
}
// CHECK: [[@LINE-5]]:5: warning: this handler carries on, and device memory 'data' is then used although acquiring it failed [cudaleak-swallowed-exception]
// CHECK: [[@LINE-7]]:5: note: assuming that 'cudaMalloc' fails
// CHECK: [[@LINE-5]]:3: note: 'cudaMemset' needs it here
// CHECK: [[@LINE-8]]:5: note: return, rethrow or fall back to something else

int correct() {
  try {
    RAISE(cudaSetDevice(0));
  } catch (const Failure &) {
    return 77;
  }
  RAISE(cudaDeviceSynchronize());
  return 0;
}
