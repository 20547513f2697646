// A factory returns an object that owns itself; nothing breaks the cycle.
#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdlib.h>
#include <memory>
#include <stdexcept>
inline void ck(int e) { if (e) throw std::runtime_error("cuda"); }
struct B62 { void* d; std::shared_ptr<B62> base; B62(const B62&) = delete; B62& operator=(const B62&) = delete; B62() { ck(cudaMalloc(&d, 4)); } ~B62() { cudaFree(d); } static std::shared_ptr<B62> make() { auto t = std::make_shared<B62>();
  t->base = t; return t; } }; // expect: ownership-cycle
