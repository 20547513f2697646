// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Reads, writes and fills memory.

#include "flow/symbolic/Memory.h"
#include "llvm/ADT/STLExtras.h"

namespace cudaleak::flow {

/// Older fills of one object no longer show through.
static constexpr size_t MaxFills = 4;

bool Memory::isInObject(const Term *Part, const Term *Object) {
  while (Part->isPart() && Part->A != Object)
    Part = Part->A;
  return Part->K == Term::Field;
}

static bool covers(const Memory::Fill &F, const Term *Address) {
  return F.Mode != FillMode::Copy || Memory::isInObject(Address, F.Address);
}

const Memory::Node *Memory::find(const Term *Address) const {
  auto Found = Nodes.find(Address);
  return Found == Nodes.end() ? nullptr : &Found->second;
}

Memory::Node &Memory::link(const Term *Address) {
  for (const Term *T = Address;
       T->isPart() && !std::exchange(Nodes[T].IsLinked, true); T = T->A)
    Nodes[T->A].Parts.push_back(T);
  return Nodes[Address];
}

const Term *Memory::rebase(const Term *Part, const Term *From,
                           const Term *To) const {
  if (Part == From || !Part->isPart())
    return To;
  const Term *Outer = rebase(Part->A, From, To);
  return Part->K == Term::Field ? Alg.field(Outer, Part->field())
                                : Alg.index(Outer, Part->B);
}

std::pair<FillMode, const Term *> Memory::background(const Term *Object,
                                                     Cond When) {
  const Fill *Latest = nullptr;
  for (const Term *T = Object; T; T = T->isPart() ? T->A : nullptr)
    if (const Node *N = find(T))
      for (const Fill *F : N->Fills)
        if (F->When.meets(When) && (T == Object || covers(*F, Object)) &&
            (!Latest || F->Time > Latest->Time))
          Latest = F;
  if (!Latest)
    return {Object->IsInternal ? FillMode::Forget : FillMode::Copy, Object};
  if (!When.implies(Latest->When))
    return {FillMode::Forget, nullptr};
  if (Latest->Mode == FillMode::Copy)
    return {FillMode::Copy, rebase(Object, Latest->Address, Latest->Source)};
  return {Latest->Mode == FillMode::Zero ? FillMode::Zero : FillMode::Forget,
          nullptr};
}

Value Memory::filled(const Fill &F, const Term *Address, Sort Of) const {
  if (F.Mode == FillMode::Copy)
    return Alg.initial(rebase(Address, F.Address, F.Source), Of);
  return F.Mode == FillMode::Zero ? Alg.zero()
                                  : Alg.initial(Address, Of, F.Version);
}

Value Memory::unwritten(const Term *Address, Sort Of) const {
  llvm::SmallVector<const Fill *, 4> Covering;
  bool MayAlias = false;
  for (const Term *T = Address; T; T = T->isPart() ? T->A : nullptr) {
    if (const Node *N = find(T))
      for (const Fill *F : N->Fills)
        if (covers(*F, Address))
          Covering.push_back(F);
    // An element at an unknown index may be one that was written.
    if (T->K == Term::Index && T->B->K != Term::Const)
      MayAlias = true;
  }
  llvm::sort(Covering,
             [](const Fill *L, const Fill *R) { return L->Time < R->Time; });
  Value Result = Alg.initial(Address, Of);
  for (const Fill *F : Covering)
    if (!MayAlias || F->Mode != FillMode::Zero || Of == Sort::Bool)
      Result = Value::select(F->When, filled(*F, Address, Of), Result);
  return Result;
}

Value Memory::read(const Term *Address, Sort Of) const {
  const Node *N = find(Address);
  return N && N->Content ? N->Content->Holds : unwritten(Address, Of);
}

Memory::Cell &Memory::cell(const Term *Address, Sort Of) {
  if (const Node *N = find(Address); N && N->Content)
    return *N->Content;
  Cells.push_back({Address, Of, unwritten(Address, Of)});
  return *(link(Address).Content = &Cells.back());
}

void Memory::write(Cell &C, const Value &V, Cond When, const Trace *Writer) {
  C.Holds = Alg.limit(Value::select(When, V, C.Holds));
  C.Writer = Writer;
  C.Time = ++Time;
}

void Memory::fill(const Term *Address, FillMode Mode, Cond When,
                  llvm::function_ref<Cond(const Term *)> Keep,
                  const Term *Source) {
  const Term *Version = Alg.symbol(
      Mode == FillMode::Havoc ? Term::Opaque : Term::Abstract, Sort::Signed);
  const Fill &F =
      Fills.emplace_back(Fill{Address, Mode, When, Version, ++Time,
                              Mode == FillMode::Copy ? Source : nullptr});
  auto &Own = link(Address).Fills;
  if (When.isAlways() && Mode != FillMode::Copy)
    Own.clear();
  else if (Own.size() == MaxFills)
    Own.erase(Own.begin());
  Own.push_back(&F);
  if (Mode == FillMode::Irregular)
    return;
  for (Cell *C : cellsIn(Address)) {
    if (!covers(F, C->Address))
      continue;
    Cond Changed = When;
    for (auto [Guard, T] : C->Holds)
      Changed -= Guard & Keep(T);
    C->Holds = Alg.limit(
        Value::select(Changed, filled(F, C->Address, C->Of), C->Holds));
  }
}

const Term *Memory::copiedFrom(const Term *Object) const {
  const Node *N = find(Object);
  return N && !N->Fills.empty() ? N->Fills.back()->Source : nullptr;
}

llvm::SmallVector<Memory::Cell *, 8>
Memory::cellsIn(const Term *Address) const {
  llvm::SmallVector<const Term *, 8> Work{Address};
  llvm::SmallVector<Cell *, 8> Found;
  for (size_t I = 0; I < Work.size(); ++I) {
    if (const Node *N = find(Work[I])) {
      if (N->Content)
        Found.push_back(N->Content);
      llvm::append_range(Work, N->Parts);
    }
  }
  return Found;
}

void Memory::forEachCell(const Term *Address,
                         llvm::function_ref<void(const Cell &)> Visit) const {
  // Visit may add cells, which are not visited.
  for (const Cell *C : cellsIn(Address))
    Visit(*C);
}

} // namespace cudaleak::flow
