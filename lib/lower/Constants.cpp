// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Looks at each instruction that has the address of such a global.

#include "lower/Constants.h"
#include "llvm/ADT/STLExtras.h"

namespace cudaleak::lower {

using namespace ir;

namespace {

/// From the least to the most that can be done to it.
enum class Usage : uint8_t { Read, Counted, Any };

uint32_t globalAt(const Function &F, Reg R) {
  return F.Code[R].get<op::Global>().value_or(op::Global()).Index;
}

/// Ex) ++Users;  Users = 0;
bool counts(const Function &F, op::Store Store) {
  const auto Step = F.Code[Store.Value].get<op::Arith>();
  if (!Step)
    return constantOf(F.Code[Store.Value]).value_or(-1) >= 0;
  const auto Old = F.Code[Step->Left].get<op::Load>();
  return (Step->Op == Operator::Add || Step->Op == Operator::Sub) && Old &&
         globalAt(F, Old->Address) == globalAt(F, Store.Address) &&
         constantOf(F.Code[Step->Right]) == 1;
}

} // namespace

void settleGlobals(Unit &U, const llvm::DenseMap<uint32_t, int64_t> &Starts) {
  if (Starts.empty() || llvm::any_of(U.Functions, [](const Function &F) {
        return F.is(Function::HasErrors);
      }))
    return;
  std::vector<Usage> Most(U.Globals.size());
  for (const Function &F : U.Functions) {
    auto Note = [&](Reg R, Usage How) {
      Most[globalAt(F, R)] = std::max(Most[globalAt(F, R)], How);
    };
    for (const Instr &I : F.Code) {
      if (const auto Store = I.get<op::Store>()) {
        Note(Store->Address, counts(F, *Store) ? Usage::Counted : Usage::Any);
        Note(Store->Value, Usage::Any);
      } else if (!I.is<op::Load>()) {
        for (const Reg Operand : I.operands())
          Note(Operand, Usage::Any);
      }
    }
    for (const Argument &A : F.Args)
      Note(A.Value, A.How == Passing::Borrowed ? Usage::Counted : Usage::Any);
  }

  for (auto [Index, Start] : Starts)
    U.Globals[Index].IsCounter = Most[Index] == Usage::Counted && Start >= 0;
  for (Function &F : U.Functions)
    for (Instr &I : F.Code)
      if (const auto Load = I.get<op::Load>())
        if (const auto Start = Starts.find(globalAt(F, Load->Address));
            Start != Starts.end() && Most[Start->first] == Usage::Read)
          I = op::Const{Start->second};
}

} // namespace cudaleak::lower
