// Plays the real driver, so that forwarding is tested without a GPU.
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

int cuInit(unsigned flags) { return 0; }
static int allocate(void **address, size_t bytes) { return !(*address = malloc(bytes)); }
int cuMemAlloc_v2(void **address, size_t bytes) { return allocate(address, bytes); }
int cuMemFree_v2(void *address) { return getenv("MOCK_STATUS") ? atoi(getenv("MOCK_STATUS")) : 0; }
int cuCtxGetCurrent(void **context) { return *context = 0, 0; }
int cuGetExportTable(void **table, void *id) { return 0; }
static int retain(void **context, int device) { return 0; }

// It allocates for itself, as libraries do.
int cuLibraryLoadData(void **library) { return cuMemAlloc_v2(library, 999); }
int cuMemsetD8_v2(void *address) { return cuMemAlloc_v2(&address, 998); }

// Takes arguments in registers and on the stack, and adds them up.
int cuLaunchKernel(void *f, unsigned a, unsigned b, unsigned c, unsigned d, unsigned e,
                   unsigned g, unsigned h, void *stream, void **arguments, void **extra) {
  return a + b + c + d + e + g + h + (uintptr_t)extra;
}

int cuGetProcAddress_v2(const char *name, void **address) {
  *address = !strcmp(name, "cuMemAlloc") ? (void *)allocate
             : !strcmp(name, "cuDevicePrimaryCtxRetain") ? (void *)retain
             : (void *)cuGetProcAddress_v2;
  return 0;
}
