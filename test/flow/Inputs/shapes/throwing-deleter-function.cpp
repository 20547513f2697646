// A function used as a deleter throws.
#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdlib.h>
#include <memory>
#include <stdexcept>
inline void ck(int e) { if (e) throw std::runtime_error("cuda"); }
static void b29(void* p) {
  ck(cudaFreeHost(p)); } // expect: throwing-cleanup
void use29(void* p) { std::unique_ptr<void, void (*)(void*)> u(p, b29); }
