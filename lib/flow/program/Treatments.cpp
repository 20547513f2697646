// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Notes what a function does with fields and globals, which are judged once
/// all their users are known.

#include "flow/program/Judge.h"
#include "llvm/ADT/STLExtras.h"

namespace cudaleak::flow {

uint64_t holderId(const Ledger &Book, const Term *T) {
  if (const Field *Part = Book.fieldOf(T))
    return Part->Id;
  return T->root()->global() ? T->root()->global()->Id : 0;
}

/// Notes what becomes of the content that a field had before it got \p R, on
/// the paths \p Left.
void Judge::noteRefill(const Resource &R, Cond Left) {
  const Term *Cell = R.Holder;
  if (Cell->userField() != Cell || Cell->object() != subject() ||
      R.Anchor != R.Origin ||
      F.is(Function::Constructor | Function::Assignment))
    return;
  const Value Now = Run.Mem.read(Cell, Sort::Pointer);
  const Term *Old = Run.Alg.initial(Cell, Sort::Pointer);
  if (!Left.meets(Now.is(R.Handle)))
    return;
  if (llvm::any_of(Book.Effects, [&](const Effect &E) {
        return E.K != Effect::Use && E.On &&
               (E.On == Old || Old->isReachedFrom(E.On)) && E.When.meets(Left);
      }))
    return;
  const bool IsTested = Run.Alg.isTested(Old);
  if ((IsTested && !Left.meets(~Run.Alg.equals(Old, 0))) || isKept(Old))
    return;
  Out.Refills.push_back({&Cell->field(), R.Of, R.Origin, IsTested});
}

/// Whether what a cell held on entry is returned, or put in another.
bool Judge::isKept(const Term *Old) const {
  return Run.Result.is(Old) ||
         llvm::any_of(Run.Mem.cells(), [&](const Memory::Cell &C) {
           return C.Address != Old->A &&
                  C.Address->object()->K != Term::Local && C.Holds.is(Old);
         });
}

void Judge::noteHolding(const Resource &R) {
  if (!R.Handle || !R.Holder)
    return;
  const Global *Root = Book.globalOf(R.Holder);
  auto Treat = [&](Treatment How) {
    for (const Field *Part : R.Fields)
      Out.Treatments[Part->Id] |= How;
    if (Root)
      Out.Treatments[Root->Id] |= How;
  };
  // Wherever an object goes, its fields are still its teardown's to release.
  const Cond Left = succeeding((R.owed() | (R.Live & R.Enclosed)) &
                               (Run.Returns | Run.Finishes));
  if (!Left) {
    if (!Root && succeeding(R.Live & Held.lookup(R.Handle)))
      Treat(Fills);
    if (Root && succeeding(R.Swept))
      Out.Treatments[Root->Id] |= Fills;
    else if (succeeding(R.Acquired & (R.Released | R.Excused | R.Swept)))
      Treat(Root || !R.Releases.empty() || R.Swept ? Releases : Shares);
    return;
  }
  if (Left.meets(Held.lookup(R.Handle) | R.Enclosed))
    Treat(Fills);
  noteRefill(R, Left);
  const bool IsDirect =
      R.Holder->K == Term::Field && R.Holder->userField() == R.Holder;
  if (Root && Root->IsThreadLocal)
    Out.Holdings.push_back(
        {R.Of, R.Anchor ? R.Anchor : R.Origin, R.Fields, Root});
  else if (!Root && R.Anchor == R.Origin)
    Out.Holdings.push_back({R.Of, R.Origin, R.Fields, nullptr, IsDirect,
                            Book.variableOf(R.Holder) == subject()});
}

void Judge::noteTreatments() {
  auto Treat = [&](const Term *T, Treatment How) {
    if (const Field *Part = Book.fieldOf(T))
      Out.Treatments[Part->Id] |= How;
    else if (F.Record != 0 &&
             (T == subject() || (T->K == Term::Initial && T->A == subject())))
      Out.Treatments[F.Parent->Records[F.Record].Id] |= How;
    if (const Global *Root = Book.globalOf(T))
      Out.Treatments[Root->Id] |= How;
  };
  // Whether the cell that held Old is known to hold something else.
  auto IsEmptied = [&](const Term *Old, Cond When) {
    When = Run.withoutFailure(When & Run.Returns);
    return llvm::any_of(Run.Mem.read(Old->A, Old->Of), [&](Alternative Now) {
      return Now.Is != Old && !Now.Is->IsOpaque && Now.Is->K != Term::Handle &&
             Now.When.meets(When);
    });
  };
  for (Effect &E : Book.Effects) {
    // A rollback is no teardown, but a guard may test for anything.
    if ((!E.isCleanup() && E.K != Effect::Escape) ||
        !Run.withoutFailure(E.When))
      continue;
    const bool IsOwn = E.On && E.On->K == Term::Handle;
    Out.CleansUp |= E.isCleanup() && E.Of && !IsOwn;
    if (!E.On || IsOwn ||
        (E.K == Effect::Escape && EscapeMode{E.Mode} == EscapeMode::Replace))
      continue;
    if (E.K == Effect::Release && E.On->K == Term::Initial)
      for (auto [Guard, Now] : Run.Mem.read(E.On->A, E.On->Of))
        E.IsRenewal |= Now->K == Term::Handle && Guard.meets(E.When);
    if (E.IsRenewal && !Book.globalOf(E.On)) {
      Treat(E.On, Renews);
      continue;
    }
    // To unmap what is in a field is not to release it.
    if (E.K == Effect::Undo && !Book.globalOf(E.On))
      continue;
    if (E.K != Effect::Escape)
      Treat(E.On, E.Of ? Releases : Frees);
    else if (EscapeMode{E.Mode} == EscapeMode::Lend)
      Treat(E.On, Lends);
    else if (!Book.globalOf(E.On) &&
             (E.On->K != Term::Initial || !IsEmptied(E.On, E.When)))
      Treat(E.On, Shares);
    else
      Treat(E.On, Releases);
    if (const Field *Part = Book.fieldOf(E.On);
        Part && E.K == Effect::Release && E.On->K == Term::Initial &&
        ReleaseMode{E.Mode} == ReleaseMode::Now)
      Out.FieldReleases.push_back(
          {Part->Id, E.Of, E.At, E.On->A == E.On->userField()});
  }
  for (const Effect &E : Book.Effects) {
    if (E.K == Effect::Reset && F.Record != 0)
      Out.Treatments[F.Parent->Records[F.Record].Id] |= Releases;
    if (E.K == Effect::Reset && E.On->isZero() && succeeding(E.When))
      Out.Reset = E.At;
  }

  auto NoteOutgoing = [&](const Term *T, Cond When) {
    if (T->K == Term::Initial && T->isInput())
      Treat(T, IsEmptied(T, When) ? Releases : Exposes);
    else if (T->isPart() && comesFromCaller(T))
      Treat(T, Exposes);
  };
  for (auto [Guard, T] : Run.Result)
    NoteOutgoing(T, Guard);
  for (const Memory::Cell &C : Run.Mem.cells()) {
    if (C.Address->object()->K == Term::Local)
      continue;
    for (auto [Guard, T] : C.Holds) {
      if (T->IsMeasured)
        Treat(C.Address, Measures);
      else if (T->K == Term::Param)
        Treat(C.Address, Assigns);
      else if (T->K != Term::Initial || !T->isInput() || T->A == C.Address)
        continue;
      else if (T->A->K == Term::Global && !T->A->global())
        Treat(C.Address, Saves);
      else if (!Book.fieldOf(C.Address))
        NoteOutgoing(T, Guard);
      else if (Book.fieldOf(T) &&
               holderId(Book, T) != holderId(Book, C.Address) &&
               IsEmptied(T, Guard))
        Treat(T, Releases);
      else if (Book.fieldOf(T) &&
               holderId(Book, T) != holderId(Book, C.Address))
        Treat(T, Exposes);
    }
  }
}

} // namespace cudaleak::flow
