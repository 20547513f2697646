// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Emits instructions, cleanups and loops.

#include "lower/Emitter.h"
#include "llvm/ADT/STLExtras.h"

namespace cudaleak::lower {

Emitter::Emitter(Function &F) : F(F) {
  F.Flags |= Function::HasBody;
  F.Code = {op::Const{0}, op::Unknown{}};
}

Reg Emitter::emit(const Instr &I) {
  F.Code.push_back(I);
  return F.Code.size() - 1;
}

Reg Emitter::param(llvm::StringRef Name, Sort Of) {
  F.Params.emplace_back(Name);
  return emit(op::Param{static_cast<uint32_t>(F.Params.size() - 1), Of});
}

Reg Emitter::local(llvm::StringRef Name, uint32_t LastLine, HandleType Type) {
  // A fix cannot name a variable where another one may hide it.
  if (!Name.empty())
    if (uint32_t &Outer = Named[Name];
        Outer && F.Locals[Outer - 1].LastLine >= LastLine)
      F.Locals[Outer - 1].LastLine = 0;
  F.Locals.push_back({Name.str(), LastLine, Type});
  Named[Name] = F.Locals.size();
  return emit(op::Local{static_cast<uint32_t>(F.Locals.size() - 1)});
}

void Emitter::store(Reg Address, Reg Value, Sort Of, SiteId At, uint8_t Flags) {
  if (at(Value).is<op::Arith>())
    Flags |= StoreStep;
  emit(op::Store{Address, Value, Of, At, Flags});
}

Reg Emitter::arith(Operator Op, Reg L, Reg R, Sort Of, int64_t Name) {
  if (L == Anything || R == Anything)
    return unknown(Of);
  return emit(op::Arith{Op, L, R, Of, Name});
}

Reg Emitter::call(op::Call Call, llvm::ArrayRef<Argument> Args) {
  Args = Args.take_front(std::numeric_limits<uint8_t>::max());

  Call.NumArgs = Args.size();
  Call.FirstArg = F.Args.size();
  Call.OnThrow = route(Handler);
  llvm::append_range(F.Args, Args);
  return emit(Call);
}

void Emitter::branch(Reg Test, Label Then, Label Else, SiteId At) {
  if (const std::optional<int64_t> Known = constantOf(at(Test)))
    return jump(*Known != 0 ? Then : Else);
  emit(op::Branch{Test, Then, Else, At});
}

void Emitter::when(Reg Test, llvm::function_ref<void()> Then) {
  const Label Yes = label(), After = label();
  branch(Test, Yes, After);
  place(Yes);
  const size_t Depth = depth();
  Then();
  popCleanups(Depth);
  place(After);
}

Reg Emitter::select(Reg Test, Reg Then, Reg Else, Sort Of) {
  const Reg Result = local();
  store(Result, Else, Of);
  when(Test, [&] { store(Result, Then, Of); });
  return load(Result, Of);
}

void Emitter::pushCleanup(std::function<void()> Emit, Runs When, bool IsInert) {
  Cleanups.push_back({std::move(Emit), When, IsInert});
}

Label Emitter::route(Destination D, size_t Below) {
  for (size_t I = std::min(Below, depth()); I > D.Depth; --I) {
    Cleanup &C = Cleanups[I - 1];
    if (C.When == Runs::Never ||
        (C.When == Runs::WhenUnwinding && D.How != Destination::Unwind) ||
        (C.When == Runs::UnlessReturning && D.How == Destination::Return))
      continue;
    for (const Route &Known : C.Routes)
      if (Known.To.To == D.To)
        return Known.Entry;
    const Label Next = route(D, I - 1);
    return C.Routes.emplace_back(Route{D, label(), Next}).Entry;
  }
  return D.To;
}

void Emitter::placeRouted(Label L) {
  for (Cleanup &C : Cleanups)
    llvm::erase_if(C.Routes, [&](const Route &R) {
      if (R.To.To == L)
        place(R.Entry);
      return R.To.To == L;
    });
  place(L);
}

void Emitter::popCleanups(size_t Depth) {
  while (Cleanups.size() > Depth) {
    const Cleanup C = std::move(Cleanups.back());
    Cleanups.pop_back();
    if (C.When == Runs::Always || C.When == Runs::UnlessReturning)
      C.Emit();
    if (C.Routes.empty())
      continue;
    const Label After = label();
    jump(After);
    for (auto [D, Entry, Next] : C.Routes) {
      place(Entry);
      const bool Unwinds = D.How == Destination::Unwind;
      if (Unwinds)
        emit(op::Unwind{1});
      C.Emit();
      if (Unwinds)
        emit(op::Unwind{-1});
      jump(Next);
    }
    place(After);
  }
}

void Emitter::finish() {
  // A loop runs from a label to the last jump back to it.
  std::vector<uint32_t> Positions(F.NumLabels), Ends(F.NumLabels);
  for (auto [Position, I] : llvm::enumerate(F.Code)) {
    auto NoteJump = [&](Label To) {
      if (Positions[To] != 0)
        Ends[To] = Position + 1;
    };
    if (const auto Target = I.get<op::Target>()) {
      Positions[Target->Name] = Position;
    } else if (const auto Goto = I.get<op::Goto>()) {
      NoteJump(Goto->To);
    } else if (const auto Branch = I.get<op::Branch>()) {
      NoteJump(Branch->Then);
      NoteJump(Branch->Else);
    }
  }
  // Going backwards, extend each loop over those that start inside it.
  std::vector<std::pair<uint32_t, uint32_t>> Later;
  for (uint32_t Position = F.Code.size(); Position-- > 0;) {
    const auto Start = F.Code[Position].get<op::Target>();
    if (!Start || Ends[Start->Name] == 0)
      continue;
    Loop L = LoopTests.lookup(Start->Name);
    L.End = Ends[Start->Name];
    for (; !Later.empty() && Later.back().first < L.End; Later.pop_back())
      L.End = std::max(L.End, Later.back().second);
    Later.emplace_back(Position, L.End);
    F.Loops.push_back(L);
    F.Code[Position] =
        op::Target{Start->Name, static_cast<uint32_t>(F.Loops.size())};
  }
}

} // namespace cudaleak::lower
