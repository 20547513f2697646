// Correct: the memory is freed on the last pass of a loop of constant count.

#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdlib.h>

#define CHECK(call)                                                            \
  do {                                                                         \
    if (call)                                                                  \
      exit(1);                                                                 \
  } while (0)

void runThreePasses(int unused) {
  void *workspace;
  CHECK(cudaMalloc(&workspace, 4));
  for (int pass = 0; pass < 3; pass++) {
    cudaMemset(workspace, 0, 4);
    if (pass == 2)
      cudaFree(workspace);
  }
}
