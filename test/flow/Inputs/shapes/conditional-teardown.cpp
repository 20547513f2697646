// Acquired always, released only under a constructor argument.
#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdlib.h>
#define DIE(x) do { if (x) exit(1); } while (0)
struct B8 { B8(const B8&) = delete; B8& operator=(const B8&) = delete; void* p{}; bool gpu; B8(bool g) : gpu(g) {
  DIE(cudaMalloc(&p, 4)); } ~B8() { if (gpu) cudaFree(p); } }; // miss: unreleased-member
