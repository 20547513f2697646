// The C API is strict ISO C, and links to nothing.
// RUN: %nvcc -Xcompiler -std=c99,-pedantic,-Werror=implicit-function-declaration %s -o %t
// RUN: %exits 3 %t
// RUN: %exits 1 %run -- %t | FileCheck %s
#include <cuda_runtime_api.h>
#include <cudaleak/scope.h>
#include <stdio.h>

int main(void) {
  const cudaleak_api *api = cudaleak_get_api();
  if (!api)
    return 3;
  void *older, *newer;
  cudaMalloc(&older, 16);
  cudaleak_scope *scope = api->begin();
  // CHECK: clean: ''
  printf("clean: '%s'\n", api->check(scope, CUDALEAK_ALL));
  // The totals are as they were, and both halves are reported.
  // CHECK-NEXT: leaked 16 bytes of device memory from 'cudaMalloc' at {{.*}}scope.c:[[#@LINE+2]]
  // CHECK-NEXT: released what it did not acquire: 16 bytes of device memory from 'cudaMalloc' at {{.*}}scope.c:[[#@LINE-6]]
  cudaMalloc(&newer, 16);
  cudaFree(older);
  fputs(api->check(scope, CUDALEAK_ALL), stdout);
  // A real device refuses this, though it takes cudaMalloc's memory.
  // CHECK: mismatched release of managed memory from 'cudaFreeAsync'
  cudaMallocManaged(&newer, 16, cudaMemAttachGlobal);
  api->end(scope);
  scope = api->begin();
  cudaFreeAsync(newer, NULL);
  fputs(api->check(scope, CUDALEAK_RELEASES), stdout);
  api->end(scope);
  return 0;
}
