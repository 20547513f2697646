// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Reads registers, and builds traces.

#include "flow/exec/Frames.h"

namespace cudaleak::flow {

void Frames::push(const Function &F, llvm::ArrayRef<Value> Args, Place Call,
                  bool IsImplicit) {
  assert(F.is(Function::HasBody));
  Stack.push_back({&F, Args, Call, IsImplicit, NumLocals,
                   std::vector<Value>(F.Code.size())});
  NumLocals += static_cast<int64_t>(F.Locals.size());
}

Value Frames::reg(Reg R) const {
  const Frame &Top = Stack.back();
  const Instr &I = Top.F->Code[R];
  Algebra &Alg = Run.Alg;
  switch (I.opcode()) {
  case Opcode::Const:
    return Alg.constant(I.as<op::Const>().Number);
  case Opcode::Param: {
    const auto [Number, Type] = I.as<op::Param>();
    if (depth() == 0)
      return Alg.leaf(Term::Param, Number, nullptr, Type);
    if (Number < Top.Args.size())
      return Top.Args[Number];
    break;
  }
  case Opcode::Local: {
    const uint32_t Index = I.as<op::Local>().Index;
    return Alg.leaf(Term::Local, Top.FirstLocal + Index, &Top.F->Locals[Index]);
  }
  case Opcode::Global: {
    const Global &Named = unit().Globals[I.as<op::Global>().Index];
    return Alg.leaf(Term::Global, static_cast<int64_t>(Named.Id), &Named);
  }
  case Opcode::Function: {
    const Function *Named = Top.F->functionAt(R);
    return Alg.leaf(Term::Function, reinterpret_cast<intptr_t>(Named), Named);
  }
  default:
    // A jump may have gone past the instruction.
    if (!Top.Regs[R].empty())
      return Top.Regs[R];
  }
  return Alg.symbol(Term::Opaque, I.type());
}

const Trace *Frames::trace(Place At, const Trace *Inner, bool IsImplicit) {
  // A stub has no sites of its own.
  auto Skip = [](const Trace *T) { return T && !T->At ? T->Inner : T; };
  Traces &All = *Run.OwnTraces;
  const Trace *T = &All.emplace_back(Trace{At, IsImplicit, Skip(Inner)});
  for (const Frame &In :
       llvm::reverse(llvm::ArrayRef(Stack).take_back(depth())))
    T = &All.emplace_back(Trace{In.Call, In.IsImplicit, Skip(T)});
  return T;
}

bool Frames::repeatsFailure(Reg Call, Cond Running) {
  Frame &Top = Stack.back();
  const Instr &I = Top.F->Code[Call];
  auto SiteOf = [&](Reg R) -> const Site & {
    return unit().Sites[Top.F->Code[R].site()];
  };
  if (!I.is<op::Status, op::Call>() || I.type() != Sort::Status ||
      SiteOf(Call).Macro == 0)
    return false;
  const Site &Here = SiteOf(Call);
  llvm::erase_if(Top.MacroCalls, [&](Reg Earlier) {
    return Earlier >= Call || SiteOf(Earlier).Line != Here.Line ||
           SiteOf(Earlier).Column != Here.Column;
  });
  for (const Reg Earlier : Top.MacroCalls) {
    if (SiteOf(Earlier).Callee == Here.Callee &&
        !Running.meets(Run.Alg.equals(reg(Earlier), 0))) {
      set(Call, reg(Earlier));
      return true;
    }
  }
  Top.MacroCalls.push_back(Call);
  return false;
}

} // namespace cudaleak::flow
