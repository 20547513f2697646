// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Pairs the entry that hands out a type with those that take it.

#include "flow/ownership/Allocators.h"
#include "flow/exec/Contract.h"
#include "llvm/ADT/Sequence.h"

namespace cudaleak::flow {

/// Whether the text of a function reads a parameter at all.
static bool reads(const Function &F, uint32_t Number) {
  Reg Variable = Zero;
  for (const Instr &I : F.Code) {
    if (const auto Store = I.get<op::Store>();
        Store && Variable == Zero && F.Code[Store->Value].is<op::Param>() &&
        F.Code[Store->Value].as<op::Param>().Number == Number)
      Variable = Store->Address;
    else if (Variable != Zero && llvm::is_contained(I.operands(), Variable))
      return true;
  }
  return Variable == Zero || llvm::any_of(F.Args, [&](const Argument &A) {
           return A.Value == Variable;
         });
}

namespace {

/// What an entry does with the parameters that it may take a handle through.
enum class Handling : uint8_t { Ignores, Uses, Takes };

} // namespace

static Handling handlingOf(const Conduct *Own, const Entry &Each) {
  if (!Own || !Own->Summarised)
    return Handling::Takes;
  const Summary &S = *Own->Summarised;
  auto IsGiven = [&](const Term *T) {
    return T && T->anyPart([&](const Term &Part) {
      return Part.K == Term::Param && (Each.TakesBack >> Part.Imm & 1);
    });
  };
  auto Holds = [&](const Value &V) {
    return llvm::any_of(V, [&](const Alternative &A) { return IsGiven(A.Is); });
  };
  if (llvm::any_of(S.Effects,
                   [&](const Effect &E) {
                     return E.K != Effect::Use && IsGiven(E.On);
                   }) ||
      llvm::any_of(S.Stores, [&](const Summary::Store &Store) {
        return Holds(Store.New);
      }))
    return Handling::Takes;
  if (Holds(S.Result) || !S.Returns || !S.Handovers.empty() ||
      llvm::any_of(S.Effects, [&](const Effect &E) {
        return E.isWork() || IsGiven(E.On);
      }))
    return Handling::Uses;
  // A plain method that only prints the handle, or asks about it, is no
  // `deallocate`.
  const bool Reads = llvm::any_of(
      llvm::seq<uint32_t>(Own->Of->Params.size()), [&](uint32_t Number) {
        return (Each.TakesBack >> Number & 1) && reads(*Own->Of, Number);
      });
  return Reads && (!Each.Implements || Own->Of->is(Function::ReturnsValue))
             ? Handling::Uses
             : Handling::Ignores;
}

/// The entry of \p Table that should take its handles back, if none does.
static const Function *idleDeallocate(const Accesses &Index, uint64_t Table) {
  const Function *Idle = nullptr;
  for (const Entry &Each : Index.unit().Entries) {
    if (Each.Table != Table || Each.TakesBack == 0)
      continue;
    const Conduct *Own = Index.conduct(Index.unit(), Each.Function);
    const Handling How = handlingOf(Own, Each);
    if (How == Handling::Takes)
      return nullptr;
    if (How == Handling::Ignores && !Idle)
      Idle = Own->Of;
  }
  return Idle;
}

std::vector<BrokenAllocator> brokenAllocators(const Accesses &Index) {
  std::vector<BrokenAllocator> Result;
  for (const Entry &Each : Index.unit().Entries) {
    const Function &F = Index.unit().Functions[Each.Function];
    if (!Each.HandsOut || !F.is(Function::HasBody) ||
        !F.is(Function::Reported) ||
        Index.calls().involvement(F) != Involvement::Lifetimes ||
        (Each.IsMethod &&
         Index.visibility(recordOf(F), Index.unit()) != Visibility::Local))
      continue;
    const Summary *S = Index.conduct(F).Summarised.get();
    const Summary::Handover *Gives = S ? contractOf(F, *S).Gives : nullptr;
    if (const Function *Idle = Gives && Gives->KeyOf.empty()
                                   ? idleDeallocate(Index, Each.Table)
                                   : nullptr)
      Result.push_back({&F, Idle, Gives});
  }
  return Result;
}

} // namespace cudaleak::flow
