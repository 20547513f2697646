// RUN: %python %S/Inputs/findings.py %s > %t.json
// RUN: %nvcc %s -o %t
// RUN: %exits 1 %confirm %t.json -- %t | FileCheck %s --implicit-check-not='own output'
#include <cstdio>
#include <cstdlib>
#include <cuda_runtime.h>

char *a, *b;

// CHECK: confirm.cpp:[[#@LINE+4]]: confirmed
// CHECK: confirm.cpp:[[#@LINE+3]]:{{.*}} leak of 8 bytes {{.*}} when 'cudaMemset' fails
// CHECK: confirm.cpp:[[#@LINE+3]]:{{.*}} 'cudaMemset' was made to fail here
int leaky() {
  if (cudaMalloc(&a, 8)) return 1; // finding: leak-on-error cudaMalloc
  if (cudaMemset(a, 0, 8)) return 1; // failing: cudaMemset
  return cudaFree(a);
}

// CHECK: confirm.cpp:[[#@LINE+3]]: not reproduced
// CHECK: nothing more was lost there when 'cudaMemset' failed
int fixed() {
  if (cudaMalloc(&a, 8)) return 1; // finding: leak-on-error cudaMalloc
  int status = cudaMemset(a, 0, 8); // failing: cudaMemset
  return cudaFree(a) || status;
}

// CHECK: confirm.cpp:[[#@LINE+3]]: not reproduced
// CHECK: ended the process
int fatal() {
  if (cudaMalloc(&a, 8)) return 1; // finding: leak-on-error cudaMalloc
  if (cudaMemset(a, 0, 8)) std::exit(1); // failing: cudaMemset
  return cudaFree(a);
}

// CHECK: confirm.cpp:[[#@LINE+2]]: not reached
int unused() {
  if (cudaMalloc(&a, 9)) return 1; // finding: leak-on-error cudaMalloc
  if (cudaMemset(a, 0, 9)) return 1; // failing: cudaMemset
  return cudaFree(a);
}

// CHECK: confirm.cpp:[[#@LINE+2]]: unsupported
int elsewhere() {
  if (cudaMalloc(&a, 8)) return 1; // finding: leak-on-error cudaMalloc
  if (std::puts("own output") < 0) return 1; // failing: puts
  return cudaFree(a);
}

void others() {
  // The C++ overload calls cudaHostAlloc.
  // CHECK: confirm.cpp:[[#@LINE+2]]: confirmed
  // CHECK: it happened in the normal run
  cudaMallocHost(&b, 8); // finding: unreleased-resource cudaMallocHost
  // CHECK: confirm.cpp:[[#@LINE+1]]: unsupported
  cudaMalloc(&a, 8); // finding: throwing-cleanup cudaMalloc
  // CHECK: confirm.cpp:[[#@LINE+1]]: not reproduced
  cudaFree(a); // finding: double-release cudaFree
  // CHECK: confirm.cpp:[[#@LINE+1]]: confirmed
  cudaFree(a); // finding: double-release cudaFree
}

int main() {
  leaky();
  fixed();
  fatal();
  elsewhere();
  others();
}

// RUN: %exits 1 %confirm --format=json %t.json -- %t | FileCheck %s --check-prefix=JSON
// JSON: "evidence": {
// JSON: "verdict": "confirmed"

// Where calls cannot be placed, nothing is guessed.
// RUN: %nvcc -O2 %s -o %t.optimized
// RUN: %exits 1 %confirm %t.json -- %t.optimized | FileCheck %s --check-prefix=GUESS --implicit-check-not='not reached'
// RUN: strip -g %t -o %t.stripped
// RUN: %confirm %t.json -- %t.stripped | FileCheck %s --check-prefix=GUESS --implicit-check-not='not reached'
// GUESS: confirm.cpp:37: ambiguous
// GUESS: build with -O0 -g

// RUN: nvcc -g %s -o %t.static
// RUN: %exits 2 %confirm %t.json -- %t.static 2>&1 | grep -e '-cudart shared'
// RUN: %exits 2 %confirm %s -- %t 2>&1 | grep 'confirm.cpp'

// It reads what `check` writes.
// RUN: %exits 1 cudaleak check --format=json %S/Inputs/constructor.cpp -- > %t.found.json
// RUN: %nvcc %S/Inputs/constructor.cpp -o %t.constructor
// RUN: %exits 1 %confirm %t.found.json -- %t.constructor | grep 'constructor.cpp:19: confirmed'
