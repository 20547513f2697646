// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Finds the paths on which a function loses a handle.

#include "flow/summary/Normalise.h"

namespace cudaleak::flow {

/// The global or the caller's field that this function is the first to put \p R
/// in, or null.
static const Term *lastingHolder(const Execution &Run, const Acquisition &R) {
  // A view of the buffer may be returned, in an object of the caller's.
  const bool IsViewed = R.Holder && Run.F.is(Function::HasResultSlot) &&
                        R.Holder->object() == Run.Alg.leaf(Term::Param, 0);
  const Term *Cell = IsViewed ? R.FirstHolder : R.Holder;
  if (!Cell || !comesFromCaller(Cell) || (IsViewed && Cell == R.Holder) ||
      (Cell->K != Term::Global && Cell->K != Term::Field) || Cell->array() ||
      (R.Anchor && R.Anchor != R.Origin))
    return nullptr;
  return Cell;
}

/// Ex) if (Size > Capacity) { cudaMalloc(&Data, Size); Capacity = Size; }
static bool growsOnDemand(const Execution &Run, Cond Grows) {
  auto Remembers = [&](const Term *Capacity, const Term *Size) {
    return Capacity->K == Term::Initial && Capacity->isInput() &&
           llvm::any_of(Run.Mem.read(Capacity->A, Capacity->Of),
                        [&](const Alternative &New) {
                          return (New.When & Grows) &&
                                 New.Is->anyPart(
                                     [&](const Term &T) { return &T == Size; });
                        });
  };
  return Grows.dependsOn([&](const Variable &V) {
    const Term *Gap = V.Subject;
    return Gap->isArith(Operator::Sub) &&
           (Remembers(Gap->A, Gap->B) || Remembers(Gap->B, Gap->A));
  });
}

/// Whether what \p Cell held on entry may be a handle, and is just dropped.
static bool dropsOldContent(const Execution &Run, const Term *Cell, Cond When) {
  const Term *Old = Run.Alg.initial(Cell, Sort::Pointer);
  return !(Run.Alg.isTested(Old) && When.implies(Run.Alg.equals(Old, 0))) &&
         llvm::none_of(Run.Book.Effects,
                       [&](const Effect &E) { return E.disposesOf(Old); }) &&
         !Run.keeps(Old);
}

/// Ex) cublasCreate(&Blas); cublasSetStream(Blas, Stream); return Blas;
void settleAttachments(Execution &Run) {
  for (const auto &[Held, To, When, At] : Run.Book.Attachments) {
    Cond LivesOn;
    for (auto [Guard, T] : To)
      if (T->K == Term::Handle)
        LivesOn |= Guard & Run.Book.of(T).Live &
                   (Run.Held.lookup(T) | Run.Book.of(T).givenUp());
    LivesOn &= When;
    auto Keep = [&](const Value &V) {
      // One that is released on other paths is not meant to go along.
      for (auto [Guard, T] : V)
        if (T->K == Term::Handle &&
            !Run.exits().succeeding(Run.Book.of(T).Released & LivesOn))
          Run.Book.of(T).giveUp(Run.exits().succeeding(LivesOn & Guard) -
                                    Run.Held.lookup(T) - Run.exits().error(),
                                {Reason::Attached, At});
    };
    if (!LivesOn)
      continue;
    Keep(Held);
    if (Held.only() && Held.only()->K == Term::Local)
      Run.Mem.forEachCell(Held.only(),
                          [&](const Memory::Cell &C) { Keep(C.Holds); });
  }
}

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

/// Whether a doubt only says that its paths are not followed well, and nothing
/// of who gets the handle.
static bool isAboutOtherPaths(Reason Why) {
  return llvm::is_contained(
      {Reason::LaterPass, Reason::NullObject, Reason::NegativeIndex}, Why);
}

/// Of the paths \p Lost, those that another outcome of some tests would lead to
/// a release or a holder, and then to the same way out. An early return is
/// another way out.
static Cond
releasedIfOtherwise(const Execution &Run, const Acquisition &R, Cond Lost,
                    llvm::function_ref<bool(const Variable &)> IsChosen) {
  if (!Lost.dependsOn(IsChosen))
    return {};
  Cond Safe = Run.Held.lookup(R.Handle) | R.Swept | R.Enclosed;
  for (const Step &Release : R.Releases)
    Safe |= Release.When;
  for (const auto &[When, Because] : R.doubts())
    if (!isAboutOtherPaths(Because.Why))
      Safe |= When;
  Cond Result;
  for (const Departure &Exit : Run.Departures)
    if (!Exit.isJump() && Exit.When.meets(Lost))
      Result |=
          Lost & Exit.When & (R.Acquired & Safe & Exit.When).exists(IsChosen);
  return Result;
}

/// Gives up where two tests may agree for a reason that cannot be seen.
/// Ex) if (Parts <= 1) cudaMallocHost(&Edge, N); ... if (Parts == 1)
/// cudaFreeHost(Edge);
static void giveUpOnRelatedTests(const Execution &Run, Acquisition &R,
                                 Cond Lost) {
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

/// The parameter that points to the object in which \p R is put, or null.
static const Term *objectOf(const Acquisition &R) {
  return R.Handle && R.Holder && R.Holder->userField() &&
                 R.Holder->object()->K == Term::Param
             ? R.Holder->object()
             : nullptr;
}

/// The paths on which a function fails, and takes back another handle of the
/// same object without clearing its field. No teardown can follow that.
/// Ex) if (cudaStreamCreate(&Pipe->Stream)) { cudaFree(Pipe->Input); return -1;
/// }
static Cond rolledBack(const Execution &Run, const Acquisition &R) {
  Cond Result;
  for (const Acquisition &Other : Run.Book.Acquisitions)
    if (&Other != &R && objectOf(R) && objectOf(Other) == objectOf(R) &&
        Other.Released && !Run.exits().succeeding(Other.Released))
      Result |= Other.Released &
                Run.Mem.read(Other.Holder, Sort::Pointer).is(Other.Handle);
  return Result & Run.exits().error();
}

void settleHandle(Execution &Run, Acquisition &R) {
  // Ex) upload(Buffer); cudaFree(Buffer);
  if (Run.exits().succeeding(R.Reclaimed))
    R.endLoans();

  if (const Term *Cell =
          Run.F.is(Function::Constructor) ? nullptr : lastingHolder(Run, R)) {
    const Cond Grows = Run.exits().succeeding(R.owed());
    if (growsOnDemand(Run, Grows) && dropsOldContent(Run, Cell, Grows)) {
      Run.Losses.push_back({.What = Loss::Kind::Predecessor,
                            .When = Grows,
                            .Of = &R,
                            .Cell = Cell});
      R.IsLazy = true;
    }
  }
  if (const Cond Abandoned = rolledBack(Run, R))
    Run.Held[R.Handle] -= Abandoned;
  auto FindLost = [&] {
    return Run.exits().atEnd(R.owed() - Run.Held.lookup(R.Handle));
  };
  Cond Lost = FindLost();
  if (Lost) {
    giveUpOnRelatedTests(Run, R, Lost);
    Lost = FindLost();
  }
  if (Lost)
    Run.Losses.push_back(
        {.What = Loss::Kind::Handle, .When = Lost, .Id = R.Origin, .Of = &R});
}

} // namespace cudaleak::flow
