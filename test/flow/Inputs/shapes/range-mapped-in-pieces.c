// Correct: a range is mapped piece by piece, and unmapped in one call.

#include <cuda.h>
#include <stdlib.h>

#define CHECK(call)                                                            \
  do {                                                                         \
    if (call)                                                                  \
      exit(1);                                                                 \
  } while (0)

void map_striped(const CUmemGenericAllocationHandle *pieces, int count,
                 size_t piece_size) {
  CUdeviceptr base;
  CHECK(cuMemAddressReserve(&base, count * piece_size, 0, 0, 0));
  for (int i = 0; i < count; ++i)
    CHECK(cuMemMap(base + i * piece_size, piece_size, 0, pieces[i], 0));
  CHECK(cuMemUnmap(base, count * piece_size));
  CHECK(cuMemAddressFree(base, count * piece_size));
}
