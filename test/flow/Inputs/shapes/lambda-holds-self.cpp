// A stored lambda captures shared_from_this().
#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdlib.h>
#include <memory>
#include <functional>
#include <stdexcept>
inline void ck(int e) { if (e) throw std::runtime_error("cuda"); }
struct Buf { Buf(const Buf&) = delete; Buf& operator=(const Buf&) = delete; void* p; Buf() { ck(cudaMalloc(&p, 4)); } ~Buf() { cudaFree(p); } };
struct B41 : std::enable_shared_from_this<B41> { Buf b; std::function<void()> cb; void arm() {
  cb = [self = shared_from_this()] { cudaMemset(self->b.p, 0, 4); }; } }; // expect: ownership-cycle
void use41() { std::make_shared<B41>()->arm(); }
