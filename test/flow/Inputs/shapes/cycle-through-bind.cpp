// Cycle through std::bind.
#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdlib.h>
#include <memory>
#include <functional>
#include <stdexcept>
inline void ck(int e) { if (e) throw std::runtime_error("cuda"); }
struct Buf { Buf(const Buf&) = delete; Buf& operator=(const Buf&) = delete; void* p; Buf() { ck(cudaMalloc(&p, 4)); } ~Buf() { cudaFree(p); } };
struct B48 { Buf b; std::function<void()> f; void go() {} };
void use48() { std::shared_ptr<B48> p(new B48);
  p->f = std::bind(&B48::go, p); } // miss: ownership-cycle
