// A guard whose destructor restores the device can be copied.

#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdlib.h>

struct DeviceScope { // expect: copyable-owner
  int previous;

  DeviceScope(int device) {
    cudaGetDevice(&previous);
    cudaSetDevice(device);
  }
  ~DeviceScope() { cudaSetDevice(previous); }
};
