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
  const Term *Object = objectOf(R);
  if (!Object)
    return {};
  Cond Result;
  for (const Acquisition &Other : Run.Book.Acquisitions)
    if (&Other != &R && objectOf(Other) == Object && Other.Released &&
        !Run.exits().succeeding(Other.Released))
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
