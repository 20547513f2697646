// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Runs the steps, and settles releases and throws.

#include "flow/summary/Normalise.h"
#include "flow/exec/Lifecycle.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Support/TimeProfiler.h"

namespace cudaleak::flow {

/// Takes a release that only a null handle reaches as meant, so that the leaks
/// which follow from it are one fault. Ex) if (!Buffer) cudaFree(Buffer);
static void settleNullRelease(Execution &Run, const Conflict &C) {
  const Cond NotNull =
      ~(Run.Alg.equals(C.Tested, 0) |
        Run.Alg.equals(C.Tested, C.Tested == C.On ? C.Of->Resource.Null : 0));
  const bool IsReleasedElsewhere =
      llvm::any_of(Run.Book.Effects, [&](const Effect &E) {
        return E.isCleanup() && E.On == C.On && E.When.meets(NotNull);
      });
  if (IsReleasedElsewhere ||
      (C.On->K == Term::Handle &&
       !Run.exits().atEnd((Run.Book.of(C.On).owed() & C.When) -
                          Run.Held.lookup(C.On))))
    return;
  Run.NullReleases.push_back(C);
  Lifecycle(Run).perform({.K = Effect::Release,
                          .Timing = ReleaseMode::Eventually,
                          .Why = Reason::FaultyRelease,
                          .When = C.When & NotNull,
                          .Of = C.Of,
                          .At = C.At},
                         C.On, C.When);
}

bool isCleanupWork(const Effect &E) {
  return (E.isCleanup() && E.Of) || E.K == Effect::Switch ||
         E.K == Effect::Wait || E.K == Effect::Reset;
}

/// Ex) ~Batch() noexcept(false) { if (!std::uncaught_exceptions()) flush(); }
static bool isMeantForCallers(const Execution &Run, Cond Leaves) {
  return !Run.F.is(Function::NoExcept) && Leaves.dependsOn(isUnwindingTest) &&
         Run.notUnwinding(Leaves);
}

/// Pins each throw on the innermost destructor or deleter that it leaves.
static void settleThrows(Execution &Run) {
  if (!Run.F.is(Function::Destructor | Function::Deleter) ||
      llvm::none_of(Run.Book.Effects, isCleanupWork))
    return;
  for (Throw &T : Run.Uncaught)
    if (const Cond Leaves = T.When & Run.Throws;
        Leaves && !T.IsAssumed && !T.Interrupts && T.At->At &&
        !isMeantForCallers(Run, Leaves))
      T.Interrupts = &Run.F;
}

/// Ex) cudaFree(Layer->Output); cudaMalloc(&Layer->Output, NewSize);
static void markRenewals(Execution &Run) {
  for (Effect &E : Run.Book.Effects)
    if (E.K == Effect::Release && E.isCleanup() && E.On->K == Term::Initial &&
        Run.withoutFailure(E.When))
      for (auto [Guard, Now] : Run.Mem.read(E.On->A, E.On->Of))
        E.IsRenewal |= Now->K == Term::Handle && Guard.meets(E.When);
}

/// Whether \p T is read from a place that is found only at run time.
static bool isLookedUp(const Term *T) {
  return T->K == Term::Initial &&
         (T->root()->IsOpaque || T->anyPart([](const Term &Part) {
           return Part.K == Term::Index && Part.B->anyPart([](const Term &In) {
             return In.K == Term::Param || In.IsOpaque;
           });
         }));
}

/// Takes a function that releases an entry of some table to release the handle
/// that it is given. Ex) void unmap(void *Address) {
/// cuIpcCloseMemHandle(findRegion(Address)->Base); }
static void settleLookUps(Execution &Run) {
  if (Run.F.HandleParams == 0 || !Run.Book.Acquisitions.empty())
    return;
  const auto Found = llvm::find_if(Run.Book.Effects, [](const Effect &E) {
    return E.K == Effect::Release && E.isCleanup() && E.Of && isLookedUp(E.On);
  });
  if (Found == Run.Book.Effects.end())
    return;
  Effect Assumed{.K = Effect::Release,
                 .Timing = ReleaseMode::Eventually,
                 .Why = Reason::LookedUp,
                 .When = Cond::always(),
                 .Of = Found->Of,
                 .At = Found->At};
  for (const size_t Number : llvm::seq(Run.F.Params.size())) {
    if (Number >= 32 || !(Run.F.HandleParams >> Number & 1))
      continue;
    Assumed.On = Run.Alg.leaf(Term::Param, static_cast<int64_t>(Number));
    if (llvm::none_of(Run.Book.Effects, [&](const Effect &E) {
          return E.K == Effect::Release && E.On == Assumed.On;
        }))
      Run.Book.record(Assumed);
  }
}

std::unique_ptr<const Execution> normalise(std::unique_ptr<Execution> Run) {
  if (!Run)
    return nullptr;
  const llvm::TimeTraceScope Timed("Normalise", Run->F.Name);
  // Settling one may add conflicts.
  for (const Conflict &C : std::vector(Run->Book.Conflicts))
    if (C.Finds == Conflict::State::Null)
      settleNullRelease(*Run, C);
  settleAttachments(*Run);
  for (Acquisition &R : Run->Book.Acquisitions) {
    if (R.Handle)
      settleHandle(*Run, R);
    else
      settleScope(*Run, R);
  }
  for (const Family *Of : llvm::make_second_range(Run->Book.Switches))
    settleSwitch(*Run, *Of);
  settleLookUps(*Run);
  settleThrows(*Run);
  markRenewals(*Run);
  Run->Alg.seal();
  return Run->overflowed() ? nullptr : std::move(Run);
}

} // namespace cudaleak::flow
