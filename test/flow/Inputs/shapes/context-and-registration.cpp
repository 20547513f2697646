// A primary context reference, and a host registration, of a field are not released at teardown.
#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdlib.h>
#include <stdexcept>
inline void ck(int e) { if (e) throw std::runtime_error("cuda"); }
#define DIE(x) do { if (x) exit(1); } while (0)
struct B10 { B10(const B10&) = delete; B10& operator=(const B10&) = delete; CUcontext c; CUdevice d; B10() {
  ck(cuDevicePrimaryCtxRetain(&c, d)); } ~B10() { cuCtxSetCurrent(nullptr); } }; // expect: unreleased-member
struct B11 { B11(const B11&) = delete; B11& operator=(const B11&) = delete; void* h; B11() { h = malloc(4);
  DIE(cudaHostRegister(h, 4, 0)); } ~B11() { free(h); } }; // expect: unreleased-member
