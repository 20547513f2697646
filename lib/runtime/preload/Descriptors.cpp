// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Lists descriptors through /proc.

#include "runtime/preload/Descriptors.h"
#include "runtime/preload/Process.h"
#include <climits>
#include <dirent.h>
#include <mutex>
#include <unistd.h>
#include <vector>

namespace cudaleak::runtime {
namespace {

struct SetAside {
  std::mutex Lock;
  Descriptors Owned;
  std::vector<bool> WasCalled = std::vector<bool>(Functions.size());
};

} // namespace

static constinit std::atomic<bool> IsWatching;

static Descriptors openDescriptors() {
  Descriptors Open;
  DIR *Folder = opendir("/proc/self/fd");
  if (!Folder)
    return Open;
  while (const dirent *Entry = readdir(Folder)) {
    char Target[PATH_MAX];
    ssize_t Size = readlinkat(dirfd(Folder), Entry->d_name, Target, PATH_MAX);
    int Number = std::strtol(Entry->d_name, nullptr, 10);
    // Test runners redirect the standard three as they please.
    if (Size <= 0 || Number <= STDERR_FILENO || Number == dirfd(Folder))
      continue;
    // Removing a file changes the link, but not the descriptor.
    std::string_view Name(Target, Size), Removed = " (deleted)";
    if (Name.ends_with(Removed))
      Name.remove_suffix(Removed.size());
    Open.insert({Number, std::string(Name)});
  }
  closedir(Folder);
  return Open;
}

Descriptors programDescriptors() {
  IsWatching = true;
  Descriptors Open = openDescriptors();
  SetAside &Toolkit = perProcess<SetAside>();
  std::scoped_lock Guard(Toolkit.Lock);
  std::erase_if(Toolkit.Owned,
                [&](const Descriptor &D) { return Open.erase(D) == 0; });
  return Open;
}

/// Listing is too slow for every call. A library opens its files in the first
/// call of some function, or when a context or a communicator comes to be.
static bool mayStartSomething(const Function &Callee) {
  std::string_view Name = Callee.Name;
  if (Name.ends_with("ToShareableHandle") ||
      Name == "cuMemGetHandleForAddressRange")
    return false;
  SetAside &Toolkit = perProcess<SetAside>();
  std::scoped_lock Guard(Toolkit.Lock);
  size_t Index = &Callee - Functions.data();
  bool IsFirst = !Toolkit.WasCalled[Index];
  Toolkit.WasCalled[Index] = true;
  // After a reset, the context is made again by whichever call comes next.
  if (Name.ends_with("Reset"))
    Toolkit.WasCalled.assign(Functions.size(), false);
  return IsFirst || Name.starts_with("ncclComm") || Name == "cuCtxCreate" ||
         Name == "cuDevicePrimaryCtxRetain" || Name == "cudaSetDevice";
}

ToolkitDescriptors::ToolkitDescriptors(const Function &Callee) {
  if (IsWatching.load(std::memory_order_relaxed) && mayStartSomething(Callee))
    Before = openDescriptors();
}

ToolkitDescriptors::~ToolkitDescriptors() {
  if (!Before)
    return;
  Descriptors After = openDescriptors();
  SetAside &Toolkit = perProcess<SetAside>();
  std::scoped_lock Guard(Toolkit.Lock);
  for (const Descriptor &D : After)
    if (!Before->contains(D))
      Toolkit.Owned.insert(D);
}

} // namespace cudaleak::runtime
