// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// The path of every wrapped call.

#include "runtime/preload/Descriptors.h"
#include "runtime/preload/Injector.h"
#include "runtime/preload/Modules.h"
#include "runtime/preload/Slots.h"
#include "runtime/simulator/Simulator.h"
#include <climits>
#include <utility>

namespace cudaleak::runtime {
namespace {

/// The few functions that need more than their row in the model.
enum class Role : uint8_t {
  Unknown,
  Plain,
  LookUp,
  ExportTable,
  TakeError,
  PeekError,
};

} // namespace

static Role roleOf(const Function &F) {
  static auto *const Roles = new std::atomic<Role>[Functions.size()]();
  std::atomic<Role> &Known = Roles[&F - Functions.data()];
  if (Known != Role::Unknown)
    return Known;
  std::string_view Name = F.Name;
  if (Name == "cuGetProcAddress" || Name.starts_with("cudaGetDriverEntryPoint"))
    return Known = Role::LookUp;
  if (Name == "cuGetExportTable")
    return Known = Role::ExportTable;
  if (Name == "cudaGetLastError")
    return Known = Role::TakeError;
  return Known = Name == "cudaPeekAtLastError" ? Role::PeekError : Role::Plain;
}

static void perform(Call &C, const Function &F) {
  if (isSimulating() && simulate(C, F))
    return;
  if (void *Real = realOf(C))
    return cudaleakInvoke(&C, Real, F.StackWords);
  C.Results[0] = F.Failure;
  if (!isInChecker(C.returnAddress()))
    books().problem("it called '" + std::string(F.Symbol) +
                    "', which no loaded library defines");
}

/// Replaces the address that a call like cuGetProcAddress has handed out. Any
/// version's entry will do, since their handles are in the same places.
static void wrapLookedUp(const Call &C) {
  auto **Address = reinterpret_cast<void **>(C.word(1));
  if (C.status() != 0 || !Address)
    return;
  if (const Function *F = findDriverFunction(
          reinterpret_cast<const char *>(C.word(0)), INT_MAX))
    *Address = wrap(*F, *Address);
}

/// Static cudart is part of the program, and is seen only by its calls to the
/// driver. These are the ones that it makes for itself.
static bool isHousekeeping(const Call &C, const Function &F) {
  if (isExported(C.Slot) || !hasStaticRuntime(C.returnAddress()))
    return false;
  std::string_view Name = F.Name;
  return F.IsSetup || Name == "cuDevicePrimaryCtxRelease" ||
         Name.starts_with("cuLibrary") || Name.starts_with("cuModule") ||
         Name.starts_with("cuKernel");
}

static void observe(Call &C, const Function &F) {
  Observation Seen(C, F);
  if (int Error = isInjecting() ? injectFailure(F, Seen) : 0) {
    C.Results[0] = Error;
    if (F.Api == Family::Runtime)
      LastError = Error;
    return;
  }
  Seen.before();
  perform(C, F);
  Seen.after();
}

void cudaleakDispatch(Call *InFlight) {
  Call &C = *InFlight;
  const Function &F = functionOf(C.Slot);
  bool IsOutermost = Nested::depth() == 0;
  Nested Guard;
  if (!IsOutermost)
    return perform(C, F);

  Role Is = roleOf(F);
  if (Is == Role::ExportTable)
    noteStaticRuntime(C.returnAddress());
  bool IsPlain = F.Clauses.empty() && !isInjecting();
  bool IsOwn =
      (!IsPlain || Is == Role::LookUp) && !isInToolkit(C.returnAddress());
  {
    ToolkitDescriptors Excuse(F);
    if (IsOwn && !isHousekeeping(C, F))
      observe(C, F);
    else
      perform(C, F);
  }

  if (Is == Role::LookUp && IsOwn)
    wrapLookedUp(C);
  else if (Is == Role::TakeError && LastError)
    C.Results[0] = std::exchange(LastError, 0);
  else if (Is == Role::PeekError && LastError)
    C.Results[0] = LastError;

  // From now on, a call with nothing to observe costs one jump.
  if (IsPlain && !isSimulating() && Is != Role::LookUp &&
      Is != Role::ExportTable)
    if (void *Real = realOf(C))
      std::atomic_ref(CudaleakTargets[C.Slot]).store(Real);
}

/// A ledger shows that the library was loaded, even if CUDA is never called.
[[gnu::constructor]] static void openBooks() { books(); }

} // namespace cudaleak::runtime
