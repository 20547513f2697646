// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Copies a summary out of the execution that it came from.

#include "flow/summary/Summarizer.h"
#include "llvm/ADT/STLExtras.h"

namespace cudaleak::flow {

const Term *Summarizer::freeze(const Term *T) {
  if (!T)
    return nullptr;
  if (const Term *Old = Terms.lookup(T))
    return Old;
  Term Copy = *T;
  if (auto Range = Narrowed.find(T); Range != Narrowed.end())
    std::tie(Copy.Min, Copy.Max) = Range->second;
  if (T->K == Term::Heap && Run.Alg.isTested(T) &&
      !(Run.Returns | Run.Throws).meets(Run.Alg.equals(T, 0)))
    Copy.Min = LowestAddress;
  if (T->K == Term::Heap && (Book.Escaped.lookup(T) || Foreign.contains(T)))
    Copy.Mode = static_cast<uint8_t>(HeapMode::Foreign);
  if (T->K == Term::Handle && HandleNumbers.contains(T)) {
    Copy.Imm = static_cast<int64_t>(HandleNumbers.lookup(T));
  } else if (T->K == Term::Handle || T->K == Term::Local ||
             (T->K == Term::Initial && !comesFromCaller(T))) {
    Copy = {.K = Term::Symbol,
            .Mode = Term::Opaque,
            .Of = T->Of,
            .Min = T->K == Term::Initial ? Copy.Min : 1,
            .Max = Copy.Max};
  } else {
    Copy.A = freeze(T->A);
    Copy.B = freeze(T->B);
  }
  return Terms[T] = new (S->Arena) Term(Copy);
}

const Term *Summarizer::standIn(const Term *Input) {
  const Term *&Known = StandIns[Input];
  if (!Known)
    Known = new (S->Arena) Term{.K = Term::Symbol,
                                .Mode = Term::Opaque,
                                .Of = Input->Of,
                                .Min = Input->Min,
                                .Max = Input->Max};
  return Known;
}

Cond Summarizer::freeze(Cond C) {
  if (C.isConstant())
    return C;
  if (auto Old = Nodes.find(C.key()); Old != Nodes.end())
    return Old->second;
  const Variable &V = C.top();
  if (!Tests.contains(&V)) {
    S->Tests.push_back(new (S->Arena) Variable{
        Forgotten.contains(V.Subject) ? standIn(V.Subject) : freeze(V.Subject),
        V.Bound, V.Otherwise, V.Expected, V.Level});
    Tests[&V] = S->Tests.back();
  }
  const Cond Copy(new (S->Arena) Cond::Node{Tests.lookup(&V), freeze(C.low()),
                                            freeze(C.high())});
  return Nodes[C.key()] = Copy;
}

void Summarizer::freezeAll() {
  forEachCond([&](Cond &C) { C = freeze(Fixed.fix(C)); });
  forEachValue([&](Value &V) {
    Value Copy;
    for (auto [Guard, T] : V)
      Copy.add(freeze(Fixed.fix(Guard)), freeze(T));
    V = Copy;
  });
  for (Effect &E : S->Effects)
    E.On = freeze(E.On);
  for (Memory::Fill &F : S->Fills) {
    F.Address = freeze(F.Address);
    F.Source = freeze(F.Source);
  }
  for (Summary::Store &Store : S->Stores)
    Store.Address = freeze(Store.Address);
  for (Summary::Handover &R : S->Handovers) {
    R.Handle = freeze(R.Handle);
    for (const Term *&Input : R.Unsaid)
      Input = freeze(Input);
  }
  for (const Term *Input : Run.Invoked)
    S->Invoked.push_back(freeze(Input));
  llvm::sort(S->Tests, [](const Variable *L, const Variable *R) {
    return L->Level < R->Level;
  });
}

} // namespace cudaleak::flow
