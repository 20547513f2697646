// A scope guard runs a lambda that throws.
#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdlib.h>
#include <stdexcept>
inline void ck(int e) { if (e) throw std::runtime_error("cuda"); }
template <class F> struct Fin { F f; bool on = true; Fin(F f) : f(f) {} Fin(const Fin&) = delete; Fin& operator=(const Fin&) = delete; ~Fin() { if (on) f(); } };
void f() { void* p; ck(cudaMalloc(&p, 4)); Fin g([&] {
  ck(cudaFree(p)); }); } // expect: throwing-cleanup
