// The destructor lacks the guard that the constructor and methods take.
#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdlib.h>
#include <stdexcept>
inline void ck(int e) { if (e) throw std::runtime_error("cuda"); }
struct Push { Push(const Push&) = delete; Push& operator=(const Push&) = delete; Push(CUcontext c) { ck(cuCtxPushCurrent(c)); } ~Push() { cuCtxPopCurrent(nullptr); } };
struct B8 { B8(const B8&) = delete; B8& operator=(const B8&) = delete; CUcontext c; CUdeviceptr p; B8(CUcontext c) : c(c) { Push g(c); ck(cuMemAlloc(&p, 4)); }
  void up(void* h) { Push g(c); cuMemcpyHtoD(p, h, 4); } void down(void* h) { Push g(c); cuMemcpyDtoH(h, p, 4); } ~B8() {
  cuMemFree(p); } }; // miss: missing-context
