// Correct: cudaPointerGetAttributes picks the release function.
#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdlib.h>
#define DIE(x) do { if (x) exit(1); } while (0)
void g9(void* p) { cudaPointerAttributes a; cudaPointerGetAttributes(&a, p); if (a.type == cudaMemoryTypeHost) cudaFreeHost(p); else cudaFree(p); } void use9() { void* p; DIE(cudaMallocHost(&p, 4)); g9(p); }
