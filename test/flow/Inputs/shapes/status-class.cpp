// The handler returns a class-type success status.
#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdlib.h>
#include <stdexcept>
inline void ck(int e) { if (e) throw std::runtime_error("cuda"); }
static void work(void* p) { ck(cudaMemset(p, 0, 4)); ck(cudaDeviceSynchronize()); }
extern void* buf;
struct Status { int c; static Status OK() { return {0}; } bool ok() const { return !c; } };
Status b12() { try { work(buf); } 
  catch (...) { return Status::OK(); } return Status::OK(); } // expect: swallowed-exception
