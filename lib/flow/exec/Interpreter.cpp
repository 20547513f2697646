// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Sends each instruction to the part that executes it.

#include "flow/exec/Interpreter.h"

namespace cudaleak::flow {

ControlFlow::Leaving Interpreter::runBody(const Function &F,
                                          llvm::ArrayRef<Value> Args,
                                          Place Call, bool IsImplicit) {
  Stack.push(F, Args, Call, IsImplicit);
  Flow.enter();
  runRange(Anything + 1, F.Code.size());
  ControlFlow::Leaving Left = Flow.leave();
  Stack.pop();
  return Left;
}

void Interpreter::runRange(Reg Begin, Reg End) {
  const Function &F = Stack.function();
  for (Reg At = Begin; At < End && !gaveUp(); ++At) {
    const Instr &I = F.Code[At];
    if (const auto Target = I.get<op::Target>();
        Target && Target->startsLoop()) {
      const Reg LoopEnd = std::min(F.loopAt(*Target).End, End);
      runLoop(*this, At, LoopEnd);
      At = LoopEnd - 1;
    } else if (Target) {
      Flow.join(Target->Name);
      if (Cells.loops().Depth == 0 && Flow.numWaiting() <= 1)
        Run.Alg.diagram().mayEndChapter();
    } else if (const auto Unwind = I.get<op::Unwind>()) {
      // It counts even where no path runs, so that the pairs stay balanced.
      Flow.execute(*Unwind);
    } else if (Flow.running() && !isInvariant(I)) {
      IsOutOfFuel = --Fuel < 0;
      if (Stack.depth() == 0)
        Run.Reached.set(At);
      if (Level == Detail::SomePaths && I.is<op::Call, op::Branch>())
        Flow.prune();
      if (!Stack.repeatsFailure(At, Flow.running()))
        step(At);
    }
  }
}

/// The address of a load or a store, which uses any handle that it lies behind.
Value Interpreter::accessed(Reg Address, SiteId At) {
  Value Result = Stack.reg(Address);
  // Ex) Layer = malloc(Size); if (!Layer) complain(); Layer->Width = Width;
  for (auto [Guard, T] : Result)
    if (T->object()->isHeap(HeapMode::Nullable))
      Flow.setRunning(Flow.running() -
                      (Guard & Run.Alg.assumeUsed(T->object())));
  if (At && llvm::any_of(Result, [](const Alternative &A) {
        return A.Is->object()->K == Term::Handle;
      }))
    Toolkit.perform({.K = Effect::Use, .At = Stack.here(At)}, Result);
  return Result;
}

void Interpreter::store(op::Store I) {
  if (assignsErrorCode(Stack.function(), I) && Flow.numWaiting() > 0)
    Run.fail(Flow.running());
  if (I.Flags & StoreChangesState)
    Toolkit.execute(op::Mark{Event::ChangesState});
  const Value Address = accessed(I.Address, I.At);
  // A map that outlives the function is not taken to keep its keys.
  // Ex) Sizes[Block] = Bytes;
  if (const uint64_t Map =
          I.Flags & StoreKey ? Run.Names.idOf(Address.begin()->Is) : 0)
    return Toolkit.perform(
        {.K = Effect::Indexes, .At = Stack.here(I.At), .Part = Map},
        Stack.reg(I.Value));
  Cells.store(Address, Stack.reg(I.Value), I.Type, Cond::always(),
              I.Flags & StoreStep, Stack.hereIfAny(I.At));
}

/// A new object stays in view, so that a cycle through it can be found.
void Interpreter::share(op::Share I) {
  const Value Shared = Stack.reg(I.Object);
  if (const Term *Object = Shared.only(); Object && Object->K == Term::Heap)
    const_cast<Term *>(Object)->Mode = static_cast<uint8_t>(HeapMode::Shared);
  else
    Toolkit.perform({.K = Effect::Escape,
                     .Why = Reason::SharedPointer,
                     .At = Stack.here(I.At)},
                    Shared);
}

/// The site of an instruction, or else of the last before it that has one.
static SiteId nearestSite(const Function &F, Reg At) {
  while (At > 0 && F.Code[At].site() == 0)
    --At;
  return At > 0 ? F.Code[At].site() : F.Site;
}

void Interpreter::step(Reg At) {
  const Function &F = Stack.function();
  const Instr &I = F.Code[At];
  Algebra &Alg = Run.Alg;
  switch (I.opcode()) {
  case Opcode::Unknown:
    return Stack.set(At, Alg.symbol(Term::Opaque, I.type()));
  case Opcode::Unwinding:
    return Stack.set(
        At, Alg.offset(Alg.leaf(Term::Unwinding, 0, nullptr, Sort::Unsigned),
                       Flow.unwinding()));
  case Opcode::Field: {
    const auto [Object, Index] = I.as<op::Field>();
    Value Address;
    for (auto [Guard, T] : Stack.reg(Object))
      Address.add(Guard, Alg.field(T, F.Parent->Fields[Index]));
    return Stack.set(At, std::move(Address));
  }
  case Opcode::Element: {
    const auto [Base, Index] = I.as<op::Element>();
    return Stack.set(At, Alg.combine(Stack.reg(Base), Stack.reg(Index),
                                     [&](const Term *L, const Term *R) {
                                       return Alg.index(L, R);
                                     }));
  }
  case Opcode::Arith: {
    const auto [Op, Left, Right, Type, Query] = I.as<op::Arith>();
    return Stack.set(
        At, Alg.arith(Op, Stack.reg(Left), Stack.reg(Right), Type, Query));
  }
  case Opcode::Compare: {
    const auto Compare = I.as<op::Compare>();
    const Value Left = Stack.reg(Compare.Left),
                Right = Stack.reg(Compare.Right);
    Toolkit.noteComparison(Left, Right);
    return Stack.set(At, Alg.boolean(Alg.compare(Compare.Op, Left, Right)));
  }
  case Opcode::Load:
    return Stack.set(
        At, Cells.load(accessed(I.as<op::Load>().Address, I.site()), I.type()));
  case Opcode::Store:
    return store(I.as<op::Store>());
  case Opcode::Fill:
    return Cells.fill(Stack.reg(I.as<op::Fill>().Object),
                      I.as<op::Fill>().Mode);
  case Opcode::Copy:
    return Cells.copy(Stack.reg(I.as<op::Copy>().To),
                      Stack.reg(I.as<op::Copy>().From), Cond::always(),
                      Stack.hereIfAny(I.site()));
  case Opcode::Clone:
    return Stack.set(At, Cells.clone(Stack.reg(I.as<op::Clone>().Array)));
  case Opcode::Drop:
    return Toolkit.perform({.K = Effect::Drop, .At = Stack.here(I.site())},
                           Stack.reg(I.as<op::Drop>().Elements));
  case Opcode::Attach:
    return Run.Book.Attachments.push_back(
        {Stack.reg(I.as<op::Attach>().Value), Stack.reg(I.as<op::Attach>().To),
         Flow.running(), Stack.here(I.site())});
  case Opcode::New: {
    const HeapMode Mode = I.as<op::New>().Mode;
    return Stack.set(
        At, Alg.fresh({.K = Term::Heap,
                       .Mode = static_cast<uint8_t>(Mode),
                       .Of = Sort::Pointer,
                       .Min = Mode == HeapMode::Nullable ? 0 : LowestAddress,
                       .From = Stack.hereIfAny(I.site())}));
  }
  case Opcode::Share:
    return share(I.as<op::Share>());
  case Opcode::Escape: {
    const auto Escape = I.as<op::Escape>();
    return Toolkit.perform({.K = Effect::Escape,
                            .How = Escape.Mode,
                            .Why = Escape.Why,
                            .At = Stack.here(nearestSite(F, At))},
                           Stack.reg(Escape.Value));
  }
  case Opcode::Call:
    return Stack.set(At, runCall(*this, I.as<op::Call>()));

  case Opcode::Status:
    return Stack.set(At, Toolkit.execute(I.as<op::Status>()));
  case Opcode::HasFailed:
    return Stack.set(At, Toolkit.execute(I.as<op::HasFailed>()));
  case Opcode::Acquire:
    return Stack.set(At, Toolkit.execute(I.as<op::Acquire>()));
  case Opcode::Save:
    return Stack.set(At, Toolkit.execute(I.as<op::Save>()));
  case Opcode::Switch:
    return Stack.set(At, Toolkit.execute(I.as<op::Switch>()));
  case Opcode::Release:
    return Toolkit.execute(I.as<op::Release>());
  case Opcode::Free:
    return Toolkit.execute(I.as<op::Free>());
  case Opcode::Activate:
    return Toolkit.execute(I.as<op::Activate>());
  case Opcode::Undo:
    return Toolkit.execute(I.as<op::Undo>());
  case Opcode::Use:
    return Toolkit.execute(I.as<op::Use>());
  case Opcode::Mark:
    return Toolkit.execute(I.as<op::Mark>());
  case Opcode::Reset:
    return Toolkit.perform({.K = Effect::Reset, .At = Stack.here(I.site())},
                           Stack.reg(I.as<op::Reset>().Context));
  case Opcode::Measure:
    return Stack.set(
        At, Alg.symbol(Term::Measure, Sort::Unsigned, Stack.here(I.site())));
  case Opcode::NeedsContext:
    return States.perform(
        {.K = Effect::NeedsContext,
         .When = Flow.running() &
                 Stack.reg(I.as<op::NeedsContext>().Given).is(Alg.zero()),
         .At = Stack.here(I.site())},
        {}, Flow.running());
  case Opcode::Spawn:
    for (auto [Guard, T] : Stack.reg(I.as<op::Spawn>().Entry))
      if (T->K == Term::Function)
        Run.ThreadEntries.push_back(&T->function());
    return;

  case Opcode::Allocate:
    if (Opts.AssumeCallsThrow)
      Flow.jump(I.as<op::Allocate>().OnThrow,
                Flow.assumeThrow(Stack.here(I.site())));
    return;
  case Opcode::Throw:
    return Flow.execute(I.as<op::Throw>());
  case Opcode::Try:
    return Flow.execute(I.as<op::Try>());
  case Opcode::Catches:
    return Stack.set(At, Flow.execute(I.as<op::Catches>()));
  case Opcode::Catch:
    return Flow.execute(I.as<op::Catch>());
  case Opcode::Goto:
    return Flow.jump(I.as<op::Goto>().To, Flow.stop());
  case Opcode::Branch:
    return Flow.execute(I.as<op::Branch>(), F.Code[At + 1]);
  case Opcode::Return:
    return Flow.execute(I.as<op::Return>());
  case Opcode::Exit:
    return Flow.execute(I.as<op::Exit>());

  case Opcode::Const:
  case Opcode::Param:
  case Opcode::Local:
  case Opcode::Global:
  case Opcode::Function:
  case Opcode::Target:
  case Opcode::Unwind:
    llvm_unreachable("runRange deals with these");
  }
}

} // namespace cudaleak::flow
