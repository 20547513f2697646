// The owning flag is never set, so the destructor never releases.
#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdlib.h>
#include <stdexcept>
inline void ck(int e) { if (e) throw std::runtime_error("cuda"); }
struct B10 { B10(const B10&) = delete; B10& operator=(const B10&) = delete; void* p{}; bool own = false;
  B10() { ck(cudaMalloc(&p, 4)); } // expect: unreleased-member
  ~B10() { if (own) cudaFree(p); } };
