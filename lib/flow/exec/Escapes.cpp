// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Walks memory from a value that escapes.

#include "flow/exec/Escapes.h"

namespace cudaleak::flow {

void forEachReference(const Term *T,
                      llvm::function_ref<void(const Term *)> Visit) {
  if (T->isArith(Operator::Query) && T->Of != Sort::Pointer)
    return;
  if (T->K == Term::Offset || T->K == Term::Arith) {
    forEachReference(T->A, Visit);
    // Ex) Offset = Pointer - Base;
    if (T->B && !T->isArith(Operator::Sub))
      forEachReference(T->B, Visit);
  } else if (T->K == Term::Index) {
    // A pointer to one element leads to them all.
    Visit(T->A);
  } else if (T->K != Term::Const && T->Of != Sort::Bool &&
             T->Of != Sort::Status) {
    Visit(T);
  }
}

void escape(Ledger &Book, const Memory &Mem, const Value &V, EscapeMode Mode,
            Cond When, Cause Because) {
  llvm::SmallDenseMap<const Term *, Cond> Seen;
  llvm::SmallVector<std::pair<const Term *, Cond>> Work;
  auto Add = [&](const Value &Held, Cond Where) {
    for (auto [Guard, Whole] : Held)
      forEachReference(Whole, [&](const Term *T) {
        if (const Cond New = (Where & Guard) - Seen[T]) {
          Seen[T] |= New;
          Work.emplace_back(T, New);
        }
      });
  };
  auto GiveUp = [&](Acquisition &R, Cond Where, bool IsDirect) {
    if (IsDirect)
      R.Enclosed -= Where;
    else if (!R.Fields.empty())
      R.Enclosed |= Where & R.owed();
    // A row can say what a function does with a handle, but not with the
    // insides of an object.
    const Cause Own{Because.Why, Because.At,
                    IsDirect ? Because.Argument : std::nullopt};
    if (Mode == EscapeMode::Lend)
      R.lend(Where, Own);
    else
      R.giveUp(Where, Own);
  };

  Add(V, When);
  const size_t NumDirect = Work.size();
  for (size_t I = 0; I < Work.size(); ++I) {
    const auto [T, Where] = Work[I];
    const bool IsDirect = I < NumDirect;
    const bool OnlyContents = Mode == EscapeMode::Contents && IsDirect;
    const Term *Object = T->object();
    if (Object->K == Term::Handle && !OnlyContents)
      GiveUp(Book.of(Object), Where, IsDirect);
    if (Object->K == Term::Heap && !OnlyContents)
      Book.Escaped[Object] |= Where;
    if (T->K == Term::Initial && IsDirect)
      escapeArrayOf(Book, Mem, T, Where, Because.At);
    if (comesFromCaller(T)) {
      Book.record({.K = Effect::Escape,
                   .How = Mode == EscapeMode::Contents && !OnlyContents
                              ? EscapeMode::Keep
                              : Mode,
                   .Why = Because.Why,
                   .Argument = IsDirect ? Because.Argument : std::nullopt,
                   .When = Where,
                   .On = T,
                   .At = Because.At});
      // What was released may have been replaced.
      for (auto &[Input, Earlier] : Book.ReleasedInputs)
        if (Input->isReachedFrom(T))
          Earlier.When -= Where;
      for (Acquisition &R : Book.Acquisitions)
        if (R.Holder && R.Holder->object() != Object &&
            R.Holder->isReachedFrom(T))
          GiveUp(R, Where, /*IsDirect=*/false);
    }
    if (const Term *Original = Mem.copiedFrom(T))
      Add(Original, Where);
    Mem.forEachCell(T, [&](const Memory::Cell &C) {
      // A handle that was released may have been replaced too.
      for (auto [Guard, Held] : C.Holds)
        if (Held->K == Term::Handle)
          Book.of(Held).Released -= Where & Guard;
      // To callers, what the cell held on entry goes with its object.
      for (auto [Guard, Held] : C.Holds)
        if (Because.Why != Reason::UntypedArgument ||
            Held->K != Term::Initial || Held->A != C.Address)
          Add(Held, Where & Guard);
    });
  }
}

void escapeArrayOf(Ledger &Book, const Memory &Mem, const Term *Element,
                   Cond When, const Trace *At) {
  const Term *Address = Element->A;
  const bool AtKnownIndex = !Address->anyPart([](const Term &T) {
    return T.K == Term::Index && T.B->K != Term::Const;
  });
  if (!Element->IsInternal && AtKnownIndex)
    return;
  const Term *Array = Address;
  while (Array->K == Term::Field)
    Array = Array->A;
  const Term *Part = Address->userField();
  // That it may be null says nothing of the handles that it stands for.
  const Cond Where = When.exists([&](const Variable &V) {
    return V.Subject == Element || V.Subject->IsWidened;
  });
  escapeElements(Book, Mem,
                 {.K = Effect::EscapeElements,
                  .Why = Reason::ComputedIndex,
                  .When = Where,
                  .On = Array->K == Term::Index ? Array->A : Array,
                  .At = At,
                  .Part = Part ? static_cast<uint64_t>(Part->Imm) : 0});
}

void escapeElements(Ledger &Book, const Memory &Mem, const Effect &E) {
  assert(E.K == Effect::EscapeElements);
  Mem.forEachCell(E.On, [&](const Memory::Cell &C) {
    const Term *Part = C.Address->userField();
    if (Part && Part->isReachedFrom(E.On) &&
        static_cast<uint64_t>(Part->Imm) != E.Part)
      return;
    for (auto [Guard, T] : C.Holds) {
      if (T->K == Term::Handle)
        Book.of(T).giveUp(E.When & Guard, E.cause());
      else if (T->K == Term::Heap &&
               !(E.When & Guard).implies(Book.Escaped.lookup(T)))
        escape(Book, Mem, T, EscapeMode::Keep, E.When & Guard, E.cause());
    }
  });
  Book.record(E);
}

} // namespace cudaleak::flow
