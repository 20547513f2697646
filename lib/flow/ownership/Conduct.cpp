// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Reads a function's treatments of slots from its execution.

#include "flow/ownership/Conduct.h"

namespace cudaleak::flow {

namespace {

class Reader {
public:
  Reader(const Execution &Run, Conduct &Out)
      : Run(Run), Names(Run.Names), Out(Out) {}

  void noteHolding(const Acquisition &R) {
    const Exits &Ends = Run.exits();
    const Global *Root = Names.globalOf(R.Holder);
    auto Treat = [&](Treatment How) {
      for (const Field *Part : R.Fields)
        Out.Treatments[Part->Id] |= How;
      if (Root)
        Out.Treatments[Root->Id] |= How;
    };
    // Wherever an object goes, its fields are still its teardown's to release.
    const Cond Left = Ends.succeeding((R.owed() | (R.Live & R.Enclosed)) &
                                      (Run.Returns | Run.Finishes));
    if (!Left) {
      if (!Root && Ends.succeeding(R.Live & Run.Held.lookup(R.Handle)))
        Treat(Fills);
      if (Root && Ends.succeeding(R.Swept))
        Out.Treatments[Root->Id] |= Fills;
      else if (Ends.succeeding(R.Acquired &
                               (R.Released | R.givenUp() | R.Swept)))
        Treat(Root || !R.Releases.empty() || R.Swept ? Releases : Shares);
      return;
    }
    if (Left.meets(Run.Held.lookup(R.Handle) | R.Enclosed))
      Treat(Fills);
    noteRefill(R, Left);
    if (Root && Root->IsThreadLocal)
      Out.Holdings.push_back(
          {R.Of, R.Anchor ? R.Anchor : R.Origin, R.Fields, Root});
    else if (!Root && R.Anchor == R.Origin)
      Out.Holdings.push_back({R.Of, R.Origin, R.Fields, nullptr, isDirect(R),
                              Names.variableOf(R.Holder) == Run.subject()});
  }

  void noteEffect(const Effect &E) {
    if (E.K == Effect::Reset && Run.F.Record != 0)
      Out.Treatments[recordOf(Run.F).Id] |= Releases;
    if (E.K == Effect::Reset && E.On->isZero() &&
        Run.exits().succeeding(E.When))
      Out.Reset = E.At;
    // A rollback is no teardown, but a guard may test for anything.
    if ((!E.isCleanup() && E.K != Effect::Escape) ||
        !Run.withoutFailure(E.When))
      return;
    const bool IsOwn = E.On && E.On->K == Term::Handle;
    Out.CleansUp |= E.isCleanup() && E.Of && !IsOwn;
    if (!E.On || IsOwn ||
        (E.K == Effect::Escape && E.How == EscapeMode::Replace))
      return;
    const bool IsGlobal = Names.globalOf(E.On) != nullptr;
    if (E.IsRenewal && !IsGlobal)
      return treat(E.On, Renews);
    // To unmap what is in a field is not to release it.
    if (E.K == Effect::Undo && !IsGlobal)
      return;
    if (E.K != Effect::Escape)
      treat(E.On, E.Of ? Releases : Frees);
    else if (E.How == EscapeMode::Lend)
      treat(E.On, Lends);
    else
      treat(E.On,
            IsGlobal || (E.On->K == Term::Initial && isEmptied(E.On, E.When))
                ? Releases
                : Shares);
    if (const Field *Part = Names.fieldOf(E.On);
        Part && E.K == Effect::Release && E.On->K == Term::Initial &&
        E.Timing == ReleaseMode::Now)
      Out.FieldReleases.push_back(
          {Part->Id, E.Of, E.At, E.On->A == E.On->userField()});
  }

  /// For a value that the function returns, or leaves outside any field.
  void noteOutgoing(const Term *T, Cond When) {
    if (T->K == Term::Initial && T->isInput())
      treat(T, isEmptied(T, When) ? Releases : Exposes);
    else if (T->isPart() && comesFromCaller(T))
      treat(T, Exposes);
  }

  /// For a value that the function leaves in a cell that outlives it.
  void noteContent(const Term *Cell, const Term *T, Cond When) {
    if (T->IsMeasured)
      return treat(Cell, Measures);
    if (T->K == Term::Param)
      return treat(Cell, Assigns);
    if (T->K != Term::Initial || !T->isInput() || T->A == Cell)
      return;
    if (T->A->isSwitchCell())
      return treat(Cell, Saves);
    if (!Names.fieldOf(Cell) ||
        (Names.fieldOf(T) && Names.idOf(T) != Names.idOf(Cell)))
      noteOutgoing(T, When);
  }

private:
  /// The latest holder may be just a copy. Ex) *Out = Node->Stream;
  bool isDirect(const Acquisition &R) const {
    const Term *Cell = Names.fieldOf(R.Holder) ? R.Holder : R.FirstHolder;
    return Cell->userField() == Cell;
  }

  void treat(const Term *T, Treatment How) {
    if (const Field *Part = Names.fieldOf(T))
      Out.Treatments[Part->Id] |= How;
    else if (Run.F.Record != 0 &&
             (T == Run.subject() ||
              (T->K == Term::Initial && T->A == Run.subject())))
      Out.Treatments[recordOf(Run.F).Id] |= How;
    if (const Global *Root = Names.globalOf(T))
      Out.Treatments[Root->Id] |= How;
  }

  /// Whether the cell that held \p Old is known to hold something else.
  /// Ex) return std::exchange(Data, nullptr);
  bool isEmptied(const Term *Old, Cond When) const {
    When = Run.withoutFailure(When & Run.Returns);
    return llvm::any_of(Run.Mem.read(Old->A, Old->Of), [&](Alternative Now) {
      return Now.Is != Old && !Now.Is->IsOpaque && Now.Is->K != Term::Handle &&
             Now.When.meets(When);
    });
  }

  /// Notes what becomes of the content that a field had before it got \p R, on
  /// the paths \p Left.
  void noteRefill(const Acquisition &R, Cond Left) {
    const Term *Cell = R.Holder;
    if (Cell->userField() != Cell || Cell->object() != Run.subject() ||
        R.Anchor != R.Origin ||
        Run.F.is(Function::Constructor | Function::Assignment))
      return;
    const Term *Old = Run.Alg.initial(Cell, Sort::Pointer);
    if (!Left.meets(Run.Mem.read(Cell, Sort::Pointer).is(R.Handle)) ||
        llvm::any_of(Run.Book.Effects, [&](const Effect &E) {
          return E.disposesOf(Old) && E.When.meets(Left);
        }))
      return;
    const bool IsTested = Run.Alg.isTested(Old);
    if ((!IsTested || Left.meets(~Run.Alg.equals(Old, 0))) && !Run.keeps(Old))
      Out.Refills.push_back({&Cell->field(), R.Of, R.Origin, IsTested});
  }

  const Execution &Run;
  const Holders &Names;
  Conduct &Out;
};

} // namespace

void Conduct::read(const Execution &Run) {
  Reader Notes(Run, *this);
  for (const Acquisition &R : Run.Book.Acquisitions) {
    if (R.IsOverReleased)
      Treatments[R.Of->Id] |= Recovers;
    if (R.Handle && R.Holder)
      Notes.noteHolding(R);
  }
  for (const Effect &E : Run.Book.Effects)
    Notes.noteEffect(E);
  for (auto [Guard, T] : Run.Result)
    Notes.noteOutgoing(T, Guard);
  for (const Memory::Cell &C : Run.Mem.cells())
    if (C.Address->object()->K != Term::Local)
      for (auto [Guard, T] : C.Holds)
        Notes.noteContent(C.Address, T, Guard);
}

} // namespace cudaleak::flow
