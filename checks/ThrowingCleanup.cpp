// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Reports a throw that can leave the destructor or deleter of an owner.

#include "checks/support/Check.h"
#include "flow/summary/Normalise.h"

namespace cudaleak::checks {

namespace {

/// Whether all the cleanup is one switch that may just select a device to work
/// on. Ex) ~Solver() { CHECK(cudaSetDevice(Device)); flush(); }
bool onlySelects(const Execution &Run, const Effect &Cleanup) {
  return Cleanup.K == Effect::Switch &&
         llvm::count_if(Run.Book.Effects, isCleanupWork) == 1 &&
         (Cleanup.On->K == Term::Const ||
          Run.Book.workAfter(&Cleanup - Run.Book.Effects.data()));
}

/// The call that throws. A scope guard runs what its user wrote, so it is the
/// one in there. Ex) ScopeExit Guard([&] { CHECK(cudaFree(P)); });
Place throwingCall(const Trace &Call) {
  return Call.Inner && !Call.IsImplicit && Call.At.callee().empty()
             ? Call.Inner->At
             : Call.At;
}

class ThrowingCleanup : public Check {
  llvm::StringRef name() const override { return "cudaleak-throwing-cleanup"; }

  void checkFunction(const FunctionFacts &In, Drafts &Out) const override {
    const Execution &Run = In.Run;
    for (const Throw &T : Run.Uncaught) {
      if (T.Interrupts != &Run.F || !T.When.meets(Run.Throws))
        continue;
      const Cond Leaves = T.When & Run.Throws;
      const Effect &Cleanup = *llvm::find_if(Run.Book.Effects, isCleanupWork);
      Draft &D = Out.add(throwingCall(*T.At), "", Cleanup.Of);
      requireSettableFlags(D, Run, Leaves);
      // It is cleanup after all if the value is one that was saved.
      if (onlySelects(Run, Cleanup))
        D.onlyIf([Slot = Run.Names.idOf(Cleanup.On),
                  &Class = recordOf(Run.F)](const Accesses &Index) {
          return Index.mayBeSaved(Slot, Class);
        });
      const Trigger Why = noteFailure(D, Run, Choices::pathIn(Leaves), Leaves);
      if (!D.hasNotes())
        D.note(Cleanup.At->At, isCalledHere(Cleanup.At->At));
      D.say("an exception can leave " +
                (llvm::StringRef(Run.F.Name).contains('~') ? quoted(Run.F.Name)
                                                           : "this deleter") +
                (Why.What == Trigger::Kind::CallFails ? Why.phrase() : ""),
            "log the error or catch the exception, as one that leaves a "
            "destructor usually ends the process");
    }
  }
};

} // namespace

CUDALEAK_REGISTER_CHECK(ThrowingCleanup)

} // namespace cudaleak::checks
