#include <cuda_runtime.h>
#include <cudaleak/scope.h>

// Succeeds only if the checker is there, and sees the memory while it is held.
int main() {
  const cudaleak_api *api = cudaleak_get_api();
  if (!api)
    return 1;
  cudaleak_scope *scope = api->begin();
  void *memory;
  cudaMalloc(&memory, 1);
  bool seen = *api->check(scope, CUDALEAK_LEAKS);
  cudaFree(memory);
  api->end(scope);
  return !seen;
}
