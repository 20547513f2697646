// Cycle through a base-class pointer, returned to the caller (autograd shape).
#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdlib.h>
#include <memory>
#include <stdexcept>
inline void ck(int e) { if (e) throw std::runtime_error("cuda"); }
struct Buf { Buf(const Buf&) = delete; Buf& operator=(const Buf&) = delete; void* p; Buf() { ck(cudaMalloc(&p, 4)); } ~Buf() { cudaFree(p); } };
struct Fn { virtual ~Fn() = default; }; struct B47 { Buf b; std::shared_ptr<Fn> grad; }; struct Exp : Fn { std::shared_ptr<B47> saved; };
std::shared_ptr<B47> use47() { auto o = std::make_shared<B47>(); auto f = std::make_shared<Exp>(); f->saved = o;
  o->grad = f; return o; } // expect: ownership-cycle
