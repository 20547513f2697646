// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// The simulated handles, and the host memory behind those that are addresses.

#include "runtime/Ledger.h"
#include "runtime/preload/Process.h"
#include "runtime/simulator/StandIn.h"
#include <array>
#include <cstring>
#include <map>
#include <mutex>
#include <sys/mman.h>
#include <unordered_map>

namespace cudaleak::runtime::simulator {
namespace {

struct Object {
  const ResourceEntry *What;
  uint64_t Context;
};

struct Store {
  std::mutex Lock;
  /// A counted handle is here once for each reference.
  std::unordered_multimap<uint64_t, Object> Objects;
  std::map<uint64_t, Allocation> Memory;
  std::array<uint64_t, ledger::MaxDevices> Used{};
};

} // namespace

/// What CUDA promises of an allocation.
static constexpr uint64_t Alignment = 256;
/// From this size on, memory costs nothing until it is touched.
static constexpr uint64_t LazySize = 64 << 10;
/// For memory whose size is set elsewhere, as by another process.
static constexpr uint64_t GenerousSize = 256 << 20;

uint64_t freshHandle(unsigned Size) {
  static constinit std::atomic<uint64_t> Small, Large;
  // Larger ones look like addresses, where nothing is mapped.
  return Size < sizeof(uint64_t) ? ++Small : 0x6a00'0000'0000 + 64 * ++Large;
}

static bool isOnDevice(const ResourceEntry *What) {
  return What && !What->Name.ends_with("pinned-memory");
}

/// Gives zero if there is no room.
static uint64_t allocate(Store &S, const ResourceEntry *What, uint64_t Size) {
  int Device = currentDevice();
  if (Size > DeviceBytes - S.Used[Device])
    return 0;
  void *Start = nullptr;
  if (Size >= LazySize)
    Start = mmap(nullptr, Size, PROT_READ | PROT_WRITE,
                 MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  else if (posix_memalign(&Start, Alignment, Size) == 0)
    std::memset(Start, 0, Size);
  if (!Start || Start == MAP_FAILED)
    return 0;
  auto Address = reinterpret_cast<uint64_t>(Start);
  S.Memory[Address] = {Address, Size, What, Device};
  S.Used[Device] += isOnDevice(What) ? Size : 0;
  return Address;
}

static void deallocate(Store &S, uint64_t Address) {
  Allocation Old = S.Memory.extract(Address).mapped();
  S.Used[Old.Device] -= isOnDevice(Old.What) ? Old.Size : 0;
  if (Old.Size >= LazySize)
    munmap(reinterpret_cast<void *>(Address), Old.Size);
  else
    std::free(reinterpret_cast<void *>(Address));
}

void *lend(std::optional<uint64_t> Size) {
  Store &S = perProcess<Store>();
  std::scoped_lock Guard(S.Lock);
  return reinterpret_cast<void *>(
      allocate(S, nullptr, Size.value_or(GenerousSize)));
}

std::optional<Allocation> allocationAt(uint64_t Address) {
  Store &S = perProcess<Store>();
  std::scoped_lock Guard(S.Lock);
  auto Above = S.Memory.upper_bound(Address);
  if (Above == S.Memory.begin())
    return std::nullopt;
  const Allocation &Below = std::prev(Above)->second;
  return Address - Below.Start < Below.Size ? std::optional(Below)
                                            : std::nullopt;
}

uint64_t usedBytes(int Device) {
  Store &S = perProcess<Store>();
  std::scoped_lock Guard(S.Lock);
  return S.Used[Device];
}

int acquire(Call &C, const ClauseEntry &E) {
  const ResourceEntry *What = E.Resources.front();
  uint64_t Size = E.Bytes.empty() ? GenerousSize : C.bytes(E);
  if (C.count(E.On) == 0)
    return cudaErrorInvalidValue;
  Store &S = perProcess<Store>();
  std::scoped_lock Guard(S.Lock);
  for (unsigned I = 0; I < C.count(E.On); ++I) {
    uint64_t Value = 0;
    if (E.On.Where == OperandEntry::Value)
      Value = C.read(E.On);
    else if (!What->IsMemory)
      Value = freshHandle(E.On.Size);
    else if (Size && !(Value = allocate(S, What, Size)))
      return cudaErrorMemoryAllocation;
    C.write(E.On, Value, I);
    if (Value != static_cast<uint64_t>(What->Null))
      S.Objects.emplace(Value, Object{What, currentContext()});
  }
  return cudaSuccess;
}

int release(const Call &C, const ClauseEntry &E) {
  const ResourceEntry &Usual = *E.Resources.front();
  uint64_t Value = C.read(E.On);
  if (Value == static_cast<uint64_t>(Usual.Null) &&
      !Usual.Name.ends_with("stream") && !Usual.Name.ends_with("event"))
    return cudaSuccess;
  Store &S = perProcess<Store>();
  std::scoped_lock Guard(S.Lock);
  for (auto It = S.Objects.find(Value);
       It != S.Objects.end() && It->first == Value; ++It) {
    for (const ResourceEntry *Accepted : E.Resources) {
      if (It->second.What != Accepted)
        continue;
      if (Accepted->IsMemory)
        deallocate(S, Value);
      S.Objects.erase(It);
      return cudaSuccess;
    }
  }
  if (Usual.Name.ends_with("host-registration"))
    return cudaErrorHostMemoryNotRegistered;
  if (!Usual.IsMemory)
    return cudaErrorInvalidResourceHandle;
  // A graph's allocation is freed once for each launch.
  auto Lent = S.Memory.find(Value);
  return Lent != S.Memory.end() && !Lent->second.What ? cudaSuccess
                                                      : cudaErrorInvalidValue;
}

void releaseAllOf(uint64_t Context) {
  Store &S = perProcess<Store>();
  std::scoped_lock Guard(S.Lock);
  std::erase_if(S.Objects, [&](const auto &Entry) {
    const auto &[Value, Each] = Entry;
    bool IsFreed = Each.Context == Context && Each.What->FreedByReset;
    if (IsFreed && Each.What->IsMemory)
      deallocate(S, Value);
    return IsFreed;
  });
}

} // namespace cudaleak::runtime::simulator
