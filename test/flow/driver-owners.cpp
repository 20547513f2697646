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

CUdeviceptr checkedDirectly() {
  CUdeviceptr data;
  CHECK(cuMemAlloc(&data, 8));
  return data;
}

CUdeviceptr checkedThroughWrapper() {
  CUdeviceptr data;
  CHECK(allocate(&data));
  return data;
}

CUdeviceptr allocatedTwiceByMacro() {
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

void keepKernelOrThrow(const void *image, CUfunction *kept) {
  CUmodule module;
  CHECK(cuModuleLoadData(&module, image));
  CHECK(cuModuleGetFunction(kept, module, "run"));
}

// It gives up the reference that the mapping was made with, too.
static void unmap(CUdeviceptr address) {
  CUmemGenericAllocationHandle again;
  cuMemRetainAllocationHandle(&again, (void *)address);
  cuMemRelease(again);
  cuMemUnmap(address, 8);
  cuMemRelease(again);
}

CUresult fillMapped(CUdeviceptr address, const CUmemAllocationProp *kind) {
  CUmemGenericAllocationHandle memory;
  CHECK(cuMemCreate(&memory, 8, kind, 0));
  if (cuMemMap(address, 8, 0, memory, 0) != CUDA_SUCCESS)
    std::terminate();
  if (CUresult status = cuMemsetD8(address, 0, 8)) {
    unmap(address);
    return status;
  }
  cuMemUnmap(address, 8);
  return cuMemRelease(memory);
}

// Its loss is reported here, and not again in each caller.
template <class Work> static CUresult timeEach(size_t count, Work work) {
  std::vector<CUevent> events(count);
  for (size_t i = 0; i < count; ++i) {
    if (CUresult status = cuEventCreate(&events[i], 0)) // expect: leak-on-error
      return status;
    work();
  }
  for (size_t i = 0; i < count; ++i)
    cuEventDestroy(events[i]);
  return CUDA_SUCCESS;
}

CUresult timeNothing(size_t count, void (*work)()) {
  return timeEach(count, work);
}

static void idle() {}
CUresult timeIdle(size_t count) { return timeEach(count, idle); }

// What a cache retains on demand is not for its first user to give back.
class Contexts {
  CUcontext known[8] = {};

public:
  CUcontext of(CUdevice device) {
    if (!known[device] &&
        cuDevicePrimaryCtxRetain(&known[device], device) != CUDA_SUCCESS)
      throw std::runtime_error("no context");
    return known[device];
  }
};

struct Uploader {
  Uploader(Contexts &all, CUdevice device) {
    if (cuCtxSetCurrent(all.of(device)) != CUDA_SUCCESS)
      throw std::runtime_error("bad context");
  }
};
