// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Reports cleanup, or a leak check, under a condition of the wrong polarity.

#include "checks/support/Check.h"

namespace cudaleak::checks {

namespace {

void addInvertedFlag(Drafts &Out, const Acquisition &R) {
  Draft &D = Out.add(R.SkippedBy.At, R.Name, R.Of);
  D.blames(acquisitionOf(R), Blame::FaultyRelease);
  D.noteAcquisition(*R.Origin);
  D.offerFix(R.SkippedBy.At);
  D.say(D.resource() + " is released only when it is not owned",
        "negate the condition");
}

/// A comparison of amounts of memory that never runs when all is well.
struct IdleAudit {
  const Effect &Comparison;
  /// The test that keeps it away.
  const Decision &Condition;
};

/// Ex) if (HasFailure()) EXPECT_EQ(freeBytes(), FreeBefore);
void checkAudits(const Execution &Run, Drafts &Out) {
  llvm::SmallVector<IdleAudit> Idle;
  for (auto [Time, E] : llvm::enumerate(Run.Book.Effects)) {
    if (E.K != Effect::ComparesAmounts)
      continue;
    auto RunsWhenAllIsWell = [&](Cond When) {
      return static_cast<bool>(
          Run.withoutFailure(Run.notUnwinding(When), Time));
    };
    // With one comparison that does run, the others are there to tell more.
    if (RunsWhenAllIsWell(E.When))
      return;
    if (const Decision *Test = Run.Decisions.guardOf(
            E.When,
            [&](const Decision &D) { return RunsWhenAllIsWell(D.Reached); },
            Time))
      Idle.push_back({E, *Test});
  }
  for (const auto &[E, Test] : Idle) {
    Draft &D = Out.add(Test.At, E.On ? Run.nameOf(E.On) : "");
    D.note(E.At ? E.At->At : Place(), "memory is measured here");
    D.offerFix(Test.At);
    if (Test.Taken.dependsOn(isUnwindingTest))
      D.say("memory is checked for leaks only while an exception unwinds",
            "negate the condition, so that the check runs on a normal exit");
    else
      D.say("memory is checked for leaks only after a failure",
            "negate the condition, so that the check runs after a success");
    // What it is compared with may be a limit, and no earlier amount.
    if (E.On)
      D.onlyIf([Slot = Run.Names.idOf(E.On),
                &Class = recordOf(Run.F)](const Accesses &Index) {
        return Index.any(Slot, Measures, Class);
      });
  }
}

class InvertedGuard : public Check {
  llvm::StringRef name() const override { return "cudaleak-inverted-guard"; }

  void checkFunction(const FunctionFacts &In, Drafts &Out) const override {
    for (const Conflict &C : In.Run.NullReleases) {
      Draft &D = Out.add(C.Condition, In.Run.nameOf(C.On), C.Of);
      D.note(C.At->At, isCalledHere(C.At->At));
      D.offerFix(C.Condition);
      D.say(D.resource() + " is released only when it is null",
            "negate the condition");
    }
    checkAudits(In.Run, Out);
    for (const Leak &L : In.Leaks)
      if (L.IsBehindFlag)
        addInvertedFlag(Out, L.Of);
  }

  // Ex) ~Buffer() { if (!OwnsData) cudaFree(Data); }
  void checkClass(const ClassFacts &In, Drafts &Out) const override {
    // A flag that the destructor wants set may just be one that nobody sets,
    // unless it is set for a handle that is borrowed.
    auto IsInverted = [&](const Guard &By) {
      // Ex) if (IsPinned) {} else cudaFree(Data);, which is right for device
      // memory.
      const bool FreesOthers =
          llvm::any_of(In.Story.Lives, [&](const Life &Other) {
            return llvm::any_of(Other.Run->Book.Effects, [&](const Effect &E) {
              return E.K == Effect::Release && E.On->K == Term::Handle &&
                     E.By.At == By.At;
            });
          });
      return (By.WantsZero && !FreesOthers) ||
             llvm::any_of(In.Story.Lives, [&](const Life &Other) {
               return llvm::is_contained(Other.Run->Book.BorrowedReleases,
                                         By.At);
             });
    };
    for (const Life &Played : In.Story.Lives)
      for (const Acquisition &R : Played.Run->Book.Acquisitions)
        if (R.SkippedBy.At && Played.outlives(R) && IsInverted(R.SkippedBy) &&
            !isCalleesFault(In.Index.calls(), nullptr, R))
          addInvertedFlag(Out, R);
  }
};

} // namespace

CUDALEAK_REGISTER_CHECK(InvertedGuard)

} // namespace cudaleak::checks
