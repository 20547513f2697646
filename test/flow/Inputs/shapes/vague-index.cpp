// The release depends on a value with too many alternatives to follow.

#include <cuda_runtime_api.h>

void freeByLookup(const int *table, int unused) {
  void *scratch;
  int index = 0;
  if (cudaMalloc(&scratch, 8)) // miss: unreleased-resource
    return;
  if (table[0] > 0)
    index += 1;
  if (table[1] > 1)
    index += 2;
  if (table[2] > 2)
    index += 4;
  if (table[3] > 3)
    index += 8;
  if (table[4] > 3)
    index += 16;
  if (table[5] > 3)
    index += 32;
  if (table[index + 9])
    cudaFree(scratch);
}
