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
static constexpr size_t MaxSurvivalTests = 64;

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
  Projection Project(Exits | ~Exits.forSome([](const Variable &V) {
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
  Errors = Project(Run.errorExits());
  Throws = Project(Run.Throws);
  Succeeds =
      Project(Run.Returns - Run.errorExits() - Run.Failed).barring(AnySurprise);
  // Callers need only know that there is such a path, unless a global decides.
  S->FatalCleanup = Fatal.forSome([](const Variable &V) {
    return !V.Subject->anyPart([](const Term &T) {
      return T.global() != nullptr;
    }) || V.Subject->Of != Sort::Bool;
  });
}

void Summarizer::forgetInputs() {
  llvm::SmallPtrSet<const void *, 32> Seen;
  llvm::SmallPtrSet<const Term *, 16> Inputs;
  llvm::SmallPtrSet<const Variable *, 16> Counted;
  auto Gather = [&](Cond Root) {
    forEachNewTest(Root.barring(Unlikely), Seen, [&](const Variable &V) {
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

  // What matters is what tells one successful path from another.
  auto Simplify = [&](Cond C) {
    return Succeeds ? C.barring(AnySurprise).given(Succeeds) : C;
  };
  auto Keep = [&](Cond C) {
    if (IsBrief)
      return;
    Simplify(C).forEachTest([&](const Variable &V) {
      if (!V.Subject->anyPart(
              [](const Term &T) { return T.global() != nullptr; }))
        Inputs.erase(V.Subject);
    });
  };
  for (const Effect &E : S->Effects)
    if (E.isCleanup() && E.Of)
      Keep(E.When);
  for (const Resource &R : S->Resources)
    if (!R.IsLazy)
      Keep(R.Live);
  // A status is what a check helper is given, and a flag or mode what a
  // logger is.
  Inputs.remove_if([](const Term *T) {
    return T->K == Term::Param || T->Of == Sort::Status;
  });
  Forgotten.insert_range(Inputs);

  auto IsForgotten = [&](const Variable &V) {
    return Forgotten.contains(V.Subject);
  };
  for (Effect &E : S->Effects) {
    if (E.K == Effect::Escape || E.K == Effect::Forgive ||
        (E.K == Effect::Release && !E.Of) ||
        (E.isCleanup() && Simplify(E.When).dependsOn(IsForgotten))) {
      if (E.isCleanup() && E.When.dependsOn(IsForgotten))
        E.Mode = static_cast<uint8_t>(ReleaseMode::Eventually);
      E.When = E.When.forSome(IsForgotten);
      if (IsBrief)
        E.When = E.When.forSome([&](const Variable &V) { return isHidden(V); });
    }
  }
  llvm::erase_if(S->Effects, [&](const Effect &E) {
    return E.K == Effect::Use && Simplify(E.When).dependsOn(IsForgotten);
  });
  for (Resource &R : S->Resources)
    if (Simplify(R.Live).dependsOn(IsForgotten))
      R.Excused = Cond::always();
  auto Blur = [&](Value &V, Sort Of) {
    if (llvm::none_of(
            V, [](const Alternative &A) { return A.Is->isReference(); }) &&
        llvm::any_of(V, [&](const Alternative &A) {
          return Simplify(A.When).dependsOn(IsForgotten);
        })) {
      for (auto [When, T] : V)
        if (T->isInput() && T->Of != Sort::Signed && T->Of != Sort::Bool)
          addEffect({.K = Effect::Escape, .When = Cond::always(), .On = T});
      V = Run.Alg.symbol(&V == &S->Result ? Term::Opaque : Term::Blurred, Of);
    }
  };
  for (Summary::Store &Store : S->Stores) {
    // Callers cannot tell whether a handle of theirs is replaced.
    if (Store.Of == Sort::Pointer && Store.Address->root()->K == Term::Param &&
        llvm::any_of(Store.New, [&](const Alternative &A) {
          return !A.Is->isZero() && Simplify(A.When).dependsOn(IsForgotten);
        }))
      addEffect({.K = Effect::Escape,
                 .Mode = static_cast<uint8_t>(EscapeMode::Replace),
                 .When = Cond::always(),
                 .On = Run.Alg.initial(Store.Address, Store.Of)});
    Blur(Store.New, Store.Of);
  }
  Blur(S->Result, Run.Book.Subject->Result);
  llvm::erase_if(S->Stores, [&](const Summary::Store &Store) {
    const bool IsDropped = Run.Book.globalOf(Store.Address) &&
                           (S->Resources.empty() || !holdsReference(Store.New));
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
  Cond Survives = S->Returns.barring(AnySurprise);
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
    Show(C - C.barring(AnyFailure));
    Show(C.barring(Surprise(SetupFails | Unlikely)) - C.barring(AnySurprise));
  };
  Show(S->Returns);
  Show(S->FatalCleanup);
  for (const Effect &E : S->Effects)
    if (E.Of || E.K == Effect::Lost || E.K == Effect::Reset ||
        E.K == Effect::Skip || E.K == Effect::Work || E.K == Effect::Audit ||
        E.K == Effect::TestFails || E.K == Effect::NeedsContext ||
        E.K == Effect::Wait)
      Show(E.When);
  for (const Throw &T : S->Throws) {
    Show(T.When);
    ShowFailing(T.When);
  }
  for (const Resource &R : S->Resources) {
    Show(R.Live);
    Show(R.Released);
    Show(R.Live & Throws);
    Show(R.Live & Errors);
  }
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
