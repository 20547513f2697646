// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Follows control flow, and reads and writes memory.

#include "flow/exec/Execution.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/SaveAndRestore.h"

namespace cudaleak::flow {

static constexpr size_t BaseSteps = 20'000, StepsPerInstr = 25;
static constexpr int64_t BaseFuel = 100'000, FuelPerInstr = 100;

const Trace *Execution::trace(Place At, const Trace *Inner, bool IsImplicit) {
  // A stub has no sites of its own.
  if (Inner && !Inner->At)
    Inner = Inner->Inner;
  const Trace *T = &Traces.emplace_back(Trace{At, IsImplicit, Inner});
  for (const Frame *In = Top; In && In->Caller; In = In->Caller)
    T = &Traces.emplace_back(
        Trace{In->CallSite, In->IsImplicit, T->At ? T : T->Inner});
  return T;
}

void Execution::run(const Function &F, size_t Patience) {
  Book.Subject = &F;
  Fuel = BaseFuel + FuelPerInstr * static_cast<int64_t>(F.Code.size());
  Alg.diagram().allowSteps(Patience *
                           (BaseSteps + StepsPerInstr * F.Code.size()));
  Frame Outermost{F};
  enter(Outermost);
  Result = Outermost.Result;
}

void Execution::enter(Frame &New) {
  New.FirstSlot = NumSlots;
  NumSlots += static_cast<int64_t>(New.F.Slots.size());
  New.Regs.resize(New.F.Code.size());
  New.Waiting.resize(New.F.NumLabels);
  New.Anchors.resize(New.F.NumLabels);
  const llvm::SaveAndRestore Restore(Top, &New);
  runRange(Anything + 1, New.F.Code.size());
  // Only a jump back into the middle of another loop is left over.
  for (Label L = 1; L < New.F.NumLabels; ++L)
    arrive(L);
}

Cond Execution::arrive(Label L) {
  NumWaiting -= Top->Waiting[L] ? 1 : 0;
  return std::exchange(Top->Waiting[L], Cond());
}

void Execution::jump(Label L, Cond When) {
  if (!When)
    return;
  Cond &Target = L ? Top->Waiting[L] : Top->Caller ? Top->Throws : Throws;
  if (!Target && (L || Top->Caller))
    ++NumWaiting;
  if (L)
    Top->Anchors[L] = Diagram::later(Alg.diagram().anchor(),
                                     Target ? Top->Anchors[L] : nullptr);
  Target |= When;
}

void Execution::runRange(size_t Begin, size_t End) {
  const Function &F = Top->F;
  for (size_t At = Begin; At < End && !gaveUp(); ++At) {
    const Instr &I = F.Code[At];
    if (I.Op == Opcode::Label && I.Imm != 0) {
      const Loop &L = F.Loops[I.Imm - 1];
      const size_t LoopEnd = std::min<size_t>(L.End, End);
      runLoop(At, L, LoopEnd);
      At = LoopEnd - 1;
    } else if (I.Op == Opcode::Label) {
      // The tests after a join follow those of all its branches.
      if (Top->Waiting[I.Target])
        Alg.diagram().setAnchor(
            Diagram::later(Top->Anchors[I.Target],
                           Running ? Alg.diagram().anchor() : nullptr));
      Running |= arrive(I.Target);
      if (LoopDepth == 0 && NumWaiting <= 1)
        Alg.diagram().mayEndChapter();
    } else if (I.Op == Opcode::Unwind) {
      Unwinding += I.Imm;
    } else if (Running && I.Op > Opcode::Function) {
      OutOfSteps = --Fuel < 0;
      if (Level == Detail::SomePaths &&
          (I.Op == Opcode::Call || I.Op == Opcode::Branch))
        prune();
      if (!repeatsFailure(At))
        step(I, Top->Regs[At]);
    }
  }
}

/// A check macro may name its argument again to print the status. A call that
/// has just failed is taken to fail in the same way, and so to do nothing.
bool Execution::repeatsFailure(Reg Call) {
  const Instr &I = Top->F.Code[Call];
  if ((I.Op != Opcode::Status && I.Op != Opcode::Call) ||
      I.Type != Sort::Status || place(I).site().Macro == 0)
    return false;
  const Site &Here = place(I).site();
  llvm::erase_if(Top->MacroCalls, [&](Reg Earlier) {
    const Site &There = place(Top->F.Code[Earlier]).site();
    return Earlier >= Call || There.Line != Here.Line ||
           There.Column != Here.Column;
  });
  for (const Reg Earlier : Top->MacroCalls) {
    if (place(Top->F.Code[Earlier]).site().Callee == Here.Callee &&
        !Running.meets(Alg.equals(reg(Earlier), 0))) {
      Top->Regs[Call] = reg(Earlier);
      return true;
    }
  }
  Top->MacroCalls.push_back(Call);
  return false;
}

Value Execution::reg(Reg R) {
  const Instr &I = Top->F.Code[R];
  const Unit &In = *Top->F.Parent;
  switch (I.Op) {
  case Opcode::Const:
    return Alg.constant(I.Imm);
  case Opcode::Param:
    if (!Top->Caller)
      return Alg.leaf(Term::Param, I.Imm, nullptr, I.Type);
    if (static_cast<size_t>(I.Imm) < Top->Args.size())
      return Top->Args[I.Imm];
    break;
  case Opcode::Local:
    return Alg.leaf(Term::Local, Top->FirstSlot + I.Imm, &Top->F.Slots[I.Imm]);
  case Opcode::Global:
    return Alg.leaf(Term::Global, static_cast<int64_t>(In.Globals[I.Imm].Id),
                    &In.Globals[I.Imm]);
  case Opcode::Function:
    return Alg.leaf(Term::Function,
                    reinterpret_cast<intptr_t>(&In.Functions[I.Imm]),
                    &In.Functions[I.Imm]);
  default:
    // A jump may have gone past the instruction.
    if (!Top->Regs[R].empty())
      return Top->Regs[R];
  }
  return Alg.symbol(Term::Opaque, I.Type);
}

Value Execution::load(const Value &Address, Sort Of) {
  Value Loaded;
  for (auto [Guard, T] : Address) {
    if (T->K == Term::Const)
      Loaded.add(Guard, Alg.symbol(Term::Opaque, Of));
    else
      Loaded.add(Guard, Mem.read(T, Of));
  }
  Loaded = Alg.limit(Loaded.on(Running));
  if (Level == Detail::Full || Loaded.only())
    return Loaded;
  Loaded = coarsen(Loaded, Address.only(), Of);
  // Reading it again has to give the same.
  if (Address.only() && Loaded.only())
    Mem.write(Mem.cell(Address.only(), Of), Loaded,
              storeGuard(Address.only(), Cond::always()), nullptr);
  return Loaded;
}

/// Where no other path can still see the cell, a store need not say which paths
/// it is for. That keeps the conditions of straight code small.
Cond Execution::storeGuard(const Term *Address, Cond When) const {
  const bool OthersSeeIt =
      NumWaiting > 0 ||
      (Address->object()->K != Term::Local && (Returns || Throws || Finishes));
  return OthersSeeIt ? Running & When : When;
}

void Execution::store(const Value &Address, const Value &New, Sort Of,
                      Cond When, bool IsStep, const Trace *At) {
  for (auto [Guard, T] : Address) {
    const Cond Here = When & Guard;
    if (T->object()->K == Term::Const || !Here.meets(Running))
      continue;
    Memory::Cell &C = Mem.cell(T, Of);
    const Cond Where = storeGuard(T, Here);
    if (Level != Detail::Full && !Where.isAlways() && !C.Holds.only())
      C.Holds = coarsen(C.Holds, T, Of);
    // What the analysis has lost sight of may well keep a callee from storing.
    for (auto [Held, Old] : C.Holds)
      if (Old->K == Term::Handle && When.dependsOn(isBlurredTest))
        Book.resource(Old).Excused |= Here & Running & Held;
    Book.noteStore(C, New, Here & Running, At);
    if (LoopDepth > 0 && IsStep)
      Steps.emplace_back(&C, C.Holds);
    if (const Term *Array = T->array();
        Array && LoopDepth > 0 && !llvm::is_contained(WrittenArrays, Array))
      WrittenArrays.push_back(Array);
    Mem.write(C, New, Where, At);
  }
}

void Execution::fill(const Value &Address, FillMode Mode, Cond When) {
  auto IsLive = [&](const Term *T) {
    T = T->object();
    return T->K == Term::Handle ? Book.resource(T).Live
                                : Cond::when(T->K == Term::Heap);
  };
  for (auto [Guard, T] : Address) {
    if (T->object()->K == Term::Const)
      continue;
    // The flags beside a handle say whether it is owned, so they stay too.
    bool HoldsHandle = false;
    if (Mode == FillMode::Clobber)
      Mem.forEachCell(T, [&](Memory::Cell &C) {
        for (auto [Where, Held] : C.Holds)
          HoldsHandle |= C.Address->K == Term::Field && C.Address != T &&
                         (Where & IsLive(Held)).meets(Running);
      });
    if (!HoldsHandle)
      Mem.fill(T, Mode, storeGuard(T, When & Guard), [&](const Term *Held) {
        return Mode == FillMode::Clobber ? IsLive(Held) : Cond();
      });
  }
}

void Execution::copy(const Value &To, const Value &From, Cond When,
                     const Trace *At) {
  for (auto [FromGuard, Source] : From) {
    llvm::SmallVector<Memory::Cell> Written;
    Mem.forEachCell(Source, [&](Memory::Cell &C) {
      if (Memory::isInObject(C.Address, Source))
        Written.push_back(C);
    });
    for (auto [ToGuard, Target] : To) {
      const Cond Here = When & FromGuard & ToGuard;
      if (Target == Source || Target->object()->K == Term::Const ||
          !Here.meets(Running))
        continue;
      const auto [Mode, Original] = Mem.background(Source, Here & Running);
      // Where the copy is not followed, neither is what it holds.
      if (const Term *In = Target->object();
          In->K != Term::Local && In->K != Term::Heap && !comesFromCaller(In))
        Book.escape(Source, EscapeMode::Contents, Here & Running,
                    "stored where it is not followed");
      Mem.fill(
          Target, Mode, storeGuard(Target, Here),
          [](const Term *) { return Cond(); }, Original);
      for (const Memory::Cell &C : Written)
        store(Mem.rebase(C.Address, Source, Target), C.Holds.on(Running), C.Of,
              Here, false, At);
    }
  }
}

void Execution::step(const Instr &I, Value &Out) {
  const Unit &In = *Top->F.Parent;
  auto Access = [&](const Value &Address) {
    if (llvm::any_of(Address, [](const Alternative &A) {
          return A.Is->object()->K == Term::Handle;
        }))
      perform({.K = Effect::Use, .At = here(I)}, Address);
    return Address;
  };
  switch (I.Op) {
  case Opcode::Unknown:
    Out = Alg.symbol(Term::Opaque, I.Type);
    break;
  case Opcode::Unwinding:
    Out = Alg.offset(Alg.leaf(Term::Unwinding, 0, nullptr, Sort::Unsigned),
                     Unwinding);
    break;
  case Opcode::Field:
    Out = {};
    for (auto [Guard, T] : reg(I.A))
      Out.add(Guard, Alg.field(T, In.Fields[I.Imm]));
    break;
  case Opcode::Index:
    Out = Alg.combine(reg(I.A), reg(I.B), [&](const Term *L, const Term *R) {
      return Alg.index(L, R);
    });
    break;
  case Opcode::Arith:
    Out = Alg.arith(Operator{I.Mode}, reg(I.A), reg(I.B), I.Type, I.Imm);
    break;
  case Opcode::Compare:
    noteAudit(reg(I.A), reg(I.B));
    Out = Alg.boolean(Alg.compare(Operator{I.Mode}, reg(I.A), reg(I.B)));
    break;
  case Opcode::Load:
    Out = load(I.Site ? Access(reg(I.A)) : reg(I.A), I.Type);
    break;
  case Opcode::Store:
    // As in `if (!ready()) { Status = ErrorNotReady; goto Done; }`.
    if (const Instr &New = Top->F.Code[I.B];
        (I.Mode & StoreAssigned) && I.Type == Sort::Status &&
        New.Op == Opcode::Const && New.Imm != 0 && NumWaiting > 0)
      Failed |= Running;
    if ((I.Mode & StoreRecorded) && !Book.Handlers.empty())
      perform({.K = Effect::Acts});
    store(I.Site ? Access(reg(I.A)) : reg(I.A), reg(I.B), I.Type,
          Cond::always(), I.Mode & StoreStep, I.Site ? here(I) : nullptr);
    break;
  case Opcode::Fill:
    if (FillMode{I.Mode} == FillMode::Copy)
      copy(reg(I.A), reg(I.B), Cond::always(), I.Site ? here(I) : nullptr);
    else
      fill(reg(I.A), FillMode{I.Mode}, Cond::always());
    break;
  case Opcode::New:
    Out = Alg.fresh({.K = Term::Heap,
                     .Mode = I.Mode,
                     .Of = Sort::Pointer,
                     .Min = HeapMode{I.Mode} == HeapMode::Nullable ? 0 : 4096,
                     .From = I.Site ? here(I) : nullptr});
    break;
  case Opcode::Call:
    Out = call(I);
    break;
  case Opcode::Mark:
    return mark(I);
  case Opcode::Allocate:
    if (Opts.AssumeCallsThrow)
      jump(I.Target, assumeThrow(here(I)));
    break;
  case Opcode::Throw:
    raise({Running, here(I)},
          I.Imm ? Alg.leaf(Term::Type,
                           reinterpret_cast<intptr_t>(&In.Thrown[I.Imm]),
                           &In.Thrown[I.Imm])
                : Value::select(Failed, Thrown, Alg.zero()));
    [[fallthrough]];
  case Opcode::Goto:
    return jump(I.Target, std::exchange(Running, Cond()));
  case Opcode::Catches: {
    // Mode is set for std::exception, which an unknown exception is taken for.
    Cond Matches;
    for (auto [Guard, T] : Thrown) {
      if (T->K == Term::Type)
        Matches |= Guard & Cond::when(llvm::is_contained(
                               static_cast<const ThrownType *>(T->Ref)->Hashes,
                               static_cast<uint64_t>(I.Imm)));
      else if (Guard.meets(Running))
        Matches |=
            I.Mode ? Guard
                   : Guard - Alg.less(Alg.symbol(Term::Opaque, Sort::Bool), 1);
    }
    Out = Alg.boolean(Matches);
    break;
  }
  case Opcode::Branch:
    return branch(I);
  case Opcode::Return:
    Top->Result = Alg.limit(Value::select(Running, reg(I.A), Top->Result));
    NumWaiting += Top->Caller && !Top->Returns ? 1 : 0;
    (Top->Caller ? Top->Returns : Returns) |= std::exchange(Running, Cond());
    break;
  case Opcode::Exit:
    return exit(I);
  default:
    Out = toolkit(I);
  }
}

void Execution::branch(const Instr &I) {
  const Cond Test = ~Alg.equals(reg(I.A), 0);
  const Cond Taken = Running & Test, Other = Running - Test;
  Variable *const Before = Alg.diagram().anchor();
  if (Taken && Other) {
    Alg.diagram().near(Test);
    const Instr &Operand = Top->F.Code[I.A];
    auto IsFlag = [](const Instr &Read) {
      return Read.Op == Opcode::Load &&
             (Read.Type == Sort::Bool || Read.Type == Sort::Signed);
    };
    const bool TestsMode = Operand.Op == Opcode::Compare &&
                           Operator{Operand.Mode} <= Operator::NotEqual &&
                           IsFlag(Top->F.Code[Operand.A]) &&
                           Top->F.Code[Operand.B].Op == Opcode::Const;
    if (I.Site)
      Book.Decisions.push_back({place(I), Running, Test,
                                IsFlag(Operand) || TestsMode, IsFlag(Operand)});
  }
  // What the test guards comes next, and its own tests go next to this one.
  Variable *const Guarded = Alg.diagram().anchor();
  const Instr &Next = &I == &Top->F.Code.back() ? I : *std::next(&I);
  for (auto [To, When] : {std::pair(I.Target, Taken), {I.Else, Other}}) {
    const bool IsNext = Next.Op == Opcode::Label && Next.Target == To;
    Alg.diagram().setAnchor(IsNext ? Guarded : Diagram::later(Before, Guarded));
    jump(To, When);
  }
  Running = {};
}

void Execution::exit(const Instr &I) {
  const Cond Zero = Running & Alg.equals(reg(I.A), 0);
  ZeroExits |= Zero;
  if (I.Mode && !Top->Caller)
    Finishes |= Zero;
  FatalCleanup |= onShutdown(Running);
  Running = {};
}

void Execution::raise(Throw T, const Value &Type) {
  if (!T.When)
    return;
  Thrown = Alg.limit(Value::select(T.When, Type, Thrown));
  Failed |= T.When;
  ThrowSites.push_back(T);
  AllThrows.push_back(T);
}

void Execution::mark(const Instr &I) {
  const auto Kind = MarkKind{I.Mode};
  switch (Kind) {
  case MarkKind::Return:
  case MarkKind::Jump:
    if (!Top->Caller)
      Departures.push_back({Running, place(I), Kind, I.Imm != 0});
    return;
  case MarkKind::Try:
    Top->TryTimes.resize(std::max<size_t>(Top->TryTimes.size(), I.Imm + 1));
    Top->TryTimes[I.Imm] = Book.Effects.size();
    return;
  case MarkKind::Handler:
    for (Throw &T : ThrowSites)
      T.When -= Running;
    if (!Top->Caller && static_cast<size_t>(I.Imm) < Top->TryTimes.size())
      Book.Handlers.push_back(
          {place(I), Running, Top->TryTimes[I.Imm], Book.Effects.size()});
    return;
  case MarkKind::Success:
    return perform({.K = Effect::Success});
  case MarkKind::Failure:
    return perform({.K = Effect::Failure});
  case MarkKind::Acts:
    return Book.Handlers.empty() ? void() : perform({.K = Effect::Acts});
  case MarkKind::Skip:
    return perform({.K = Effect::Skip});
  case MarkKind::TestFails:
    if (I.Imm)
      Failed |= Running;
    return perform({.K = Effect::TestFails, .Mode = I.Imm != 0});
  case MarkKind::Launch:
    setLastStatus({});
    perform({.K = Effect::MakesContext});
    return perform({.K = Effect::Work, .At = here(I)});
  case MarkKind::Wait:
    return perform({.K = Effect::Wait, .At = here(I)});
  case MarkKind::NeedsContext:
    return Book.perform({.K = Effect::NeedsContext,
                         .When = Running & reg(I.A).is(Alg.zero()),
                         .At = here(I)},
                        {}, Running);
  case MarkKind::MakesContext:
    return perform({.K = Effect::MakesContext});
  case MarkKind::Thread:
    for (auto [Guard, T] : reg(I.A))
      if (T->K == Term::Function)
        ThreadEntries.push_back(&T->function());
  }
}

} // namespace cudaleak::flow
