// A virtual call from the base destructor misses the override.
#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdlib.h>
#include <stdexcept>
inline void ck(int e) { if (e) throw std::runtime_error("cuda"); }
struct Base11 { Base11(const Base11&) = delete; Base11& operator=(const Base11&) = delete; Base11() = default; virtual ~Base11() { drop(); } virtual void drop() {} };
struct B11 : Base11 { void* p{}; B11() { ck(cudaMalloc(&p, 4)); } // expect: unreleased-member
  void drop() override { cudaFree(p); } };
void use11() { B11 b; }
