// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Gives each modelled call a status, and turns its operations into effects.

#include "flow/exec/ModelledCalls.h"

namespace cudaleak::flow {

static constexpr size_t StepsPerHandleAndTest = 150;

void ModelledCalls::perform(Effect E, const Value &On) {
  E.When = Flow.running();
  States.perform(E, On, Flow.running());
}

void ModelledCalls::setLastStatus(const Value &Status) {
  LastStatus = Status;
  LastStatusOn = Flow.running();
}

Value ModelledCalls::lastStatus(const Trace *At) {
  Value Known;
  if (!LastStatusOn && Stack.depth() == 0)
    Known = Run.Alg.leaf(Term::LastStatus, 0, nullptr, Sort::Status);
  else if (Flow.running().implies(LastStatusOn))
    Known = LastStatus;
  setLastStatus({});
  return Known.empty() ? Run.Alg.symbol(Term::WorkStatus, Sort::Status, At)
                       : Known;
}

Value ModelledCalls::execute(op::Status I) {
  const Trace *At = Stack.here(I.At);
  if (I.Role == CallRole::LastError)
    return lastStatus(At);
  if (I.Role != CallRole::Cleanup)
    perform({.K = I.Role == CallRole::Work ? Effect::Work : Effect::Setup,
             .At = At});
  if (I.Type != Sort::Status) {
    setLastStatus({});
    return Run.Alg.symbol(Term::Opaque, I.Type, At);
  }
  const Term *Status =
      Run.Alg.symbol(I.Role == CallRole::Setup     ? Term::SetupStatus
                     : I.Role == CallRole::Cleanup ? Term::CleanupStatus
                                                   : Term::WorkStatus,
                     Sort::Status, At);
  setLastStatus(Status);
  return Status;
}

Value ModelledCalls::execute(op::HasFailed I) {
  // Inside a test, it has failed where one of its own assertions has.
  if (!Stack.function().is(Function::Teardown | Function::Destructor)) {
    Cond Failures;
    for (const Effect &E : Run.Book.Effects)
      if (I.OnlyIfAborted ? E.K == Effect::TestAborts : E.failsTest())
        Failures |= E.When;
    if (Failures.meets(Flow.running()))
      return Run.Alg.boolean(Failures);
  }
  return Run.Alg.symbol(Term::WorkStatus, Sort::Status, Stack.here(0));
}

/// The handle that was given to the scope which \p End has closed. Sets \p
/// Where to the paths on which there is one.
Value ModelledCalls::endedHandle(Place End, Cond &Where) const {
  Value Result;
  for (const Acquisition &Scope : Run.Book.Acquisitions) {
    if (!Scope.FillsHandle || Scope.Releases.empty() ||
        Scope.Releases.back().At->At != End)
      continue;
    Where |= Scope.Releases.back().When;
    for (const Ledger::Attachment &Each : Run.Book.Attachments)
      if (Each.At->innermost().At == Scope.Origin->innermost().At)
        Result = Value::select(Each.When & Scope.Releases.back().When,
                               Each.Held, Result);
  }
  return Result;
}

Value ModelledCalls::execute(op::Acquire I) {
  const Family &Of = family(I.Family);
  // The conditions of each handle may each run through all the tests.
  Diagram &Paths = Run.Alg.diagram();
  Paths.allowSteps(StepsPerHandleAndTest * Paths.numTests());
  const Cond Succeeds = Run.Alg.equals(Stack.reg(I.Status), 0);
  Acquisition &R = States.create(Of, Stack.here(I.At), /*HasHandle=*/true);
  Cond GivesBack;
  const Value Given = I.Mode == AcquireMode::IntoHandle
                          ? endedHandle(R.Origin->At, GivesBack)
                          : Value();
  States.acquire(R, (Flow.running() & Succeeds) - GivesBack);
  R.IsVague = I.Mode == AcquireMode::Vague;
  if (I.Mode == AcquireMode::Optional)
    R.giveUp(Cond::always(), {Reason::Optional, R.Origin});
  return Value::select(
      GivesBack, Given,
      Value::select(Succeeds, R.Handle, Run.Alg.constant(Of.Resource.Null)));
}

void ModelledCalls::execute(op::Release I) {
  const Effect E{.K = Effect::Release,
                 .Timing = I.Mode,
                 .Why = Reason::Interface,
                 .Of = &family(I.Family),
                 .At = Stack.here(I.At),
                 .By = flag()};
  // What the variable holds on the paths that the guard kept away.
  if (const auto Load = Stack.function().Code[I.Handle].get<op::Load>();
      Load && E.By.At)
    for (auto [Guard, Address] : Stack.reg(Load->Address))
      States.noteSkipped(Run.Mem.read(Address, Load->Type), Cond::always(),
                         Flow.running(), E.By);
  perform(E, Stack.reg(I.Handle));
}

void ModelledCalls::execute(op::Free I) {
  perform({.K = Effect::Release,
           .Timing = I.Mode,
           .Why = Reason::SharedPointer,
           .At = Stack.here(I.At),
           .Part = Stack.unit().Records[I.Record].Id},
          Stack.reg(I.Pointer));
  if (I.Mode == ReleaseMode::Now)
    for (auto [Guard, T] : Stack.reg(I.Pointer))
      if (T->K == Term::Heap)
        Cells.fill(T, FillMode::Forget, Guard);
}

void ModelledCalls::execute(op::Activate I) {
  Acquisition &R =
      States.create(family(I.Family), Stack.here(I.At), /*HasHandle=*/false);
  if (I.Key != Zero)
    R.Key = Stack.reg(I.Key);
  States.acquire(R, Flow.running() & Run.Alg.equals(Stack.reg(I.Status), 0));
  if (I.Mode == AcquireMode::Optional)
    R.giveUp(Cond::always(), {Reason::Optional, R.Origin});
  R.FillsHandle = I.Mode == AcquireMode::IntoHandle;
}

void ModelledCalls::execute(op::Undo I) {
  perform({.K = Effect::Undo,
           .Timing = I.Mode,
           .Of = &family(I.Family),
           .At = Stack.here(I.At),
           .By = flag()},
          I.Key != Zero ? Stack.reg(I.Key) : Value());
}

Value ModelledCalls::execute(op::Save I) {
  Value Current =
      Cells.load(States.touchSwitch(family(I.Family)), Sort::Pointer);
  Current = Value::select(Run.Alg.equals(Stack.reg(I.Status), 0), Current,
                          Run.unsettled());
  for (auto [Guard, T] : Current)
    Saved.push_back(T);
  return Current;
}

Value ModelledCalls::execute(op::Switch I) {
  const Family &Of = family(I.Family);
  const Value To = Stack.reg(I.To);
  const bool Restores = Stack.function().is(Function::Destructor) ||
                        llvm::all_of(To, [&](Alternative A) {
                          return llvm::is_contained(Saved, A.Is);
                        });
  const Trace *At = Stack.here(I.At);
  const Term *Status = Run.Alg.symbol(
      Restores ? Term::CleanupStatus : Term::SetupStatus, Sort::Status, At);
  perform({.K = Effect::Switch,
           .IsExchange = I.IsExchange,
           .Of = &Of,
           .At = At,
           .By = flag()},
          To);
  perform({.K = Effect::Setup, .At = At});
  setLastStatus(Status);
  Cells.store(
      States.touchSwitch(Of),
      Restores ? To
               : Value::select(Run.Alg.equals(Status, 0), To, Run.unsettled()),
      Sort::Pointer, Cond::always(), /*IsStep=*/false, nullptr);
  return Status;
}

void ModelledCalls::use(const Value &V, unsigned Depth, const Trace *At) {
  perform({.K = Effect::Use, .At = At}, V);
  for (auto [Guard, T] : V)
    if (Depth > 0 && T->object()->K == Term::Local)
      Run.Mem.forEachCell(T, [&](const Memory::Cell &C) {
        if (C.Of == Sort::Pointer || C.Of == Sort::Unsigned)
          use(C.Holds.on(Flow.running()), Depth - 1, At);
      });
}

void ModelledCalls::execute(op::Mark I) {
  switch (I.What) {
  case Event::Return:
  case Event::End:
  case Event::Jump:
    if (Stack.depth() == 0)
      Run.Departures.push_back({Flow.running(), Stack.place(I.At), I.What});
    return;
  case Event::Success:
    return perform({.K = Effect::Success});
  case Event::Failure:
    return perform({.K = Effect::Failure});
  case Event::ChangesState:
    if (!Run.Handlers.empty())
      perform({.K = Effect::ChangesState});
    return;
  case Event::Skip:
    return perform({.K = Effect::Skip});
  case Event::TestFails:
    return perform({.K = Effect::TestFails});
  case Event::TestAborts:
    perform({.K = Effect::TestAborts});
    return Run.fail(Flow.running());
  case Event::Launch:
    setLastStatus({});
    perform({.K = Effect::MakesContext});
    return perform({.K = Effect::Work, .At = Stack.here(I.At)});
  case Event::Wait:
    return perform({.K = Effect::Wait, .At = Stack.here(I.At)});
  case Event::MakesContext:
    return perform({.K = Effect::MakesContext});
  }
}

void ModelledCalls::noteComparison(const Value &L, const Value &R) {
  auto IsMeasured = [](const Alternative &A) { return A.Is->IsMeasured; };
  if (llvm::none_of(L, IsMeasured) && llvm::none_of(R, IsMeasured))
    return;
  llvm::SmallVector<const Term *, 2> Amounts;
  const Term *Kept = nullptr;
  for (const Alternative &A : llvm::concat<const Alternative>(L, R))
    A.Is->anyPart([&](const Term &T) {
      if (T.isSymbol(Term::Measure) && !llvm::is_contained(Amounts, &T))
        Amounts.push_back(&T);
      else if (T.K == Term::Initial && T.isInput())
        Kept = &T;
      return false;
    });
  if (Amounts.size() >= 2 || Kept)
    Run.Book.record({.K = Effect::ComparesAmounts,
                     .When = Flow.running(),
                     .On = Amounts.size() < 2 ? Kept : nullptr,
                     .At = Amounts.empty() ? nullptr : Amounts[0]->From});
}

} // namespace cudaleak::flow
