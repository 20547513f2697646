// The free function gives up only the reference that it took itself.
#include <cuda.h>
#include <stdlib.h>
#define DIE(x) do { if (x) exit(1); } while (0)
void leaky_alloc(CUdeviceptr *p, size_t n, const CUmemAllocationProp *prop) {
  CUmemGenericAllocationHandle h;
  DIE(cuMemCreate(&h, n, prop, 0)); // expect: unreleased-resource
  DIE(cuMemAddressReserve(p, n, 0, 0, 0));
  DIE(cuMemMap(*p, n, 0, h, 0));
}
void leaky_free(CUdeviceptr p, size_t n) {
  CUmemGenericAllocationHandle h;
  DIE(cuMemRetainAllocationHandle(&h, (void *)p));
  DIE(cuMemRelease(h));
  DIE(cuMemUnmap(p, n));
  DIE(cuMemAddressFree(p, n));
}
