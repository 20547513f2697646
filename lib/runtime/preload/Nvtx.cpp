// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// NVTX is all in its headers, so there is nothing to interpose. This library
/// attaches as a tool instead, through NVTX_INJECTION64_PATH.

#include "runtime/preload/Slots.h"
#include <atomic>

#define NVTX_NO_IMPL
#include <nvtx3/nvToolsExt.h>

namespace cudaleak::runtime {
namespace {

struct Hook {
  NvtxCallbackModule Module;
  unsigned Id;
  const char *Symbol;
};

#define HOOK(Module, Name)                                                     \
  {NVTX_CB_MODULE_##Module, NVTX_CBID_##Module##_##Name, "nvtx" #Name}
constexpr Hook Hooks[] = {
    HOOK(CORE, RangePushA),          HOOK(CORE, RangePushW),
    HOOK(CORE, RangePushEx),         HOOK(CORE, RangePop),
    HOOK(CORE, RangeStartA),         HOOK(CORE, RangeStartW),
    HOOK(CORE, RangeStartEx),        HOOK(CORE, RangeEnd),
    HOOK(CORE2, DomainRangePushEx),  HOOK(CORE2, DomainRangePop),
    HOOK(CORE2, DomainRangeStartEx), HOOK(CORE2, DomainRangeEnd),
};
#undef HOOK

} // namespace

static nvtxRangeId_t startRange() {
  static constinit std::atomic<nvtxRangeId_t> Count;
  return ++Count;
}

static int pushOrPop() { return NVTX_NO_PUSH_POP_TRACKING; }

// NOLINTBEGIN(readability-identifier-naming): NVTX looks for this name.
extern "C" [[gnu::visibility("default")]] int
InitializeInjectionNvtx2(NvtxGetExportTableFunc_t GetTable) {
  const auto *Callbacks = static_cast<const NvtxExportTableCallbacks *>(
      GetTable(NVTX_ETID_CALLBACKS));
  for (const Hook &H : Hooks) {
    NvtxFunctionTable Table = nullptr;
    unsigned Size = 0;
    const Function *F = findFunction(H.Symbol);
    if (!F || !Callbacks->GetModuleFunctionTable(H.Module, &Table, &Size) ||
        H.Id >= Size)
      continue;
    void *Body = F->Clauses.front().Does == ClauseEntry::Acquire
                     ? reinterpret_cast<void *>(startRange)
                     : reinterpret_cast<void *>(pushOrPop);
    *Table[H.Id] = reinterpret_cast<NvtxFunctionPointer>(wrap(*F, Body));
  }
  return 1;
}
// NOLINTEND(readability-identifier-naming)

} // namespace cudaleak::runtime
