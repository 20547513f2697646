// Correct: the free function gets the handle back from the mapped address.

#include <cuda.h>
#include <stdlib.h>

#define CHECK(call)                                                            \
  do {                                                                         \
    if (call)                                                                  \
      exit(1);                                                                 \
  } while (0)

void mapped_alloc(CUdeviceptr *address, size_t size,
                  const CUmemAllocationProp *prop) {
  CUmemGenericAllocationHandle handle;
  CHECK(cuMemCreate(&handle, size, prop, 0));
  CHECK(cuMemAddressReserve(address, size, 0, 0, 0));
  CHECK(cuMemMap(*address, size, 0, handle, 0));
}

void mapped_free(CUdeviceptr address, size_t size) {
  CUmemGenericAllocationHandle handle;
  CHECK(cuMemRetainAllocationHandle(&handle, (void *)address));
  CHECK(cuMemRelease(handle));
  CHECK(cuMemUnmap(address, size));
  CHECK(cuMemRelease(handle));
  CHECK(cuMemAddressFree(address, size));
}
