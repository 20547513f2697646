// A cached child holds shared_from_this() of its parent.
#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdlib.h>
#include <memory>
#include <map>
#include <utility>
#include <stdexcept>
inline void ck(int e) { if (e) throw std::runtime_error("cuda"); }
struct Buf { Buf(const Buf&) = delete; Buf& operator=(const Buf&) = delete; void* p; Buf() { ck(cudaMalloc(&p, 4)); } ~Buf() { cudaFree(p); } };
struct K43; struct B43 : std::enable_shared_from_this<B43> { Buf b; std::map<int, std::shared_ptr<K43>> m; void get(int k); };
struct K43 { std::shared_ptr<B43> mod; K43(std::shared_ptr<B43> m) : mod(std::move(m)) {} };
void B43::get(int k) {
  m.emplace(k, std::make_shared<K43>(shared_from_this())); } // expect: ownership-cycle
void use43() { std::make_shared<B43>()->get(1); }
