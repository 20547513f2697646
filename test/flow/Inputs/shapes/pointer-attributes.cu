// Correct: cudaPointerGetAttributes picks the release function.

#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdlib.h>

#define CHECK(call)                                                            \
  do {                                                                         \
    if (call)                                                                  \
      exit(1);                                                                 \
  } while (0)

void freeAnyMemory(void *memory) {
  cudaPointerAttributes attributes;
  cudaPointerGetAttributes(&attributes, memory);
  if (attributes.type == cudaMemoryTypeHost)
    cudaFreeHost(memory);
  else
    cudaFree(memory);
}

void usePinnedMemory() {
  void *pinned;
  CHECK(cudaMallocHost(&pinned, 4));
  freeAnyMemory(pinned);
}
