// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Executes jumps, branches, returns and throws.

#include "flow/exec/ControlFlow.h"
#include "llvm/ADT/SetVector.h"

namespace cudaleak::flow {

static constexpr size_t MaxUnprunedSize = 60;

void ControlFlow::enter() {
  Level &New = Levels.emplace_back();
  New.Waiting.resize(Stack.function().NumLabels);
  New.Anchors.resize(Stack.function().NumLabels);
}

ControlFlow::Leaving ControlFlow::leave() {
  // Only a jump back into the middle of another loop is left over.
  for (Label L = 1; L < Stack.function().NumLabels; ++L)
    arrive(L);
  Leaving Left = Levels.pop_back_val();
  NumWaiting -= (Left.Returns ? 1 : 0) + (Left.Throws ? 1 : 0);
  return Left;
}

void ControlFlow::jump(Label L, Cond When) {
  if (!When)
    return;
  if (L == 0 && Stack.depth() == 0) {
    Run.Throws |= When;
    return;
  }
  Level &Top = Levels.back();
  Cond &Target = L ? Top.Waiting[L] : Top.Throws;
  if (!Target)
    ++NumWaiting;
  if (L)
    Top.Anchors[L] = Diagram::later(Run.Alg.diagram().anchor(),
                                    Target ? Top.Anchors[L] : nullptr);
  Target |= When;
}

Cond ControlFlow::arrive(Label L) {
  NumWaiting -= isAwaited(L) ? 1 : 0;
  return std::exchange(Levels.back().Waiting[L], Cond());
}

void ControlFlow::join(Label L) {
  // The tests after a join follow those of all its branches.
  Diagram &Order = Run.Alg.diagram();
  if (isAwaited(L))
    Order.setAnchor(Diagram::later(Levels.back().Anchors[L],
                                   Running ? Order.anchor() : nullptr));
  Running |= arrive(L);
}

/// Ex) if (OwnsBuffer)
static bool readsFlag(const Instr &I) {
  return I.is<op::Load>() &&
         (I.type() == Sort::Bool || I.type() == Sort::Signed);
}

/// Ex) if (Ownership == Owned)
static bool comparesFlag(const Function &F, const Instr &I) {
  const auto Compare = I.get<op::Compare>();
  return Compare && isEquality(Compare->Op) &&
         readsFlag(F.Code[Compare->Left]) &&
         F.Code[Compare->Right].is<op::Const>();
}

void ControlFlow::execute(op::Branch I, const Instr &Next) {
  Diagram &Order = Run.Alg.diagram();
  const Cond Test = ~Run.Alg.equals(Stack.reg(I.Test), 0);
  const Cond Taken = Running & Test, Other = Running - Test;
  Variable *const Before = Order.anchor();
  if (Taken && Other) {
    Order.near(Test);
    const Instr &Tested = Stack.function().Code[I.Test];
    if (I.At)
      Run.Decisions.add(
          {Stack.place(I.At), Running, Test,
           readsFlag(Tested) || comparesFlag(Stack.function(), Tested),
           readsFlag(Tested), Run.Book.Effects.size()});
  }
  // What the test guards comes next, and its own tests go next to this one.
  Variable *const Guarded = Order.anchor();
  const auto Follows = Next.get<op::Target>();
  for (auto [To, When] : {std::pair(I.Then, Taken), {I.Else, Other}}) {
    Order.setAnchor(Follows && Follows->Name == To
                        ? Guarded
                        : Diagram::later(Before, Guarded));
    jump(To, When);
  }
  Running = {};
}

void ControlFlow::execute(op::Return I) {
  Level &Top = Levels.back();
  Top.Result =
      Run.Alg.limit(Value::select(Running, Stack.reg(I.Value), Top.Result));
  if (Stack.depth() == 0) {
    Run.Returns |= stop();
    return;
  }
  NumWaiting += Top.Returns ? 0 : 1;
  Top.Returns |= stop();
}

void ControlFlow::execute(op::Exit I) {
  const Cond WithZero = Running & Run.Alg.equals(Stack.reg(I.Code), 0);
  Run.ZeroExits |= WithZero;
  if (I.IsNormal && Stack.depth() == 0)
    Run.Finishes |= WithZero;
  Run.FatalCleanup |= onShutdown(Run.Alg, stop());
}

void ControlFlow::raise(const Throw &T, const Value &Type) {
  if (!T.When)
    return;
  Run.Thrown = Run.Alg.limit(Value::select(T.When, Type, Run.Thrown));
  Run.fail(T.When);
  Run.Uncaught.push_back(T);
  Run.AllThrows.push_back(T);
}

Cond ControlFlow::assumeThrow(const Trace *At) {
  const Cond Throws =
      Running -
      Run.Alg.equals(Run.Alg.symbol(Term::WorkStatus, Sort::Status), 0);
  raise({Throws, At, /*IsAssumed=*/true}, Run.Alg.zero());
  Running -= Throws;
  return Throws;
}

void ControlFlow::execute(op::Throw I) {
  const ThrownType *Type = &Stack.unit().Thrown[I.Thrown];
  raise({Running, Stack.here(I.At)},
        I.Thrown
            ? Run.Alg.leaf(Term::Type, reinterpret_cast<intptr_t>(Type), Type)
            : Value::select(Run.failed(), Run.Thrown, Run.Alg.zero()));
  jump(I.To, stop());
}

void ControlFlow::execute(op::Try I) {
  std::vector<size_t> &Times = Levels.back().TryTimes;
  Times.resize(std::max<size_t>(Times.size(), I.Number + 1));
  Times[I.Number] = Run.Book.Effects.size();
}

Value ControlFlow::execute(op::Catches I) {
  Cond Matches;
  for (auto [Guard, T] : Run.Thrown) {
    if (T->K == Term::Type)
      Matches |= Guard &
                 Cond::when(llvm::is_contained(T->thrown().Hashes, I.TypeHash));
    else if (Guard.meets(Running))
      Matches |= I.IsRoot
                     ? Guard
                     : Guard - Run.Alg.less(
                                   Run.Alg.symbol(Term::Opaque, Sort::Bool), 1);
  }
  return Run.Alg.boolean(Matches);
}

void ControlFlow::execute(op::Catch I) {
  for (Throw &T : Run.Uncaught)
    T.When -= Running;
  const std::vector<size_t> &Times = Levels.back().TryTimes;
  if (Stack.depth() == 0 && I.Try < Times.size())
    Run.Handlers.push_back(
        {Stack.place(I.At), Running, Times[I.Try], Run.Book.Effects.size()});
}

void ControlFlow::prune() {
  size_t Size = 0;
  if (!Running.dependsOn(
          [&](const Variable &) { return ++Size > MaxUnprunedSize; }))
    return;
  const Cond Normal = Run.withoutFailure(Running);
  const Choices Path = Choices::pathIn(Normal ? Normal : Running);
  llvm::SmallSetVector<const Variable *, 32> Tests;
  Running.forEachTest([&](const Variable &V) {
    if (V.Otherwise == NoFailure)
      Tests.insert(&V);
  });
  Cond Kept = Cond::always();
  for (const Variable *V : llvm::reverse(Tests))
    Kept &= Run.Alg.diagram().literal(*V, Path.outcome(*V));
  Run.IsPruned |= !Running.implies(Kept);
  Running &= Kept;
}

} // namespace cudaleak::flow
