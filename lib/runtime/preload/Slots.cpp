// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Binds wrappers to real functions, and answers `dlsym`.

#include "runtime/preload/Slots.h"
#include "runtime/preload/Books.h"
#include "runtime/preload/Modules.h"
#include "runtime/simulator/Simulator.h"
#include <dlfcn.h>
#include <map>

namespace cudaleak::runtime {
namespace {

/// A child of a fork keeps using the wrappers that its parent was given.
struct Binding {
  const Function *Callee;
  void *Real;
};

struct SpareIndex {
  std::mutex Lock;
  std::map<std::pair<const Function *, void *>, unsigned> Slots;
};

} // namespace

static constinit Binding Spares[SpareSlots]{};
static constinit std::atomic<unsigned> SparesUsed;

static void *stubOf(uint64_t Slot) { return CudaleakStubs + Slot * StubSize; }

bool isExported(uint64_t Slot) { return Slot < Functions.size(); }

const Function &functionOf(uint64_t Slot) {
  return isExported(Slot) ? Functions[Slot]
                          : *Spares[Slot - Functions.size()].Callee;
}

void *realOf(const Call &C) {
  if (!isExported(C.Slot))
    return Spares[C.Slot - Functions.size()].Real;
  static auto *const Reals = new std::atomic<void *>[Functions.size()]();
  std::atomic<void *> &Real = Reals[C.Slot];
  if (!Real)
    Real = findReal(Functions[C.Slot].Symbol, C.returnAddress());
  return Real;
}

void *exportedStub(const Function &F) { return stubOf(&F - Functions.data()); }

void *wrap(const Function &F, void *Real) {
  if (!Real ||
      (Real >= stubOf(0) && Real < stubOf(Functions.size() + SpareSlots)))
    return Real;
  SpareIndex &Index = perProcess<SpareIndex>();
  std::scoped_lock Guard(Index.Lock);
  auto It = Index.Slots.find({&F, Real});
  if (It == Index.Slots.end()) {
    if (SparesUsed == SpareSlots) {
      books().problem("it looked up more than " + std::to_string(SpareSlots) +
                      " distinct CUDA functions");
      return Real;
    }
    It = Index.Slots.emplace(std::pair(&F, Real), SparesUsed++).first;
    Spares[It->second] = {&F, Real};
  }
  return stubOf(Functions.size() + It->second);
}

const Function *findDriverFunction(std::string_view Name, int Version) {
  const Function *Best = findFunction(Name);
  if (!Best || Best->Api != Family::Driver)
    return nullptr;
  for (char Suffix = '2';; ++Suffix) {
    const Function *Next = findFunction(std::string(Name) + "_v" + Suffix);
    if (!Next || Next->Since > Version)
      return Best;
    Best = Next;
  }
}

static void *dlsymOfWrapped(void *Handle, const char *Symbol) {
  const Function &F = *findFunction(Symbol);
  // Programs probe the global scope to learn whether a library is loaded, so
  // an exported wrapper with nothing behind it must not be found.
  if (Handle == RTLD_DEFAULT && !(isSimulating() && F.Api == Family::Driver))
    Handle = RTLD_NEXT;
  void *Real = realDlsym()(Handle, Symbol);
  return isInToolkit(__builtin_return_address(0)) ? Real : wrap(F, Real);
}

/// Gives the function that is to answer a call of `dlsym`.
extern "C" Dlsym *cudaleakChooseDlsym(void *Handle, const char *Symbol) {
  // Sanitizers come here before their string functions work.
  return Handle != RTLD_NEXT && findFunction(Symbol) ? dlsymOfWrapped
                                                     : realDlsym();
}

} // namespace cudaleak::runtime
