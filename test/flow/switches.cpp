// Saving, switching and restoring the device, the context and the capture mode.
// RUN: %verify %s -- -std=c++17

#include <cuda.h>
#include <cuda_runtime.h>
#include <nccl.h>
#include <nvtx3/nvToolsExt.h>
#include <stdexcept>

#define TRY(call) if (auto e = (call)) return e
static void ok(int e) { if (e) throw std::runtime_error("failed"); }

class OnDevice {
public:
  explicit OnDevice(int wanted) {
    ok(cudaGetDevice(&old));
    if (old != wanted) ok(cudaSetDevice(wanted));
    else old = -1;
  }
  OnDevice(const OnDevice &) = delete;
  OnDevice &operator=(const OnDevice &) = delete;
  ~OnDevice() { if (old >= 0) cudaSetDevice(old); }

private:
  int old = -1;
};

void guarded(int n) {
  for (int d = 0; d < n; ++d) {
    OnDevice here(d);
    ok(cudaDeviceSynchronize());
  }
}

int restoredIfChanged(int wanted) {
  int old;
  TRY(cudaGetDevice(&old));
  if (old != wanted) TRY(cudaSetDevice(wanted));
  const int result = cudaDeviceSynchronize();
  if (old != wanted) TRY(cudaSetDevice(old));
  return result;
}

int restoredOnRequest(int wanted, bool restore) {
  int old;
  TRY(cudaGetDevice(&old));
  TRY(cudaSetDevice(wanted));
  cudaDeviceSynchronize();
  if (restore) cudaSetDevice(old);
  return 0;
}

int rolledBackOnly(int wanted) {
  int old;
  TRY(cudaGetDevice(&old));
  TRY(cudaSetDevice(wanted));
  if (cudaDeviceSynchronize()) {
    cudaSetDevice(old);
    return -1;
  }
  return 0;
}

static int select(int device) { return cudaSetDevice(device); }
static int current() { int d = 0; cudaGetDevice(&d); return d; }

int throughHelpers(int wanted) {
  const int old = current();
  TRY(select(wanted)); // expect: unguarded-context
  TRY(cudaDeviceSynchronize());
  return select(old);
}

int captureMode(void **p) {
  cudaStreamCaptureMode mode = cudaStreamCaptureModeRelaxed;
  TRY(cudaThreadExchangeStreamCaptureMode(&mode)); // expect: unguarded-context
  TRY(cudaMalloc(p, 8));
  return cudaThreadExchangeStreamCaptureMode(&mode);
}

int captureModeRestored(void **p) {
  cudaStreamCaptureMode mode = cudaStreamCaptureModeRelaxed;
  TRY(cudaThreadExchangeStreamCaptureMode(&mode));
  const int result = cudaMalloc(p, 8);
  TRY(cudaThreadExchangeStreamCaptureMode(&mode));
  return result;
}

int group(ncclComm_t comm, void *p, cudaStream_t s) {
  TRY(ncclGroupStart()); // expect: unguarded-context
  TRY(ncclSend(p, 1, ncclChar, 0, comm, s));
  return ncclGroupEnd();
}

void nestedRanges(bool quick) {
  nvtxRangePushA("outer"); // expect: unguarded-context
  nvtxRangePushA("inner");
  cudaDeviceSynchronize();
  nvtxRangePop();
  if (quick) return;
  nvtxRangePop();
}

void neverPopped(CUcontext context, CUdeviceptr p) {
  cuCtxPushCurrent(context); // expect: unguarded-context
  cuMemsetD8(p, 0, 8);
}

void twoStreams(cudaStream_t a, cudaStream_t b, cudaGraph_t *graphs) {
  cudaStreamBeginCapture(a, cudaStreamCaptureModeRelaxed);
  cudaStreamBeginCapture(b, cudaStreamCaptureModeRelaxed);
  cudaStreamEndCapture(a, &graphs[0]);
  cudaStreamEndCapture(b, &graphs[1]);
}

void mappedInLoops(cudaGraphicsResource_t *all, int n) {
  for (int i = 0; i < n; ++i) cudaGraphicsMapResources(1, &all[i]);
  cudaDeviceSynchronize();
  cudaGraphicsUnmapResources(n, all);
}

void resetEachDevice(int n) {
  void *p[8];
  for (int d = 0; d < n; ++d) {
    cudaSetDevice(d);
    cudaMalloc(&p[d], 8);
  }
  for (int d = 0; d < n; ++d) {
    cudaSetDevice(d);
    cudaFree(p[d]);
    cudaDeviceReset();
  }
}
