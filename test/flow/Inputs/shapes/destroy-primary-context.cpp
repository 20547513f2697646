// Here cuCtxDestroy on a retained primary context.
#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdlib.h>
#include <stdexcept>
inline void ck(int e) { if (e) throw std::runtime_error("cuda"); }
void b8(CUdevice d) { CUcontext c; ck(cuDevicePrimaryCtxRetain(&c, d));
  cuCtxDestroy(c); } // expect: mismatched-release
