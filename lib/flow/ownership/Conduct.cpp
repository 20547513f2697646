// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Reads a function's accesses to slots from its execution.

#include "flow/ownership/Conduct.h"

namespace cudaleak::flow {

namespace {

class Reader {
public:
  Reader(const Execution &Run, Conduct &Out)
      : Run(Run), Names(Run.Names), Out(Out) {
    // The fields that are read from a pointer tell what it points to.
    auto Learn = [&](const Term *T) {
      for (; T; T = T->parent())
        if (T->K == Term::Field && T->field().Of == Field::Kind::User)
          Objects[T->A].insert(recordOf(T->field()).Id);
    };
    for (const Effect &E : Run.Book.Effects)
      Learn(E.On);
    for (const Memory::Cell &C : Run.Mem.cells())
      Learn(C.Address);
    if (Run.F.Record != 0)
      for (const Term *T :
           {Run.subject(), Run.Alg.initial(Run.subject(), Sort::Pointer)})
        if (T == Run.subject() || !Run.F.is(Function::HasThis))
          Objects[T].insert(recordOf(Run.F).Id);
  }

  void noteAcquisition(const Acquisition &R) {
    if (R.IsOverReleased)
      Out.Ways[R.Of->Id] |= Recovers;
    const Exits &Ends = Run.exits();
    // What a reset has taken from a global is still there for its destructor.
    const bool Stays =
        R.Handle &&
        (Ends.succeeding(R.Live & (Run.Held.lookup(R.Handle) | R.Enclosed)) ||
         (R.Swept && R.Holder && Names.globalOf(R.Holder)));
    for (const Term *Cell : R.Cells) {
      if (Stays)
        add({Fills, Names.slotAt(Cell), 0, R.Of, R.Origin});
      else if (R.IsReleasedByValue && Ends.succeeding(R.Acquired - R.owed()))
        add({.How = Releases,
             .Of = Names.slotAt(Cell),
             .Resource = R.Of,
             .At = R.Releases[0].At,
             .IsByValue = true});
      else if (Names.globalOf(Cell) && Ends.succeeding(R.Released))
        add({Releases, Names.slotAt(Cell), 0, R.Of,
             R.Releases.empty() ? nullptr : R.Releases[0].At});
    }
  }

  void noteEffect(const Effect &E) {
    // A rollback is no teardown, but a guard may test for anything.
    if ((!E.isCleanup() &&
         !llvm::is_contained({Effect::Escape, Effect::Drop, Effect::Reset},
                             E.K)) ||
        (E.On && E.On->K == Term::Handle && E.K != Effect::Undo) ||
        !Run.withoutFailure(E.When))
      return;
    Out.CleansUp |= E.isCleanup() && E.Of;
    Access New{.Resource = E.Of, .At = E.At, .IsByValue = E.IsByValue};
    switch (E.K) {
    case Effect::Reset:
      // One on the way to `exit` is no teardown.
      if (!Run.exits().succeeding(E.When & Run.exits().all()))
        return;
      Out.Reset = E.On->isZero() ? E.At : Out.Reset;
      New.How = Resets;
      return Out.Accesses.push_back(New);
    case Effect::Undo:
      New.How = Undoes;
      New.Of = E.On ? slotOf(E.On) : Slot();
      return Out.Accesses.push_back(New);
    case Effect::Drop:
      return add({.How = Clears, .Of = Names.slotAt(E.On), .At = E.At});
    case Effect::Escape:
      return noteEscape(E, New);
    default:
      break;
    }
    if (E.Timing != ReleaseMode::Now)
      New.Why = E.Why;
    New.How = E.IsRenewal ? Renews : E.Of ? Releases : Frees;
    New.Of = slotOf(E.On);
    add(New);
    if (E.Of || !Run.exits().succeeding(E.When))
      return;
    if (E.Part != 0)
      Objects[E.On].insert(E.Part);
    addForObject(E.On, {.How = Destroys, .At = E.At});
  }

  /// For a value that the function returns, or leaves in another place.
  void noteOutgoing(const Term *T, Cond When, const Field *To,
                    const Trace *At) {
    if (T->K == Term::Initial && T->isInput() && T->Of != Sort::Bool)
      add({.How = isEmptied(T, When) ? MovesOut
                  : To               ? Shares
                                     : Exposes,
           .Of = slotOf(T),
           .At = At,
           .To = To});
    else if ((T->isPart() && comesFromCaller(T)) || T->global())
      add({.How = Exposes, .Of = Names.slotAt(T), .At = At});
  }

  /// For a value that the function leaves in a cell that outlives it.
  void noteContent(const Memory::Cell &C, const Term *T, Cond When) {
    auto Add = [&](Way How) {
      add({.How = How, .Of = Names.slotAt(C.Address), .At = C.Writer});
    };
    if (T->IsMeasured)
      return Add(Measures);
    if (T->K == Term::Param)
      return Add(Assigns);
    if (T->K == Term::Const && (T->Imm <= 0 || C.Address->global()) &&
        comesFromCaller(C.Address) &&
        Run.exits().succeeding(When & Run.Returns))
      return Add(Clears);
    if (T->K != Term::Initial || !T->isInput() || T->A == C.Address)
      return;
    if (T->A->isSwitchCell())
      return Add(Saves);
    noteOutgoing(T, When, Names.fieldOf(C.Address), C.Writer);
  }

  void noteFill(const Memory::Fill &F) {
    if (F.Mode != FillMode::Zero || !comesFromCaller(F.Address) ||
        !Run.exits().succeeding(F.When & Run.Returns))
      return;
    add({.How = Clears, .Of = Names.slotAt(F.Address)});
    addForObject(F.Address, {.How = Clears});
  }

private:
  /// The slot that a value was read from, or that it is the address of.
  Slot slotOf(const Term *T) const {
    while (T->K == Term::Offset ||
           (T->K == Term::Index && T->A->K == Term::Initial))
      T = T->A;
    return T->K == Term::Initial        ? Names.slotAt(T->A)
           : T->isPart() || T->global() ? Names.slotAt(T)
                                        : Slot();
  }

  void add(const Access &New) {
    if (!New.Of)
      return;
    Out.Accesses.push_back(New);
    if (const Field *Part = New.Of.field())
      Out.Ways[Part->Id] |= New.How;
    if (New.Of.Root)
      Out.Ways[New.Of.Root->Id] |= New.How;
  }

  void addForObject(const Term *Pointer, Access New) {
    for (const uint64_t Id : Objects.lookup(Pointer)) {
      New.Record = Id;
      Out.Accesses.push_back(New);
      Out.Ways[Id] |= New.How;
    }
  }

  void noteEscape(const Effect &E, Access New) {
    if (E.How == EscapeMode::Replace)
      return;
    New.Why = E.Why;
    // Ex) cudaIpcCloseMemHandle(Start - Offset);
    New.How = E.Why == Reason::OtherPointer ? Releases
              : E.How == EscapeMode::Lend   ? Lends
              : E.On->K == Term::Initial && E.How != EscapeMode::Contents &&
                      isEmptied(E.On, E.When)
                  ? MovesOut
                  : Shares;
    addForObject(E.On, New);
    New.Of = slotOf(E.On);
    New.Of.Hops +=
        E.How == EscapeMode::Contents && E.On->K == Term::Initial ? 1 : 0;
    add(New);
  }

  /// Whether the cell that held \p Old is known to hold something else.
  /// Ex) return std::exchange(Data, nullptr);
  bool isEmptied(const Term *Old, Cond When) const {
    When = Run.withoutFailure(When & Run.Returns);
    return llvm::any_of(Run.Mem.read(Old->A, Old->Of),
                        [&](Alternative Now) {
                          return Now.Is != Old && !Now.Is->IsOpaque &&
                                 Now.Is->K != Term::Handle &&
                                 Now.When.meets(When);
                        }) ||
           llvm::any_of(Run.Book.Effects, [&](const Effect &E) {
             return E.K == Effect::Drop && Old->isReachedFrom(E.On) &&
                    E.When.meets(When);
           });
  }

  const Execution &Run;
  const Holders &Names;
  Conduct &Out;
  /// The identities of the structs that each pointer is seen to point to.
  llvm::DenseMap<const Term *, llvm::SmallSetVector<uint64_t, 2>> Objects;
};

} // namespace

void Conduct::read(const Execution &Run) {
  Reader Notes(Run, *this);
  for (const Acquisition &R : Run.Book.Acquisitions)
    Notes.noteAcquisition(R);
  for (const Effect &E : Run.Book.Effects)
    Notes.noteEffect(E);
  for (auto [Guard, T] : Run.Result)
    Notes.noteOutgoing(T, Guard, nullptr, nullptr);
  for (const Memory::Cell &C : Run.Mem.cells())
    if (C.Address->object()->K != Term::Local)
      for (auto [Guard, T] : C.Holds)
        Notes.noteContent(C, T, Guard);
  for (const Memory::Fill &F : Run.Mem.fills())
    Notes.noteFill(F);
  Holdings = holdingsOf(Run);
  Refills = refillsOf(Run);
}

} // namespace cudaleak::flow
