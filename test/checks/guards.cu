// The analysis understands <cudaleak/guards.h> from its bodies.
// RUN: nvcc -std=c++17 -Werror all-warnings -Xcompiler -Wall,-Wextra,-Werror -I %root/include -c %s -o %t.o
// RUN: %verify %s -- -std=c++17 -I %root/include

#include <cublas_v2.h>
#include <cudaleak/guards.h>
#include <type_traits>

#define TRY(call)                                                              \
  do {                                                                         \
    if (auto e = (call))                                                       \
      return e;                                                                \
  } while (0)

using namespace cudaleak;

static_assert(!std::is_copy_constructible_v<Stream> && !std::is_copy_assignable_v<Stream>);
static_assert(std::is_nothrow_move_constructible_v<Stream> && std::is_nothrow_move_assignable_v<Stream>);
static_assert(!std::is_move_constructible_v<DeviceGuard>);
static_assert(sizeof(DeviceMemory<float>) == sizeof(float *));

cudaError_t owners() {
  DeviceMemory<float> device;
  PinnedMemory<float> pinned;
  Stream stream;
  Event event;
  TRY(cudaMalloc(device.put(), 8));
  TRY(cudaMallocHost(pinned.put(), 8));
  TRY(cudaStreamCreate(stream.put()));
  TRY(cudaEventCreate(event.put()));
  TRY(cudaMemcpyAsync(device.get(), pinned.get(), 8, cudaMemcpyDefault, stream.get()));
  return cudaEventRecord(event.get(), stream.get());
}

cublasStatus_t anyHandle() {
  Owner<cublasHandle_t, cublasDestroy> blas;
  TRY(cublasCreate(blas.put()));
  return cublasSetStream(blas.get(), nullptr);
}

cudaError_t refilledAndMoved(Stream &result) {
  Stream first;
  TRY(cudaStreamCreate(first.put()));
  TRY(cudaStreamCreate(first.put()));
  Stream second = std::move(first);
  result = std::move(second);
  return cudaSuccess;
}

cudaError_t takenOutAndReleased() {
  Stream stream;
  TRY(cudaStreamCreate(stream.put()));
  return cudaStreamDestroy(stream.release());
}

cudaError_t takenOutAndDropped() {
  Stream stream;
  TRY(cudaStreamCreate(stream.put())); // expect: unreleased-resource
  return cudaStreamSynchronize(stream.release());
}

cudaError_t releasedBehindItsBack() {
  DeviceMemory<> data;
  TRY(cudaMalloc(data.put(), 8));
  data.reset();
  void *raw;
  TRY(cudaMalloc(&raw, 8));
  data.reset(raw);
  data.reset();
  return cudaFree(raw); // expect: double-release
}

cudaError_t usedAfterReset() {
  DeviceMemory<> data;
  TRY(cudaMalloc(data.put(), 8));
  void *raw = data.get();
  data.reset();
  return cudaMemset(raw, 0, 8); // expect: use-after-release
}

cudaError_t onDevice(int device, void *data) {
  DeviceGuard guard(device);
  TRY(guard.status());
  RangeGuard range("clear");
  TRY(cudaMemset(data, 0, 8));
  return cudaDeviceSynchronize();
}

CUresult inContext(CUcontext context, CUdeviceptr data) {
  ContextGuard guard(context);
  TRY(guard.status());
  TRY(cuMemsetD8(data, 0, 8));
  return cuCtxSynchronize();
}

cudaError_t captured(cudaStream_t stream, void *data, Graph &graph) {
  CaptureGuard capture(stream);
  TRY(capture.status());
  TRY(cudaMemsetAsync(data, 0, 8, stream));
  return capture.end(graph);
}

cudaError_t rolledBack(void **result) {
  void *data;
  TRY(cudaMalloc(&data, 8));
  ScopeExit rollback([&] { cudaFree(data); });
  TRY(cudaMemset(data, 0, 8));
  rollback.dismiss();
  *result = data;
  return cudaSuccess;
}

cudaError_t dismissedTooSoon(void **result) {
  void *data;
  TRY(cudaMalloc(&data, 8)); // expect: leak-on-error
  ScopeExit rollback([&] { cudaFree(data); });
  rollback.dismiss();
  TRY(cudaMemset(data, 0, 8));
  *result = data;
  return cudaSuccess;
}
