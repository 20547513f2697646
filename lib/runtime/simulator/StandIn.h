// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// How the simulator's code for one function is written, and the state that
/// those functions share.
///
/// Most functions need no code: the simulator acts out their row in the model.
/// A stand-in gives its status as a cudaError_t for either API, whose common
/// errors have the same numbers.

#ifndef CUDALEAK_RUNTIME_SIMULATOR_STANDIN_H
#define CUDALEAK_RUNTIME_SIMULATOR_STANDIN_H

#include "runtime/preload/Api.h"
#include <cuda.h>
#include <cuda_runtime_api.h>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

namespace cudaleak::runtime::simulator {

struct StandIn {
  /// When it runs, relative to the effects in the function's row.
  enum Timing { Before, After, Instead };

  std::string_view Symbol;
  void *Code;
  Timing When = After;
};

/// Gives a lambda the signature of a real function, so that the compiler checks
/// it against the header. A lambda that returns nothing succeeds.
template <typename Body, typename Result, typename... Args>
void *withSignature(Result (*)(Args...), Body) {
  return reinterpret_cast<void *>(+[](Args... Values) -> int {
    if constexpr (std::is_void_v<decltype(Body()(Values...))>) {
      Body()(Values...);
      return cudaSuccess;
    } else {
      return Body()(Values...);
    }
  });
}

#define CUDALEAK_STRING(Expanded) #Expanded
#define STAND_IN_AT(When, Name, ...)                                           \
  StandIn {                                                                    \
    CUDALEAK_STRING(Name), withSignature(decltype(&Name){}, __VA_ARGS__),      \
        StandIn::When                                                          \
  }
#define STAND_IN(Name, ...) STAND_IN_AT(After, Name, __VA_ARGS__)

std::vector<StandIn> contextStandIns();
std::vector<StandIn> deviceStandIns();
std::vector<StandIn> kernelStandIns();
std::vector<StandIn> memoryStandIns();
std::vector<StandIn> streamStandIns();

constexpr auto Succeed = [](auto...) {};

/// Writes to an out-parameter that may be null.
template <typename T, typename Value> void put(T *Out, Value V) {
  if (Out)
    *Out = (T)V; // The APIs disagree on integers and pointers.
}

/// A stand-in whose answer, in its first argument, never changes.
template <auto Value>
constexpr auto Answer = [](auto *Out, auto...) { put(Out, Value); };

// Simulator.cpp

/// Records that the run is incomplete for want of \p What, and gives the error.
int refuse(const std::string &What);

// Contexts.cpp

/// Gives the error of a call that the thread is not ready for, or makes the
/// primary context current if the call would.
int enter(const Function &F);
uint64_t currentContext();
int currentDevice();
bool isDevice(int Ordinal);

// Objects.cpp

constexpr uint64_t DeviceBytes = uint64_t{80} << 30;

struct Allocation {
  uint64_t Start, Size;
  /// Null for memory that the program cannot lose: a graph's or a module's.
  const ResourceEntry *What;
  int Device;
};

/// A value that no other handle has, and that fits in \p Size bytes.
uint64_t freshHandle(unsigned Size = sizeof(uint64_t));
/// Zero-filled memory that lasts for ever, of a generous size if none is given.
void *lend(std::optional<uint64_t> Size = {});
std::optional<Allocation> allocationAt(uint64_t Address);
uint64_t usedBytes(int Device);
/// Acts out one effect, and gives the status.
int acquire(Call &C, const ClauseEntry &E);
int release(const Call &C, const ClauseEntry &E);
void releaseAllOf(uint64_t Context);

// Streams.cpp

bool isCapturing(const void *Stream);
/// Waits for every host function that has been enqueued.
void finishWork();

} // namespace cudaleak::runtime::simulator

#endif // CUDALEAK_RUNTIME_SIMULATOR_STANDIN_H
