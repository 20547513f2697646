// Correct: release guarded by cap > 0; n > cap (unsigned) implies n > 0.
#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdlib.h>
#include <stdexcept>
inline void ck(int e) { if (e) throw std::runtime_error("cuda"); }
struct G10 { G10(const G10&) = delete; G10& operator=(const G10&) = delete; void* p{}; size_t cap = 0; G10() = default; void need(size_t n) { if (n <= cap) return; if (cap) cudaFree(p); cap = 0; ck(cudaMalloc(&p, n)); cap = n; } ~G10() { if (cap > 0) cudaFree(p); } };
void use10(size_t a, size_t b) { G10 g; g.need(a); g.need(b); }
