// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Starting the driver, contexts, and each thread's stack of them.

#include "runtime/preload/Books.h"
#include "runtime/preload/Slots.h"
#include "runtime/simulator/Simulator.h"
#include "runtime/simulator/StandIn.h"
#include <algorithm>
#include <array>
#include <utility>

namespace cudaleak::runtime::simulator {

/// Unlike the rest of the driver's state, the child of a fork inherits this.
static constinit std::atomic<bool> WasUsed;

namespace {

struct Primary {
  std::atomic<bool> IsActive, IsHeldByRuntime;
  std::atomic<int> References;
};

struct Driver {
  /// CUDA cannot start in the fork of a process that has used it.
  const bool IsForked = WasUsed;
  std::atomic<bool> IsStarted;
  std::array<Primary, ledger::MaxDevices> Primaries;
  std::mutex Lock;
  /// The device of each context that the program created.
  std::unordered_map<CUcontext, int> Created;
};

/// It has no destructor, because the main thread's would run before those of
/// static objects, which still call CUDA.
struct Thread {
  struct Entry {
    CUcontext Context;
    int Device;
    Entry *Below;
  };

  /// In effect when nothing is pushed.
  Entry Base;
  Entry *Pushed;
  Entry &top() { return Pushed ? *Pushed : Base; }
};

} // namespace

static constinit thread_local Thread This{};
static constexpr uintptr_t FirstPrimary = 0x6900'0000'0000;

static Driver &driver() { return perProcess<Driver>(); }

uint64_t currentContext() {
  return reinterpret_cast<uint64_t>(This.top().Context);
}

int currentDevice() { return This.top().Device; }

bool isDevice(int Ordinal) {
  return Ordinal >= 0 && Ordinal < simulatedDevices();
}

static CUcontext primaryOf(int Device) {
  return reinterpret_cast<CUcontext>(FirstPrimary + Device);
}

static std::optional<int> deviceOf(CUcontext Context) {
  uintptr_t Index = reinterpret_cast<uintptr_t>(Context) - FirstPrimary;
  if (Index < ledger::MaxDevices)
    return Index;
  std::scoped_lock Guard(driver().Lock);
  auto It = driver().Created.find(Context);
  return It == driver().Created.end() ? std::nullopt
                                      : std::optional(It->second);
}

/// The current context is one that the program created.
static bool isInCreatedContext() {
  return currentContext() && This.top().Context != primaryOf(currentDevice());
}

static int select(int Device) {
  if (!isDevice(Device))
    return cudaErrorInvalidDevice;
  driver().Primaries[Device].IsActive = true;
  driver().Primaries[Device].IsHeldByRuntime = true;
  This.top().Context = primaryOf(Device);
  This.top().Device = Device;
  return cudaSuccess;
}

int enter(const Function &F) {
  if (F.Api != Family::Driver) {
    if (driver().IsForked && F.MakesContext)
      return F.Api == Family::Runtime ? cudaErrorInitializationError
                                      : F.Failure;
    if (F.Failure && !driver().IsStarted)
      driver().IsStarted = !driver().IsForked;
    if (!F.MakesContext)
      return cudaSuccess;
    WasUsed = true;
    return isInCreatedContext() ? cudaSuccess : select(currentDevice());
  }
  if (!driver().IsStarted) {
    std::string_view Name = F.Name;
    if (Name != "cuInit" && Name != "cuDriverGetVersion" &&
        !Name.starts_with("cuGet"))
      return CUDA_ERROR_NOT_INITIALIZED;
  }
  if (!F.NeedsContext || isInCreatedContext())
    return CUDA_SUCCESS;
  if (!currentContext())
    return CUDA_ERROR_INVALID_CONTEXT;
  return F.IsSetup || driver().Primaries[currentDevice()].IsActive
             ? CUDA_SUCCESS
             : CUDA_ERROR_CONTEXT_IS_DESTROYED;
}

static int start() {
  if (driver().IsForked)
    return CUDA_ERROR_NOT_INITIALIZED;
  WasUsed = true;
  driver().IsStarted = true;
  return CUDA_SUCCESS;
}

static int push(CUcontext Context) {
  std::optional<int> Device = deviceOf(Context);
  if (!Device)
    return Context ? CUDA_ERROR_INVALID_CONTEXT : CUDA_ERROR_INVALID_VALUE;
  This.Pushed = new Thread::Entry{Context, *Device, This.Pushed};
  return cudaSuccess;
}

static int pop(CUcontext *Popped) {
  if (!currentContext())
    return CUDA_ERROR_INVALID_CONTEXT;
  put(Popped, std::exchange(This.top().Context, nullptr));
  if (This.Pushed)
    delete std::exchange(This.Pushed, This.Pushed->Below);
  return cudaSuccess;
}

static int setCurrent(CUcontext Context) {
  if (!Context) {
    pop(nullptr);
    return cudaSuccess;
  }
  std::optional<int> Device = deviceOf(Context);
  if (!Device)
    return CUDA_ERROR_INVALID_CONTEXT;
  This.top().Context = Context;
  This.top().Device = *Device;
  return cudaSuccess;
}

static int create(CUcontext *Made, int Device) {
  if (!isDevice(Device))
    return cudaErrorInvalidDevice;
  {
    std::scoped_lock Guard(driver().Lock);
    driver().Created[*Made] = Device;
  }
  return push(*Made);
}

static int createV2(CUcontext *Made, unsigned, int Device) {
  return create(Made, Device);
}

static int createV3(CUcontext *Made, void *, int, unsigned, int Device) {
  return create(Made, Device);
}

static void destroy(CUcontext Context) {
  finishWork();
  releaseAllOf(reinterpret_cast<uint64_t>(Context));
  if (This.top().Context == Context)
    pop(nullptr);
  std::scoped_lock Guard(driver().Lock);
  driver().Created.erase(Context);
}

static int reset(int Device) {
  if (!isDevice(Device))
    return cudaErrorInvalidDevice;
  finishWork();
  releaseAllOf(reinterpret_cast<uint64_t>(primaryOf(Device)));
  driver().Primaries[Device].IsActive = false;
  return cudaSuccess;
}

static void releasePrimary(int Device) {
  if (!isDevice(Device))
    return;
  Primary &Released = driver().Primaries[Device];
  if (--Released.References == 0 && !Released.IsHeldByRuntime)
    reset(Device);
}

static int getDevice(CUdevice *Out, CUcontext Context) {
  std::optional<int> Device = deviceOf(Context ? Context : This.top().Context);
  put(Out, Device.value_or(0));
  return Device ? CUDA_SUCCESS : CUDA_ERROR_INVALID_CONTEXT;
}

static int getProcAddress(const char *Name, void **Address, int Version) {
  const Function *F = findDriverFunction(Name, Version);
  put(Address, F ? exportedStub(*F) : nullptr);
  return F ? CUDA_SUCCESS : CUDA_ERROR_NOT_FOUND;
}

template <typename Result>
static void lookUp(const char *Name, void **Address, int Version, Result *Out) {
  bool IsFound = getProcAddress(Name, Address, Version) == CUDA_SUCCESS;
  put(Out, IsFound ? CU_GET_PROC_ADDRESS_SUCCESS
                   : CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND);
}

/// Only a CUDA runtime asks for the driver's private tables. If another call is
/// under way, it is one that the real library can answer without them.
static int getExportTable() {
  if (Nested::depth() == 1)
    books().problem(
        "it contains its own copy of the CUDA runtime, which cannot start "
        "without a GPU; link it with '-cudart shared' (in CMake, set "
        "CMAKE_CUDA_RUNTIME_LIBRARY to Shared), or if a prebuilt library "
        "brings that copy, run it on a machine with a GPU");
  return CUDA_ERROR_NOT_SUPPORTED;
}

static int nameError(CUresult Error, const char **Name) {
  auto It = std::ranges::find(DriverErrors, Error, &ErrorName::Code);
  put(Name, It == DriverErrors.end() ? nullptr : It->Name);
  return It == DriverErrors.end() ? cudaErrorInvalidValue : cudaSuccess;
}

/// A rank that joins no group gets no communicator.
static int splitCommunicator(void *, int Color, int, void **Made) {
  constexpr int NoColor = -1;
  if (Color == NoColor)
    put(Made, nullptr);
  return 0;
}

std::vector<StandIn> contextStandIns() {
  auto GiveCurrent = [](CUcontext *Out) { put(Out, currentContext()); };
  return {
      STAND_IN(cuInit, [](unsigned) { return start(); }),
      {"cuGetExportTable", reinterpret_cast<void *>(getExportTable)},
      {"cuGetProcAddress", reinterpret_cast<void *>(getProcAddress)},
      STAND_IN(cuGetProcAddress,
               [](auto Name, auto Address, int Version, auto, auto Out) {
                 lookUp(Name, Address, Version, Out);
               }),
      STAND_IN(cudaGetDriverEntryPoint,
               [](auto Name, auto Address, auto, auto Out) {
                 lookUp(Name, Address, CUDA_VERSION, Out);
               }),
      STAND_IN(cudaGetDriverEntryPointByVersion,
               [](auto Name, auto Address, int Version, auto, auto Out) {
                 lookUp(Name, Address, Version, Out);
               }),
      STAND_IN(cuGetErrorName, [](auto... All) { return nameError(All...); }),
      STAND_IN(cuGetErrorString, [](auto... All) { return nameError(All...); }),

      STAND_IN(cudaSetDevice, [](int Device) { return select(Device); }),
      STAND_IN(cudaGetDevice, [](int *Out) { put(Out, currentDevice()); }),
      STAND_IN(cudaDeviceReset,
               [] {
                 return isInCreatedContext() ? cudaSuccess
                                             : reset(currentDevice());
               }),
      STAND_IN(cuDevicePrimaryCtxReset,
               [](int Device) { return reset(Device); }),
      STAND_IN_AT(Before, cuDevicePrimaryCtxRetain,
                  [](CUcontext *Out, int Device) {
                    if (!isDevice(Device))
                      return cudaErrorInvalidDevice;
                    ++driver().Primaries[Device].References;
                    driver().Primaries[Device].IsActive = true;
                    put(Out, primaryOf(Device));
                    return cudaSuccess;
                  }),
      STAND_IN(cuDevicePrimaryCtxRelease,
               [](int Device) { releasePrimary(Device); }),
      STAND_IN(cuDevicePrimaryCtxGetState,
               [](int Device, unsigned *Flags, int *IsActive) {
                 put(Flags, 0);
                 put(IsActive,
                     isDevice(Device) && driver().Primaries[Device].IsActive);
               }),

      {"cuCtxCreate_v2", reinterpret_cast<void *>(createV2)},
      {"cuCtxCreate_v3", reinterpret_cast<void *>(createV3)},
      STAND_IN(cuCtxCreate, [](CUcontext *Made, auto, auto,
                               int Device) { return create(Made, Device); }),
      STAND_IN(cuCtxDestroy, [](CUcontext Context) { destroy(Context); }),
      STAND_IN(cuCtxPushCurrent,
               [](CUcontext Context) { return push(Context); }),
      STAND_IN(cuCtxPopCurrent, [](CUcontext *Out) { return pop(Out); }),
      STAND_IN(cuCtxSetCurrent,
               [](CUcontext Context) { return setCurrent(Context); }),
      STAND_IN(cuCtxGetCurrent, GiveCurrent),
      STAND_IN(cuStreamGetCtx,
               [](auto, CUcontext *Out) { put(Out, currentContext()); }),
      STAND_IN(cuCtxGetDevice,
               [](int *Out) { return getDevice(Out, nullptr); }),
      STAND_IN(cuCtxGetDevice_v2,
               [](auto... All) { return getDevice(All...); }),
      STAND_IN(cuCtxGetId,
               [](CUcontext Context, auto *Id) {
                 put(Id, Context ? Context : This.top().Context);
                 return getDevice(nullptr, Context);
               }),
      STAND_IN(cuCtxGetApiVersion, [](auto, unsigned *Out) { put(Out, 3020); }),
      STAND_IN(cuCtxGetFlags, Answer<0>),

      {"ncclCommSplit", reinterpret_cast<void *>(splitCommunicator)},
  };
}

} // namespace cudaleak::runtime::simulator
