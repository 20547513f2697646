// RUN: %nvcc %s -o %t %driver
#include "Inputs/scenario.h"
#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdexcept>
#include <unistd.h>

#define TRY(call) if (call) return 1

int twoBuffers() {
  void *first, *second;
  // LEAKY: fail-each.cpp:[[#@LINE+3]]:{{.*}} warning: leak of 64 bytes of device memory in 1 allocation from 'cudaMalloc' when 'cudaMalloc' fails [cudaleak-leak-on-error]
  // LEAKY: fail-each.cpp:[[#@LINE+3]]:{{.*}} note: 'cudaMalloc' was made to fail here
  // LEAKY: fail-each.cpp:[[#@LINE+3]]:{{.*}} note: 'cudaMemset' has the same effect when it fails here
  TRY(cudaMalloc(&first, 64));
  TRY(cudaMalloc(&second, 32));
  int status = cudaMemset(first, 0, 64);
  cudaFree(second);
  TRY(status);
  return cudaFree(first);
}

// Only a later pass of the loop has anything to lose.
int manyEvents() {
  cudaEvent_t events[3];
  for (cudaEvent_t &event : events)
    // LEAKY: fail-each.cpp:[[#@LINE+1]]:{{.*}} warning: leak of 2 handles (event)
    TRY(cudaEventCreate(&event));
  for (cudaEvent_t event : events)
    TRY(cudaEventDestroy(event));
  return 0;
}

int onOtherDevice(bool isGuarded) {
  int home;
  TRY(cudaGetDevice(&home));
  // LEAKY: fail-each.cpp:[[#@LINE+1]]:{{.*}} warning: current device that 'cudaSetDevice' changed is not restored when 'cudaDeviceSynchronize' fails
  TRY(cudaSetDevice(1));
  cudaDeviceSynchronize();
  TRY(cudaGetLastError() && !isGuarded);
  return cudaSetDevice(home);
}

// RUN: %run -- %t leaky
// RUN: %exits 1 %run --fail-each -- %t leaky | FileCheck %s --check-prefix=LEAKY --implicit-check-not=warning
SCENARIO(leaky) {
  onOtherDevice(false);
  twoBuffers();
  manyEvents();
  return 0;
}

// Cleanup is never failed, and a failure is judged against the normal run.
// RUN: %exits 1 %run --fail-each -j1 -- %t careful 2>&1 | FileCheck %s --check-prefix=CAREFUL --implicit-check-not=' fails'
// CAREFUL: failed 5 call sites in 5 runs; 0 ended the process, 0 did not reach the call
// CAREFUL: 1 finding, 1 byte leaked
void *singleton() {
  static void *memory;
  if (!memory)
    cudaMalloc(&memory, 1);
  return memory;
}
SCENARIO(careful) {
  onOtherDevice(true);
  singleton();
  singleton();
  return 0;
}

// A failure that ends the process leaks nothing.
// RUN: %run --fail-each -- %t fatal 2>&1 | FileCheck %s --check-prefix=FATAL
// FATAL: failed 7 call sites in 7 runs; 7 ended the process
// FATAL: no findings
SCENARIO(fatal) {
  void *memory;
  TRY(cudaMalloc(&memory, 8));
  TRY(cudaMemset(memory, 0, 8));
  if (cudaMemset(memory, 1, 8)) {
    cudaDeviceSynchronize();
    std::exit(1);
  }
  if (cudaMemset(memory, 2, 8))
    std::exit(0);
  if (cudaMemset(memory, 3, 8))
    std::abort();
  if (cudaMemset(memory, 4, 8))
    throw std::runtime_error("uncaught");
  if (cudaMemset(memory, 5, 8))
    _exit(0);
  return cudaFree(memory);
}

// A non-zero status alone does not show that.
// RUN: %exits 1 %run --fail-each -- %t carries_on | grep 'leak of 64 bytes'
SCENARIO(carries_on) {
  int status = twoBuffers();
  manyEvents();
  return status;
}

// A reset is cleanup for the function that calls it, but does not excuse one
// that has long returned.
// RUN: %exits 1 %run --fail-each -- %t resets | FileCheck %s --check-prefix=RESETS --implicit-check-not=warning
// RESETS: fail-each.cpp:15:{{.*}} warning: leak of 64 bytes of device memory
SCENARIO(resets) {
  void *own;
  TRY(cudaMalloc(&own, 8));
  if (cudaMemset(own, 0, 8) == cudaSuccess)
    cudaFree(own);
  twoBuffers();
  return cudaDeviceReset();
}

// RUN: %exits 2 %run --fail-each --timeout=1 -- %t hangs 2>&1 | FileCheck %s --check-prefix=HANGS
// HANGS: error: {{.*}} time limit when 'cudaDeviceSynchronize' failed at {{.*}}fail-each.cpp:[[#@LINE+1]]
SCENARIO(hangs) { return cudaDeviceSynchronize() ? sleep(100) : 0; }

// Each run reads an input file from its start.
// RUN: echo y > %t.in
// RUN: %exits 1 %run --fail-each -- %t reads < %t.in | grep 'leak of 64 bytes'
SCENARIO(reads) {
  if (std::getchar() == 'y')
    twoBuffers();
  return 0;
}
