// RUN: %check_command
// RUN: %check_plugin

#include "Inputs/support.h"

void throughCopy(void) {
  void *data;
  MUST(cudaMalloc(&data, 8));
  void *copy = data;
  cudaFree(data);
  cudaFree(copy);
}
// CHECK: [[@LINE-2]]:3: warning: device memory 'data' is released twice [cudaleak-double-release]
// CHECK: [[@LINE-6]]:3: note: 'cudaMalloc' acquires it here
// CHECK: [[@LINE-5]]:3: note: 'cudaFree' is called here
// CHECK: [[@LINE-5]]:3: note: remove one release, or reset the variable after the first

static int record(cudaEvent_t event) {
  int status = cudaEventRecord(event, NULL);
  if (status != 0)
    cudaEventDestroy(event);
  return status;
}

int bothRollBack(void) {
  cudaEvent_t event;
  TRY(cudaEventCreate(&event));
  int status = record(event);
  cudaEventDestroy(event);
  return status;
}
// CHECK: [[@LINE-3]]:3: warning: event 'event' is released twice when 'cudaEventRecord' fails [cudaleak-double-release]
// CHECK: [[@LINE-6]]:3: note: 'cudaEventCreate' acquires it here
// CHECK: [[@LINE-6]]:16: note: through 'record'
// CHECK: [[@LINE-16]]:16: note: assuming that 'cudaEventRecord' fails
// CHECK: [[@LINE-15]]:5: note: 'cudaEventDestroy' is called here
// CHECK: [[@LINE-8]]:3: note: remove one release, or reset the variable after the first

int correct(void) {
  cudaEvent_t event;
  TRY(cudaEventCreate(&event));
  TRY(record(event));
  return cudaEventDestroy(event);
}
