// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Reports a handle that is given to the wrong release function.

#include "checks/support/Check.h"

namespace cudaleak::checks {

namespace {

void sayWrongRelease(Draft &D, const Trace &Call) {
  D.say(D.resource() + " is released with " +
            calleeOf(Call, "the wrong function") + ", but needs " + D.remedy(),
        "release it with " + D.remedy());
}

/// Offers the matching release, if the user's own code names the wrong one.
void offerRename(Draft &D, const Trace &Call, const Family &Of) {
  if (const Trace &Written = Call.firstExplicit();
      !Written.Inner && Of.canReplace(Written.At.patch()))
    D.offerFix(Written.At, Of.Resource.Release);
}

/// Whether the same call also gets a handle of another kind, which it may fit.
bool getsOthers(const Execution &Run, const Conflict &C) {
  return llvm::any_of(Run.Book.Effects, [&](const Effect &E) {
    return E.K == Effect::Release && reportedAt(*E.At) == reportedAt(*C.At) &&
           (E.On->K != Term::Handle ||
            Run.Book.of(E.On).Of != Run.Book.of(C.On).Of);
  });
}

/// If other paths release it rightly, the test that tells them from these may
/// be beyond the analysis. Ex) if (isPinned(P)) cudaFreeHost(P); else
/// cudaFree(P);
bool mayBeRuledOut(const Execution &Run, const Conflict &C) {
  if (C.On->K != Term::Handle && !C.Earlier)
    return C.When.dependsOn(isOpaqueTest) && Run.Book.Freed.contains(C.On);
  const Acquisition &R = C.Earlier
                             ? *llvm::find_if(Run.Book.Acquisitions,
                                              [&](const Acquisition &Each) {
                                                return Each.Origin == C.Earlier;
                                              })
                             : Run.Book.of(C.On);
  const Cond Right = R.Released | (R.givenUp() & R.Live);
  return (Run.withoutFailure(R.Released) && Run.withoutFailure(C.When)) ||
         (!Run.withoutFailure(C.When) &&
          C.When.implies(Right.exists([](const Variable &V) {
            return V.Otherwise == NoFailure &&
                   (V.Subject->IsInternal || V.Subject->K == Term::Initial);
          })));
}

void checkConflict(const Execution &Run, const Conflict &C, Drafts &Out) {
  if (mayBeRuledOut(Run, C))
    return;
  Draft &D = addConflict(Out, Run, C, reportedAt(*C.At)).first;
  if (C.Earlier) {
    const llvm::StringRef Name = Run.nameOf(C.On);
    return D.say("registered host memory" +
                     (Name.empty() ? "" : " " + quoted(Name)) +
                     " is released with " + calleeOf(*C.At),
                 "undo the registration, and leave the memory to its owner");
  }
  if (C.On->K != Term::Handle) {
    const llvm::StringRef Name = Run.nameOf(C.On);
    return D.say("host memory" + (Name.empty() ? "" : " " + quoted(Name)) +
                     " is released with " + calleeOf(*C.At) +
                     ", but comes from the host's allocator",
                 "release it with 'free' or 'delete', to match its allocation");
  }
  const Acquisition &R = Run.Book.of(C.On);
  D.blames(acquisitionOf(R), Blame::FaultyRelease);
  if (C.Does == Conflict::Action::Attach)
    return D.say(
        D.resource() +
            " is given to a smart pointer whose deleter does not call " +
            D.remedy(),
        "give the smart pointer a deleter that calls " + D.remedy());
  sayWrongRelease(D, *C.At);
  if (!getsOthers(Run, C))
    offerRename(D, *C.At, *R.Of);
}

class MismatchedRelease : public Check {
  llvm::StringRef name() const override {
    return "cudaleak-mismatched-release";
  }

  void checkFunction(const FunctionFacts &In, Drafts &Out) const override {
    for (const auto Does :
         {Conflict::Action::Release, Conflict::Action::Attach})
      for (const Conflict &C : conflictsAmong(In.Run.Book.Conflicts, Does,
                                              Conflict::State::OtherKind))
        checkConflict(In.Run, C, Out);
  }

  void checkSlots(const SlotFacts &In, Drafts &Out) const override {
    for (auto [H, Verdict] : llvm::zip_equal(In.Own.Holdings, In.Custodies)) {
      if (Verdict.What != Custody::Kind::Misfit)
        continue;
      const Trace &Call = *Verdict.Deed->At;
      Draft &D = Out.addIn(recordOf(*Verdict.In->field()).Name,
                           reportedAt(Call), Verdict.In->field()->Name, H.Of);
      D.blames(reportedAt(*H.Origin), Blame::FaultyRelease);
      D.noteAcquisition(*H.Origin);
      D.restsOn(*Verdict.In->field());
      sayWrongRelease(D, Call);
      offerRename(D, Call, *H.Of);
    }
  }

  void checkClass(const ClassFacts &In, Drafts &Out) const override {
    // After a method, the state that the destructor tests is not all known, so
    // only a handle that the method itself acquired counts.
    for (const Life &Played : In.Story.Lives)
      for (const Conflict &C :
           conflictsAmong(Played.Conflicts, Conflict::Action::Release,
                          Conflict::State::OtherKind))
        if (C.On->K == Term::Handle)
          checkConflict(*Played.Run, C, Out);
  }
};

} // namespace

CUDALEAK_REGISTER_CHECK(MismatchedRelease)

} // namespace cudaleak::checks
