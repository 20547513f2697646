// Shapes that libraries on the driver API take.
// RUN: %verify %s

#include <cuda.h>
#include <stdexcept>
#include <string>
#include <vector>

// It evaluates its argument three times if that fails.
#define CHECK(call)                                                            \
  if ((call) != CUDA_SUCCESS)                                                  \
  throw std::runtime_error(std::to_string(call) + std::to_string(call))

// It evaluates its argument twice if that succeeds.
#define CHECK_TWICE(call)                                                      \
  if ((call) == CUDA_ERROR_OUT_OF_MEMORY || (call) != CUDA_SUCCESS)            \
  throw std::runtime_error("failed")

static CUresult allocate(CUdeviceptr *data) { return cuMemAlloc(data, 8); }

CUdeviceptr direct() {
  CUdeviceptr data;
  CHECK(cuMemAlloc(&data, 8));
  return data;
}

CUdeviceptr wrapped() {
  CUdeviceptr data;
  CHECK(allocate(&data));
  return data;
}

CUdeviceptr twice() {
  CUdeviceptr data;
  CHECK_TWICE(cuMemAlloc(&data, 8)); // expect: unreleased-resource
  return data;
}

static CUfunction kernelOf(CUmodule module) {
  CUfunction kernel;
  cuModuleGetFunction(&kernel, module, "run");
  return kernel;
}

// A kernel that is kept needs its module.
void keepKernel(const void *image, CUfunction *kept) {
  CUmodule module;
  CHECK(cuModuleLoadData(&module, image));
  *kept = kernelOf(module);
}

void launchOnce(const void *image) {
  CUmodule module;
  CHECK(cuModuleLoadData(&module, image)); // expect: unreleased-resource
  cuLaunchKernel(kernelOf(module), 1, 1, 1, 1, 1, 1, 0, 0, 0, 0);
}

void launchTooLate(const void *image) {
  CUmodule module;
  CHECK(cuModuleLoadData(&module, image));
  CUfunction kernel = kernelOf(module);
  cuModuleUnload(module);
  cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, 0, 0, 0); // expect: use-after-release
}

struct Liveness {
  bool alive;
};

// It leaves its memory to the context once that is gone.
struct Array {
  Liveness *device = nullptr;
  CUdeviceptr data = 0;

  Array() = default;
  Array(const Array &) = delete;
  Array &operator=(const Array &) = delete;
  void fill(Liveness &on) {
    device = &on;
    CHECK(cuMemAlloc(&data, 8));
  }
  ~Array() {
    if (data && device->alive)
      cuMemFree(data);
  }
};

void useArray(Liveness &device) {
  Array scratch;
  scratch.fill(device);
}

struct Device : Liveness {
  CUcontext context;
  void *pinned;
  Array positions;

  ~Device() {
    cuMemFreeHost(pinned);
    cuCtxDestroy(context);
    alive = false;
  }
};

// Each has a context of its own.
void destroyAll(std::vector<Device *> &devices) {
  for (Device *each : devices)
    delete each;
}

// Its other methods switch to a context that they are given, which is no guard.
struct Copier {
  void clear(CUcontext *on, CUdeviceptr data) {
    cuCtxSetCurrent(*on);
    cuMemsetD8(data, 0, 8);
  }
  void mark(CUcontext *on, CUdeviceptr data) {
    cuCtxSetCurrent(*on);
    cuMemsetD8(data, 1, 8);
  }
  void copy(CUdeviceptr to, CUdeviceptr from) { cuMemcpyDtoD(to, from, 8); }
};
