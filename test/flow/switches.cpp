// Saving, switching and restoring the device, the context and the capture mode.
// RUN: %verify %s -- -std=c++17

#include <cuda.h>
#include <cuda_runtime.h>
#include <nccl.h>
#include <nvtx3/nvToolsExt.h>
#include <stdexcept>

#define TRY(call)                                                              \
  if (auto status = (call))                                                    \
  return status

static void throwOnError(int status) {
  if (status)
    throw std::runtime_error("failed");
}

// A guard that switches, and restores, only if the device differs.
class OnDevice {
public:
  explicit OnDevice(int wanted) {
    throwOnError(cudaGetDevice(&previous));
    if (previous != wanted)
      throwOnError(cudaSetDevice(wanted));
    else
      previous = -1;
  }
  OnDevice(const OnDevice &) = delete;
  OnDevice &operator=(const OnDevice &) = delete;
  ~OnDevice() {
    if (previous >= 0)
      cudaSetDevice(previous);
  }

private:
  int previous = -1;
};

void guardedInLoop(int count) {
  for (int device = 0; device < count; ++device) {
    OnDevice guard(device);
    throwOnError(cudaDeviceSynchronize());
  }
}

int restoredIfChanged(int wanted) {
  int previous;
  TRY(cudaGetDevice(&previous));
  if (previous != wanted)
    TRY(cudaSetDevice(wanted));
  const int result = cudaDeviceSynchronize();
  if (previous != wanted)
    TRY(cudaSetDevice(previous));
  return result;
}

int restoredOnRequest(int wanted, bool restore) {
  int previous;
  TRY(cudaGetDevice(&previous));
  TRY(cudaSetDevice(wanted));
  cudaDeviceSynchronize();
  if (restore)
    cudaSetDevice(previous);
  return 0;
}

// The switch is meant to last, and is undone only after a failure.
int rolledBackOnly(int wanted) {
  int previous;
  TRY(cudaGetDevice(&previous));
  TRY(cudaSetDevice(wanted));
  if (cudaDeviceSynchronize()) {
    cudaSetDevice(previous);
    return -1;
  }
  return 0;
}

static int selectDevice(int device) { return cudaSetDevice(device); }
static int currentDevice() {
  int device = 0;
  cudaGetDevice(&device);
  return device;
}

int throughHelpers(int wanted) {
  const int previous = currentDevice();
  TRY(selectDevice(wanted)); // expect: unguarded-context
  TRY(cudaDeviceSynchronize());
  return selectDevice(previous);
}

int captureModeLeftOnError(void **data) {
  cudaStreamCaptureMode mode = cudaStreamCaptureModeRelaxed;
  TRY(cudaThreadExchangeStreamCaptureMode(&mode)); // expect: unguarded-context
  TRY(cudaMalloc(data, 8));
  return cudaThreadExchangeStreamCaptureMode(&mode);
}

int captureModeRestored(void **data) {
  cudaStreamCaptureMode mode = cudaStreamCaptureModeRelaxed;
  TRY(cudaThreadExchangeStreamCaptureMode(&mode));
  const int result = cudaMalloc(data, 8);
  TRY(cudaThreadExchangeStreamCaptureMode(&mode));
  return result;
}

int groupLeftOpenOnError(ncclComm_t comm, void *data, cudaStream_t stream) {
  TRY(ncclGroupStart()); // expect: unguarded-context
  TRY(ncclSend(data, 1, ncclChar, 0, comm, stream));
  return ncclGroupEnd();
}

// The early return pops the inner range, but not the outer.
void nestedRanges(bool quick) {
  nvtxRangePushA("outer"); // expect: unguarded-context
  nvtxRangePushA("inner");
  cudaDeviceSynchronize();
  nvtxRangePop();
  if (quick)
    return;
  nvtxRangePop();
}

void neverPopped(CUcontext context, CUdeviceptr data) {
  cuCtxPushCurrent(context); // expect: unguarded-context
  cuMemsetD8(data, 0, 8);
}

void capturesOnTwoStreams(cudaStream_t first, cudaStream_t second,
                          cudaGraph_t *graphs) {
  cudaStreamBeginCapture(first, cudaStreamCaptureModeRelaxed);
  cudaStreamBeginCapture(second, cudaStreamCaptureModeRelaxed);
  cudaStreamEndCapture(first, &graphs[0]);
  cudaStreamEndCapture(second, &graphs[1]);
}

// Resources are mapped one by one, and unmapped in one call.
void mappedInLoops(cudaGraphicsResource_t *resources, int count) {
  for (int i = 0; i < count; ++i)
    cudaGraphicsMapResources(1, &resources[i]);
  cudaDeviceSynchronize();
  cudaGraphicsUnmapResources(count, resources);
}

// Each reset affects one device, so the later frees are not too late.
void resetEachDevice(int count) {
  void *buffers[8];
  for (int device = 0; device < count; ++device) {
    cudaSetDevice(device);
    cudaMalloc(&buffers[device], 8);
  }
  for (int device = 0; device < count; ++device) {
    cudaSetDevice(device);
    cudaFree(buffers[device]);
    cudaDeviceReset();
  }
}
