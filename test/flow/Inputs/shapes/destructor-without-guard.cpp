// The destructor lacks the guard that the constructor and methods take.

#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdlib.h>
#include <stdexcept>

inline void check(int status) {
  if (status)
    throw std::runtime_error("cuda");
}

struct ContextScope {
  ContextScope(CUcontext context) { check(cuCtxPushCurrent(context)); }
  ContextScope(const ContextScope &) = delete;
  ContextScope &operator=(const ContextScope &) = delete;
  ~ContextScope() { cuCtxPopCurrent(nullptr); }
};

struct DeviceArray {
  CUcontext context;
  CUdeviceptr data;

  DeviceArray(CUcontext context) : context(context) {
    ContextScope scope(context);
    check(cuMemAlloc(&data, 4));
  }
  DeviceArray(const DeviceArray &) = delete;
  DeviceArray &operator=(const DeviceArray &) = delete;
  ~DeviceArray() {
    cuMemFree(data); // miss: missing-context
  }

  void upload(void *host) {
    ContextScope scope(context);
    cuMemcpyHtoD(data, host, 4);
  }

  void download(void *host) {
    ContextScope scope(context);
    cuMemcpyDtoH(host, data, 4);
  }
};
