// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Gives up on a loss whose path may be ruled out by a relation between tests
/// that the analysis cannot see.

#include "flow/summary/Normalise.h"

namespace cudaleak::flow {

/// Whether a test is of state that an allocator may consult too.
static bool testsState(const Variable &V) {
  return V.Otherwise == NoFailure && V.Subject->anyPart([](const Term &T) {
    return T.K == Term::Initial || T.IsOpaque;
  });
}

/// Whether \p T comes of arithmetic whose result is not followed. Ex) (Rows +
/// 31) / 32
static bool isDeep(const Term *T) {
  return T->anyPart([](const Term &Part) {
    return Part.K == Term::Arith && !Part.isArith(Operator::Sub) &&
           !Part.isArith(Operator::And) &&
           !(Part.isArith(Operator::Query) && Part.Of == Sort::Bool);
  });
}

static bool isLeaf(const Term &T) {
  return T.K == Term::Param || T.K == Term::Initial || T.K == Term::Symbol;
}

/// The paths on which someone sees to \p R, or may.
static Cond safePaths(const Execution &Run, const Acquisition &R) {
  Cond Safe = R.Swept | R.Enclosed | Run.Held.lookup(R.Handle);
  for (const Step &Release : R.Releases)
    Safe |= Release.When;
  // These say that a path is not followed well, and nothing of the handle.
  for (const auto &[When, Because] : R.doubts())
    if (Because.Why != Reason::NullObject &&
        (Because.Why != Reason::LaterPass || R.MayBeListed))
      Safe |= When;
  return R.Acquired & Safe;
}

/// Of the paths \p Lost, those that another outcome of some tests would lead to
/// a release or a holder, and then to the same way out. An early return is
/// another way out.
static Cond
releasedIfOtherwise(const Execution &Run, const Acquisition &R, Cond Lost,
                    llvm::function_ref<bool(const Variable &)> IsChosen) {
  if (!Lost.dependsOn(IsChosen))
    return {};
  const Cond Safe = safePaths(Run, R);
  Cond Result;
  for (const Departure &Exit : Run.Departures)
    if (!Exit.isJump() && Exit.When.meets(Lost))
      Result |= Lost & Exit.When & (Safe & Exit.When).exists(IsChosen);
  return Result;
}

/// Gives up where the way to the release depends on an unknown value that came
/// from the acquiring call. That value may well say whether there is a handle.
/// Ex) Device = pushAnyContext(); if (Device == NoDevice) return;
static void giveUpOnCompanions(const Execution &Run, Acquisition &R,
                               Cond Lost) {
  auto IsCompanion = [&](const Variable &V) {
    return V.Otherwise == NoFailure && V.Subject->anyPart([&](const Term &T) {
      return T.K == Term::Symbol && T.IsOpaque && R.Companions.contains(T.Id);
    });
  };
  if (!Lost.dependsOn(IsCompanion) || !safePaths(Run, R))
    return;
  Cond Doubted = releasedIfOtherwise(Run, R, Lost, IsCompanion);
  // A negative number says that the call has failed. If it gives no handle, so
  // does a null pointer.
  auto FirstGood = [&](const Term *T) {
    return !R.Handle && T->Of == Sort::Pointer ? 1 : 0;
  };
  llvm::SmallSetVector<const Term *, 2> Tested;
  Lost.forEachTest([&](const Variable &V) {
    if (IsCompanion(V) && V.Bound <= FirstGood(V.Subject) &&
        V.Subject->K != Term::Arith)
      Tested.insert(V.Subject);
  });
  for (const Term *T : Tested)
    Doubted |= Lost & Run.Alg.less(T, FirstGood(T));
  R.giveUp(Doubted, {Reason::Companion, R.Origin});
}

void giveUpOnRelatedTests(const Execution &Run, Acquisition &R, Cond Lost) {
  giveUpOnCompanions(Run, R, Lost);
  // Ex) A long `map()` that fails if `Id` is 0, and an `unmap()` that then does
  // nothing.
  R.giveUp(releasedIfOtherwise(Run, R, Lost,
                               [&](const Variable &V) {
                                 return llvm::is_contained(R.Unsaid, V.Subject);
                               }),
           {Reason::HiddenTests, R.Origin});
  if (!R.Handle)
    return R.giveUp(releasedIfOtherwise(Run, R, Lost, isWidenedTest),
                    {Reason::WidenedCondition, R.Origin});
  // A test that leads to its replacement guards no release.
  // Ex) if (Size > Capacity) { Capacity = 2 * Size; cudaMalloc(&Data,
  // Capacity); }
  llvm::SmallPtrSet<const Variable *, 8> Replacing;
  if (!R.Overwrites.empty())
    for (const Acquisition &Next : Run.Book.Acquisitions)
      if (&Next != &R && Next.FirstHolder == R.FirstHolder)
        Next.Acquired.forEachTest(
            [&](const Variable &V) { Replacing.insert(&V); });
  llvm::SmallPtrSet<const Term *, 8> Deciding;
  R.Acquired.forEachTest([&](const Variable &V) {
    V.Subject->anyPart([&](const Term &T) {
      if (V.Otherwise == NoFailure && isLeaf(T))
        Deciding.insert(&T);
      return false;
    });
  });
  R.giveUp(releasedIfOtherwise(Run, R, Lost,
                               [&](const Variable &V) {
                                 return V.Otherwise == NoFailure &&
                                        isDeep(V.Subject) &&
                                        !Replacing.contains(&V) &&
                                        V.Subject->anyPart([&](const Term &T) {
                                          return Deciding.contains(&T);
                                        });
                               }),
           {Reason::RelatedTests, R.Origin});
  // Ex) compress(Map, &NewMap, &Count); if (Count > 0) Matrix->Map = NewMap;
  if (R.HasHiddenTests)
    R.giveUp(releasedIfOtherwise(Run, R, Lost,
                                 [](const Variable &V) {
                                   return V.Otherwise == NoFailure &&
                                          V.Subject->IsInternal;
                                 }),
             {Reason::HiddenTests, R.Origin});
  if (R.IsVague)
    R.giveUp(releasedIfOtherwise(Run, R, Lost, testsState),
             {Reason::HiddenCondition, R.Origin});
}

} // namespace cudaleak::flow
