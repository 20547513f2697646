// A template that is never instantiated allocates objects of its parameter.

#include <cuda_runtime_api.h>

template <class T> void stage(int count) {
  T *host = new T[count], *one = new T(1);
  void *device;
  if (cudaMalloc(&device, count)) // expect: unreleased-resource
    return;
  delete[] host;
  delete one;
}
