// Correct: a range is mapped piece by piece, and unmapped in one call.
#include <cuda.h>
#include <stdlib.h>
#define DIE(x) do { if (x) exit(1); } while (0)
void striped(const CUmemGenericAllocationHandle *pieces, int count, size_t n) {
  CUdeviceptr base;
  DIE(cuMemAddressReserve(&base, count * n, 0, 0, 0));
  for (int i = 0; i < count; ++i)
    DIE(cuMemMap(base + i * n, n, 0, pieces[i], 0));
  DIE(cuMemUnmap(base, count * n));
  DIE(cuMemAddressFree(base, count * n));
}
