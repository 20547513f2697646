// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Notes the files and records that a defect rests on, so that a run on some
/// files can show the defects that they bring about elsewhere.

#include "flow/ownership/UnitJudge.h"

namespace cudaleak::flow {

void UnitJudge::Grounds::add(const Function &F) {
  if (const Function *Body = Whole.definition(F))
    llvm::append_range(All, Whole.reachedFiles(*Body));
}

void UnitJudge::Grounds::add(const Unit &In) {
  All.push_back(groundOf(In.File));
  for (const Report *R : Whole.reports(In))
    add(*R->Of);
}

void UnitJudge::Grounds::add(const Record &R, const Unit &In) {
  All.push_back(R.Id);
  for (const uint32_t Member :
       {R.Destructor, R.Destroy, R.CopyConstructor, R.CopyAssignment,
        R.MoveConstructor, R.MoveAssignment})
    add(In.Functions[Member]);
  for (const uint32_t Method : R.Methods)
    add(In.Functions[Method]);
}

/// A function that only passes the field on may be its teardown, once its
/// callee releases it.
void UnitJudge::Grounds::add(const Field &Part) {
  add(recordOf(Part), *Part.Parent);
  std::vector<const Unit *> Units = Whole.sharers(Part);
  Units.push_back(Part.Parent);
  for (const Unit *In : Units)
    for (const Function &F : In->Functions)
      if (llvm::any_of(F.Code, [&](const Instr &I) {
            return I.Op == Opcode::Field && In->Fields[I.Imm].Id == Part.Id;
          }))
        add(F);
}

void UnitJudge::ground(llvm::function_ref<void()> Judge,
                       llvm::function_ref<void(Grounds &)> List) {
  const size_t First = Found.size();
  Judge();
  if (Found.size() == First)
    return;
  Grounds On{Whole};
  List(On);
  llvm::sort(On.All);
  On.All.erase(llvm::unique(On.All), On.All.end());
  for (Candidate &C : llvm::drop_begin(Found, First))
    C.Fault.Known.Grounds = On.All;
}

} // namespace cudaleak::flow
