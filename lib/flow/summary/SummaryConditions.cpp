// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Chooses which tests a summary keeps.
///
/// A function may make any number of tests on things that its callers cannot
/// see. The summary keeps just enough of them to show each effect and each way
/// out once, and fixes the outcome of the rest. So every path of a summary is a
/// path of the function, and its size does not grow with the depth of the
/// calls.

#include "flow/summary/Summarizer.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SetVector.h"

namespace cudaleak::flow {

/// A summary with more tests of its inputs keeps only those that decide the
/// fate of a resource.
static constexpr size_t MaxExactTests = 8;
/// How many results that are not constants each get a path.
static constexpr size_t MaxResults = 3;
static constexpr size_t MaxSurvivalTests = 64, MaxUnsaid = 8;
/// While a summary keeps fewer hidden tests, it shows the values of fields too.
static constexpr size_t MaxTestsForFields = 6;

/// Visits the tests of \p Root's nodes that are not yet in \p Seen.
static void forEachNewTest(Cond Root, llvm::SmallPtrSetImpl<const void *> &Seen,
                           llvm::function_ref<void(const Variable &)> Visit) {
  for (llvm::SmallVector<Cond> Work{Root}; !Work.empty();) {
    const Cond C = Work.pop_back_val();
    if (C.isConstant() || !Seen.insert(C.key()).second)
      continue;
    Visit(C.top());
    Work.append({C.low(), C.high()});
  }
}

/// A path that ends the process concerns a caller only if its arguments alone
/// choose it, as with a check helper. Others are made to look like the nearest
/// path that goes on.
void Summarizer::dropAssertions() {
  const Cond Fatal = std::exchange(S->FatalCleanup, Cond());
  Projection Project(Exits | ~Exits.exists([](const Variable &V) {
    return V.Subject->K != Term::Param &&
           (V.Subject->IsInternal || V.Subject->Of != Sort::Status);
  }));
  forEachCond([&](Cond &C) { C = Project(C); });
  forEachValue([&](Value &V) {
    Value Projected;
    for (auto [When, T] : V)
      Projected.add(Project(When), T);
    V = Projected;
  });
  Exits = Project(Exits);
  Errors = Project(Run.exits().error());
  Throws = Project(Run.Throws);
  Succeeds = Project(Run.Returns - Run.exits().error() - Run.failed())
                 .assumingNo(AnyFailure);
  // Callers need only know that there is such a path, unless a global decides.
  S->FatalCleanup = Fatal.exists([](const Variable &V) {
    return !V.Subject->anyPart([](const Term &T) {
      return T.global() != nullptr;
    }) || V.Subject->Of != Sort::Bool;
  });
}

/// Chooses the inputs whose tests the summary does without.
void Summarizer::chooseForgotten() {
  llvm::SmallPtrSet<const void *, 32> Seen;
  llvm::SmallPtrSet<const Term *, 16> Inputs;
  llvm::SmallPtrSet<const Variable *, 16> Counted;
  auto Gather = [&](Cond Root) {
    forEachNewTest(Root.assumingNo(Unlikely), Seen, [&](const Variable &V) {
      if (!V.Subject->IsInternal && Counted.insert(&V).second)
        Inputs.insert(V.Subject);
    });
  };
  forEachCond(Gather);
  forEachValue([&](const Value &V) {
    for (const Alternative &A : V)
      Gather(A.When);
  });
  if (Counted.size() <= MaxExactTests && !IsBrief)
    return;

  auto Keep = [&](Cond C) {
    if (IsBrief)
      return;
    onSuccess(C).forEachTest([&](const Variable &V) {
      if (!V.Subject->anyPart(
              [](const Term &T) { return T.global() != nullptr; }))
        Inputs.erase(V.Subject);
    });
  };
  for (const Effect &E : S->Effects)
    if (E.isCleanup() && E.Of)
      Keep(E.When);
  for (const Summary::Handover &R : S->Handovers)
    if (!R.IsLazy)
      Keep(R.Live);
  // A status is what a check helper is given, and a flag or mode what a
  // logger is.
  Inputs.remove_if([](const Term *T) {
    return T->K == Term::Param || T->Of == Sort::Status;
  });
  Forgotten.insert_range(Inputs);
  forgetInputs();
}

/// Makes callers give up on all that the forgotten inputs decide.
void Summarizer::forgetInputs() {

  auto IsForgotten = [&](const Variable &V) {
    return Forgotten.contains(V.Subject);
  };
  for (Effect &E : S->Effects) {
    if (E.isEscape() || (E.K == Effect::Release && !E.Of) ||
        (E.isCleanup() && onSuccess(E.When).dependsOn(IsForgotten))) {
      if (E.isCleanup() && E.When.dependsOn(IsForgotten))
        E.defer(Reason::ForgottenCondition);
      E.When = E.When.exists(IsForgotten);
      if (IsBrief)
        E.When = E.When.exists([&](const Variable &V) { return isHidden(V); });
    }
  }
  llvm::erase_if(S->Effects, [&](const Effect &E) {
    return E.K == Effect::Use && onSuccess(E.When).dependsOn(IsForgotten);
  });
  for (Summary::Handover &R : S->Handovers) {
    R.Acquired.forEachTest([&](const Variable &V) {
      if (IsForgotten(V) && V.Subject->K == Term::Initial &&
          R.Unsaid.size() < MaxUnsaid &&
          !llvm::is_contained(R.Unsaid, V.Subject))
        R.Unsaid.push_back(V.Subject);
    });
    if (!onSuccess(R.Live).dependsOn(IsForgotten))
      continue;
    // An allocator's caller owes a release, whichever way the allocator went.
    if (R.Handle && !R.Anchor && !R.IsLazy && !R.Named.IsGlobal) {
      R.IsVague = true;
    } else {
      R.GivenUp = Cond::always();
      R.Because = {Reason::ForgottenCondition, R.Origin};
    }
  }

  auto Widen = [&](Value &V, Sort Of) {
    if (llvm::none_of(
            V, [](const Alternative &A) { return A.Is->isReference(); }) &&
        llvm::any_of(V, [&](const Alternative &A) {
          return onSuccess(A.When).dependsOn(IsForgotten);
        })) {
      for (auto [When, T] : V)
        if (T->isInput() && T->Of != Sort::Signed && T->Of != Sort::Bool)
          addEscape(T, Reason::ForgottenCondition);
      V = Run.Alg.symbol(&V == &S->Result ? Term::Opaque : Term::Widened, Of);
    }
  };
  for (Summary::Store &Store : S->Stores) {
    // Callers cannot tell whether a handle of theirs is replaced.
    if (Store.Of == Sort::Pointer && Store.Address->root()->K == Term::Param &&
        llvm::any_of(Store.New, [&](const Alternative &A) {
          return !A.Is->isZero() && onSuccess(A.When).dependsOn(IsForgotten);
        }))
      addEscape(Run.Alg.initial(Store.Address, Store.Of),
                Reason::ForgottenCondition, EscapeMode::Replace);
    Widen(Store.New, Store.Of);
  }
  Widen(S->Result, Run.F.Result);
  llvm::erase_if(S->Stores, [&](const Summary::Store &Store) {
    const bool IsDropped = Run.Names.globalOf(Store.Address) &&
                           (S->Handovers.empty() || !holdsReference(Store.New));
    if (IsDropped)
      letGo(Store);
    return IsDropped;
  });
}

void Summarizer::chooseTests() {
  llvm::SetVector<const Variable *> Internal;
  llvm::SmallPtrSet<const void *, 32> Seen;
  auto Gather = [&](Cond Root) {
    forEachNewTest(Root, Seen, [&](const Variable &V) {
      if (isHidden(V))
        Internal.insert(&V);
    });
  };
  Cond Survives = S->Returns.assumingNo(AnyFailure);
  Gather(Survives);
  const auto Deciding =
      llvm::to_vector(Internal.getArrayRef().take_front(MaxSurvivalTests));
  forEachCond(Gather);
  forEachValue([&](const Value &V) {
    for (const Alternative &A : V)
      Gather(A.When);
  });
  if (Internal.empty())
    return;

  // By default a test comes out so that the function returns, and succeeds.
  for (const Variable *V : Deciding) {
    Choices One;
    One.set(*V, V->Expected);
    const Cond Expected = One.fix(Survives);
    One.set(*V, !V->Expected);
    const Cond Other = One.fix(Survives);
    if (Expected != Other && Expected.implies(Other))
      Fixed.set(*V, !V->Expected);
    Survives = Fixed.outcome(*V) == V->Expected ? Expected : Other;
  }
  if (Succeeds)
    for (const Variable *V : Fixed.departures(Succeeds))
      if (isHidden(*V))
        Fixed.set(*V, !Fixed.outcome(*V));

  llvm::SmallPtrSet<const Variable *, 16> Kept;
  auto Show = [&](Cond C) {
    if (C)
      Kept.insert_range(Fixed.departures(C));
  };
  auto ShowFailing = [&](Cond C) {
    Show(C - C.assumingNo(CallFails));
    Show(C.assumingNo(FailureKind(SetupFails | Unlikely)) -
         C.assumingNo(AnyFailure));
  };
  Show(S->Returns);
  Show(S->FatalCleanup);
  for (const Effect &E : S->Effects)
    if (E.Of || E.isWork() || E.failsTest() ||
        llvm::is_contained({Effect::Loses, Effect::Reset, Effect::Skip,
                            Effect::ComparesAmounts, Effect::NeedsContext,
                            Effect::Wait},
                           E.K))
      Show(E.When);
  for (const Throw &T : S->Throws) {
    Show(T.When);
    ShowFailing(T.When);
  }
  for (const Summary::Handover &R : S->Handovers) {
    Show(R.Live);
    Show(R.Released);
    Show(R.Live & Throws);
    Show(R.Live & Errors);
  }
  // Ex) int Descriptor = -1; receive(Socket, &Descriptor); if (Descriptor < 0)
  // return;
  for (const Memory::Fill &F : S->Fills)
    if (F.Address->object()->K == Term::Param && F.Address->K != Term::Field)
      Show(F.When & Succeeds);
  for (const Summary::Store &Store : S->Stores)
    if (Store.Address->K == Term::Param && !Store.New.empty())
      Show(std::prev(Store.New.end())->When & Succeeds);
  llvm::SmallPtrSet<const Term *, 16> Exported, Open;
  size_t NumResults = 0;
  forEachValue([&](const Value &V) {
    const bool HasHandle = llvm::any_of(
        V, [&](const Alternative &A) { return HandleNumbers.contains(A.Is); });
    for (auto [Guard, T] : V) {
      const bool IsShown = &V == &S->Result &&
                           (T->K == Term::Const || ++NumResults <= MaxResults);
      if (HasHandle || IsShown)
        Show(Guard & Exits);
      if (IsShown) {
        ShowFailing(Guard & Exits);
        Open.insert(T);
      }
      Exported.insert(T);
    }
  });

  // Otherwise a list may seem to be always empty.
  // Ex) while (fgets(Line, Size, File)) append(Sections, Line);
  for (const Summary::Store &Store : S->Stores)
    for (auto [Guard, T] : Store.New)
      if (!IsBrief && Kept.size() < MaxTestsForFields &&
          Store.Address->K == Term::Field &&
          Store.Address->root()->K != Term::Global &&
          (T->K == Term::Const || T->K == Term::Heap))
        Show(Guard.assumingNo(AnyFailure) & Succeeds);
  // A caller may test a value again, and must then get the same answer.
  for (const Variable *V : Kept)
    Open.insert(V->Subject);
  auto Stays = [&](const Variable *V) {
    return Kept.contains(V) ||
           (Exported.contains(V->Subject) && Open.contains(V->Subject) &&
            V->Subject->K != Term::Handle);
  };
  for (const Variable *V : Internal) {
    const Term *T = V->Subject;
    if (Stays(V) || !Exported.contains(T) || !T->IsInternal ||
        T->K == Term::Handle)
      continue;
    auto &[Min, Max] = Narrowed.try_emplace(T, T->Min, T->Max).first->second;
    if (Fixed.takes(Run.Alg.less(T, V->Bound)))
      Max = std::min(Max, V->Bound - 1);
    else
      Min = std::max(Min, V->Bound);
  }
  for (const Variable *V : Internal) {
    if (Stays(V))
      Fixed.unset(*V);
    else
      Fixed.set(*V, Fixed.outcome(*V));
  }
}

} // namespace cudaleak::flow
