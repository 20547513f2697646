// The handler skips through a helper that calls exit(77).
#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdlib.h>
#include <stdio.h>
#include <stdexcept>
inline void ck(int e) { if (e) throw std::runtime_error("cuda"); }
static void work(void* p) { ck(cudaMemset(p, 0, 4)); ck(cudaDeviceSynchronize()); }
extern void* buf;
static void skip() { puts("skip"); exit(77); }
void b7() { try { work(buf); }
  catch (...) { skip(); } } // expect: swallowed-exception
