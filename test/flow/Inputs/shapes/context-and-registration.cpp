// Teardown forgets a reference to a primary context, and a host registration.

#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdlib.h>
#include <stdexcept>

inline void check(int status) {
  if (status)
    throw std::runtime_error("cuda");
}

#define CHECK(call)                                                            \
  do {                                                                         \
    if (call)                                                                  \
      exit(1);                                                                 \
  } while (0)

struct PrimaryContext {
  CUcontext context;
  CUdevice device;

  PrimaryContext() {
    check(cuDevicePrimaryCtxRetain(&context, device)); // expect: unreleased-member
  }
  PrimaryContext(const PrimaryContext &) = delete;
  PrimaryContext &operator=(const PrimaryContext &) = delete;
  ~PrimaryContext() { cuCtxSetCurrent(nullptr); }
};

struct RegisteredBuffer {
  void *host;

  RegisteredBuffer() {
    host = malloc(4);
    CHECK(cudaHostRegister(host, 4, 0)); // expect: unreleased-member
  }
  RegisteredBuffer(const RegisteredBuffer &) = delete;
  RegisteredBuffer &operator=(const RegisteredBuffer &) = delete;
  ~RegisteredBuffer() { free(host); }
};
