// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Questions to the dynamic linker.

#include "runtime/preload/Modules.h"
#include "runtime/preload/Api.h"
#include <algorithm>
#include <atomic>
#include <dlfcn.h>
#include <string>
#include <vector>

namespace cudaleak::runtime {

const link_map *moduleOf(const void *Address) {
  dl_find_object Found;
  return _dl_find_object(const_cast<void *>(Address), &Found) == 0
             ? Found.dlfo_link_map
             : nullptr;
}

bool isInChecker(const void *Address) {
  return moduleOf(Address) == moduleOf(CudaleakStubs);
}

bool isInToolkit(const void *Address) {
  const link_map *Module = moduleOf(Address);
  std::string_view Name = Module ? Module->l_name : "";
  Name.remove_prefix(Name.rfind('/') + 1);
  return std::ranges::any_of(LibraryPrefixes, [&](std::string_view Prefix) {
    return Name.starts_with(Prefix);
  });
}

namespace {
struct StaticRuntime {
  const link_map *Module;
  StaticRuntime *Next;
};
} // namespace

static constinit std::atomic<StaticRuntime *> StaticRuntimes;

bool hasStaticRuntime(const void *Address) {
  for (StaticRuntime *It = StaticRuntimes; It; It = It->Next)
    if (It->Module == moduleOf(Address))
      return true;
  return false;
}

void noteStaticRuntime(const void *Address) {
  if (hasStaticRuntime(Address))
    return;
  auto *Added = new StaticRuntime{moduleOf(Address), StaticRuntimes};
  while (!StaticRuntimes.compare_exchange_weak(Added->Next, Added))
    ;
}

Dlsym *realDlsym() {
  static constinit std::atomic<void *> Real;
  if (!Real)
    Real = dlvsym(RTLD_NEXT, "dlsym", "GLIBC_2.34");
  return reinterpret_cast<Dlsym *>(Real.load());
}

void *findReal(const char *Symbol, const void *Caller) {
  if (void *Global = realDlsym()(RTLD_NEXT, Symbol))
    return Global;

  // A plugin, such as a Python extension, brings libraries that are not global.
  std::vector<std::string> Files;
  if (const link_map *Module = moduleOf(Caller))
    Files.emplace_back(Module->l_name);
  dl_iterate_phdr(
      [](dl_phdr_info *Module, size_t, void *Into) {
        static_cast<decltype(Files) *>(Into)->emplace_back(Module->dlpi_name);
        return 0;
      },
      &Files);
  for (const std::string &File : Files) {
    void *Handle = dlopen(File.c_str(), RTLD_LAZY | RTLD_NOLOAD);
    if (!Handle)
      continue;
    // The handle stays open, because the result is kept.
    if (void *Found = realDlsym()(Handle, Symbol); Found && !isInChecker(Found))
      return Found;
    dlclose(Handle);
  }
  return nullptr;
}

} // namespace cudaleak::runtime
