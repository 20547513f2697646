// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// The rules that lowering has to keep to, and that the interpreter relies on.

#include "ir/Verify.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

using namespace llvm;

namespace cudaleak::ir {

namespace {

bool givesValue(const Instr &I) {
  return isInvariant(I) ||
         I.is<op::Unknown, op::Unwinding, op::Field, op::Element, op::Arith,
              op::Compare, op::Load, op::Clone, op::New, op::Call, op::Status,
              op::Acquire, op::Save, op::Switch, op::Measure, op::HasFailed,
              op::Catches>();
}

SmallVector<Label, 2> jumpsOf(const Instr &I) {
  if (const auto Branch = I.get<op::Branch>())
    return {Branch->Then, Branch->Else};
  if (const auto Goto = I.get<op::Goto>())
    return {Goto->To};
  if (const auto Throw = I.get<op::Throw>())
    return {Throw->To};
  if (const auto Call = I.get<op::Call>())
    return {Call->OnThrow};
  if (const auto Allocate = I.get<op::Allocate>())
    return {Allocate->OnThrow};
  return {};
}

bool hasValidIndex(const Instr &I, const Function &F) {
  const Unit &U = *F.Parent;
  // Entry 0 of a unit's table stands for none.
  auto IsIn = [](uint32_t Index, const auto &Table) {
    return Index != 0 && Index < Table.size();
  };
  switch (I.opcode()) {
  case Opcode::Param:
    return I.as<op::Param>().Number < F.Params.size();
  case Opcode::Local:
    return I.as<op::Local>().Index < F.Locals.size();
  case Opcode::Global:
    return IsIn(I.as<op::Global>().Index, U.Globals);
  case Opcode::Function:
    return IsIn(I.as<op::Function>().Index, U.Functions);
  case Opcode::Field:
    return IsIn(I.as<op::Field>().Index, U.Fields);
  case Opcode::Acquire:
    return IsIn(I.as<op::Acquire>().Family, U.Families);
  case Opcode::Release:
    return IsIn(I.as<op::Release>().Family, U.Families);
  case Opcode::Activate:
    return IsIn(I.as<op::Activate>().Family, U.Families);
  case Opcode::Undo:
    return IsIn(I.as<op::Undo>().Family, U.Families);
  case Opcode::Save:
    return IsIn(I.as<op::Save>().Family, U.Families);
  case Opcode::Switch:
    return IsIn(I.as<op::Switch>().Family, U.Families);
  case Opcode::Free:
    return I.as<op::Free>().Record < U.Records.size();
  case Opcode::Throw:
    return I.as<op::Throw>().Thrown < U.Thrown.size();
  case Opcode::Call:
    return I.as<op::Call>().FirstArg + I.as<op::Call>().NumArgs <=
           F.Args.size();
  case Opcode::Target:
    return I.as<op::Target>().Name < F.NumLabels &&
           I.as<op::Target>().Loop <= F.Loops.size();
  default:
    return true;
  }
}

/// What is wrong with an instruction, or null. \p Positions says where each
/// label is first placed.
const char *faultOf(const Function &F, Reg At, ArrayRef<Reg> Positions) {
  const Instr &I = F.Code[At];
  if (I.site() >= F.Parent->Sites.size() || !hasValidIndex(I, F))
    return "an index is out of range";
  if (const auto Target = I.get<op::Target>();
      Target && Positions[Target->Name] != At)
    return "its label is placed twice";

  auto IsReadable = [&](Reg R) { return R < At && givesValue(F.Code[R]); };
  const auto Call = I.get<op::Call>();
  if (!all_of(I.operands(), IsReadable) ||
      (Call && !all_of(F.args(*Call), [&](const Argument &Each) {
         return IsReadable(Each.Value);
       })))
    return "it reads a register that has no value yet";

  for (const Label To : jumpsOf(I)) {
    if (To == 0)
      continue;
    if (To >= F.NumLabels || Positions[To] == 0)
      return "it jumps to a label that is not placed";
    const auto Target = F.Code[Positions[To]].as<op::Target>();
    if (Positions[To] < At &&
        (!Target.startsLoop() || F.loopAt(Target).End <= At))
      return "it jumps back, but not to the start of a loop that holds it";
  }
  return nullptr;
}

Error verify(const Function &F) {
  if (F.Code.size() <= Anything || constantOf(F.Code[Zero]) != 0 ||
      !F.Code[Anything].is<op::Unknown>() || !F.Code.back().is<op::Return>())
    return createStringError("'" + F.Name + "' starts or ends wrongly");
  std::vector<Reg> Positions(F.NumLabels);
  for (const Reg At : reverse(seq<Reg>(F.Code.size())))
    if (const auto Target = F.Code[At].get<op::Target>();
        Target && Target->Name < F.NumLabels)
      Positions[Target->Name] = At;
  for (const Reg At : seq<Reg>(Anything + 1, F.Code.size()))
    if (const char *Fault = faultOf(F, At, Positions))
      return createStringError("%" + Twine(At) + " of '" + F.Name +
                               "': " + Fault);
  return Error::success();
}

} // namespace

Error verify(const Unit &U) {
  for (const Function &F : U.Functions) {
    if (F.Record >= U.Records.size() || F.Site >= U.Sites.size())
      return createStringError("'" + F.Name + "': an index is out of range");
    if (F.is(Function::HasBody))
      if (Error Failure = verify(F))
        return Failure;
  }
  return Error::success();
}

} // namespace cudaleak::ir
