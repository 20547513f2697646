// The statement that closes the cycle is in link().
#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdlib.h>
#include <memory>
#include <vector>
#include <stdexcept>
inline void ck(int e) { if (e) throw std::runtime_error("cuda"); }
struct Buf { Buf(const Buf&) = delete; Buf& operator=(const Buf&) = delete; void* p; Buf() { ck(cudaMalloc(&p, 4)); } ~Buf() { cudaFree(p); } };
struct B61; struct Pool { Buf b; std::vector<std::shared_ptr<B61>> all; }; struct B61 { std::shared_ptr<Pool> pool; };
void link(const std::shared_ptr<Pool>& p) { auto c = std::make_shared<B61>(); c->pool = p;
  p->all.push_back(c); } // expect: ownership-cycle
void use61() { link(std::make_shared<Pool>()); }
