// Correct: freed on the last pass of a constant loop.
#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdlib.h>
#define DIE(x) do { if (x) exit(1); } while (0)
void g25(int n) { void* w; DIE(cudaMalloc(&w, 4)); for (int i = 0; i < 3; i++) { cudaMemset(w, 0, 4); if (i == 2) cudaFree(w); } }
