// A static owner and a shared_ptr in main release after cudaDeviceReset.
#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdlib.h>
#include <memory>
#include <stdexcept>
inline void ck(int e) { if (e) throw std::runtime_error("cuda"); }
#define DIE(x) do { if (x) exit(1); } while (0)
struct Buf { Buf(const Buf&) = delete; Buf& operator=(const Buf&) = delete; void* p; Buf() { ck(cudaMalloc(&p, 4)); } ~Buf() { cudaFree(p); } };
static Buf b1; // expect: late-release
int main() { void* p; DIE(cudaMalloc(&p, 4));
  std::shared_ptr<void> b2(p, cudaFree); // miss: late-release
  cudaDeviceReset(); return 0; }
