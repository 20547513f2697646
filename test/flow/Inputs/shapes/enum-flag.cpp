// Released when not owned, with an enum for the flag.
#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdlib.h>
#include <stdexcept>
inline void ck(int e) { if (e) throw std::runtime_error("cuda"); }
enum class O { Owned, Borrowed };
struct B30 { B30(const B30&) = delete; B30& operator=(const B30&) = delete; void* p; O o; B30() : o(O::Owned) { ck(cudaMalloc(&p, 4)); } B30(void* q) : p(q), o(O::Borrowed) {} ~B30() {
  if (o != O::Owned) cudaFree(p); } }; // expect: inverted-guard
