// Correct: the free function gets the handle back from the mapped address.
#include <cuda.h>
#include <stdlib.h>
#define DIE(x) do { if (x) exit(1); } while (0)
void mapped_alloc(CUdeviceptr *p, size_t n, const CUmemAllocationProp *prop) {
  CUmemGenericAllocationHandle h;
  DIE(cuMemCreate(&h, n, prop, 0));
  DIE(cuMemAddressReserve(p, n, 0, 0, 0));
  DIE(cuMemMap(*p, n, 0, h, 0));
}
void mapped_free(CUdeviceptr p, size_t n) {
  CUmemGenericAllocationHandle h;
  DIE(cuMemRetainAllocationHandle(&h, (void *)p));
  DIE(cuMemRelease(h));
  DIE(cuMemUnmap(p, n));
  DIE(cuMemRelease(h));
  DIE(cuMemAddressFree(p, n));
}
