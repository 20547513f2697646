// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Owners and guards for CUDA resources, in C++17. See docs/guards.md.
///
/// Nothing here throws or ends the process, so it fits any way of handling
/// errors. Destructors ignore the status of their cleanup.

#ifndef CUDALEAK_GUARDS_H
#define CUDALEAK_GUARDS_H

#include <cuda.h>
#include <cuda_runtime.h>
#include <utility>

// Two versions of NVTX cannot share a file, and some toolkits come without it.
#if !defined(NVTX_VERSION) && __has_include(<nvtx3/nvToolsExt.h>)
#include <nvtx3/nvToolsExt.h>
#endif

namespace cudaleak {

/// Owns a handle, and gives it to \p Release. A zero handle stands for none.
template <typename T, auto Release> class Owner {
public:
  Owner() = default;
  explicit Owner(T Adopted) noexcept : Handle(Adopted) {}
  Owner(Owner &&Other) noexcept : Handle(Other.release()) {}
  Owner &operator=(Owner &&Other) noexcept {
    reset(Other.release());
    return *this;
  }
  ~Owner() { reset(); }

  T get() const noexcept { return Handle; }
  explicit operator bool() const noexcept { return Handle != T(); }

  /// Releases the present handle, and returns the place for a new one.
  [[nodiscard]] T *put() noexcept {
    reset();
    return &Handle;
  }

  /// Hands the handle over. The caller has to release it.
  [[nodiscard]] T release() noexcept { return std::exchange(Handle, T()); }

  /// Releases the present handle, and owns \p Adopted.
  void reset(T Adopted = T()) noexcept {
    if (T Old = std::exchange(Handle, Adopted))
      static_cast<void>(Release(Old));
  }

private:
  T Handle = T();
};

template <typename T = void> using DeviceMemory = Owner<T *, cudaFree>;
template <typename T = void> using PinnedMemory = Owner<T *, cudaFreeHost>;
using Stream = Owner<cudaStream_t, cudaStreamDestroy>;
using Event = Owner<cudaEvent_t, cudaEventDestroy>;
using Graph = Owner<cudaGraph_t, cudaGraphDestroy>;

namespace detail {

/// Activations nest, so a guard stays in the scope that declares it.
struct Immovable {
  Immovable() = default;
  Immovable(const Immovable &) = delete;
  Immovable &operator=(const Immovable &) = delete;
};

} // namespace detail

/// Selects a device, and selects the previous one again at the end.
class DeviceGuard : detail::Immovable {
public:
  explicit DeviceGuard(int Device) noexcept {
    Status = cudaGetDevice(&Previous);
    if (Status == cudaSuccess)
      Status = cudaSetDevice(Device);
  }
  ~DeviceGuard() {
    if (Status == cudaSuccess)
      cudaSetDevice(Previous);
  }

  [[nodiscard]] cudaError_t status() const noexcept { return Status; }

private:
  int Previous = 0;
  cudaError_t Status;
};

/// Pushes a context, and pops it at the end.
class ContextGuard : detail::Immovable {
public:
  explicit ContextGuard(CUcontext Context) noexcept
      : Status(cuCtxPushCurrent(Context)) {}
  ~ContextGuard() {
    if (Status == CUDA_SUCCESS)
      cuCtxPopCurrent(nullptr);
  }

  [[nodiscard]] CUresult status() const noexcept { return Status; }

private:
  CUresult Status;
};

/// Captures a stream. A capture that end() has not taken is discarded.
class CaptureGuard : detail::Immovable {
public:
  explicit CaptureGuard(
      cudaStream_t Captured,
      cudaStreamCaptureMode Mode = cudaStreamCaptureModeGlobal) noexcept
      : Captured(Captured), Status(cudaStreamBeginCapture(Captured, Mode)),
        IsActive(Status == cudaSuccess) {}
  ~CaptureGuard() {
    Graph Discarded;
    static_cast<void>(end(Discarded));
  }

  [[nodiscard]] cudaError_t status() const noexcept { return Status; }

  /// Ends the capture, and gives what it recorded to \p Result.
  [[nodiscard]] cudaError_t end(Graph &Result) noexcept {
    if (!std::exchange(IsActive, false))
      return cudaErrorIllegalState;
    return cudaStreamEndCapture(Captured, Result.put());
  }

private:
  cudaStream_t Captured;
  cudaError_t Status;
  bool IsActive;
};

#ifdef NVTX_VERSION
/// Opens an NVTX range on this thread, and closes it at the end.
class RangeGuard : detail::Immovable {
public:
  explicit RangeGuard(const char *Name) noexcept { nvtxRangePushA(Name); }
  ~RangeGuard() { nvtxRangePop(); }
};
#endif

/// Calls a function at the end, unless dismissed. The function must not throw.
template <typename Function> class ScopeExit : detail::Immovable {
public:
  explicit ScopeExit(Function Cleanup) : Cleanup(std::move(Cleanup)) {}
  ~ScopeExit() {
    if (IsActive)
      Cleanup();
  }

  void dismiss() noexcept { IsActive = false; }

private:
  Function Cleanup;
  bool IsActive = true;
};

} // namespace cudaleak

#endif // CUDALEAK_GUARDS_H
