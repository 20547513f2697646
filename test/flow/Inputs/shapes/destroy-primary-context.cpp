// A retained primary context is given to cuCtxDestroy.

#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdlib.h>
#include <stdexcept>

inline void check(int status) {
  if (status)
    throw std::runtime_error("cuda");
}

void probeDevice(CUdevice device) {
  CUcontext context;
  check(cuDevicePrimaryCtxRetain(&context, device));
  cuCtxDestroy(context); // expect: mismatched-release
}
