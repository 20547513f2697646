// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Translates a summary into the caller's terms and replays it.

#include "flow/exec/Application.h"

namespace cudaleak::flow {

/// How many of the handles that a callee withholds are noted at one call.
static constexpr size_t MaxWithheld = 4;

Value Application::build(const Term *T) {
  Algebra &Alg = Run.Alg;
  auto Map = [&](auto Make) {
    Value Result;
    for (auto [Guard, Inner] : translate(T->A))
      Result.add(Guard, Make(Inner));
    return Result;
  };
  switch (T->K) {
  case Term::Const:
    return Alg.constant(T->Imm);
  case Term::Param:
    if (static_cast<size_t>(T->Imm) < Args.size())
      return Args[T->Imm];
    break;
  case Term::Unwinding:
    return Alg.offset(Alg.leaf(T->K, 0, nullptr, T->Of),
                      Machine.Flow.unwinding());
  case Term::LastStatus:
    return Machine.Toolkit.lastStatus(wrap(nullptr));
  case Term::Global:
  case Term::Function:
  case Term::Type:
    return Alg.leaf(T->K, T->Imm, T->Ref);
  case Term::Field:
    return Map([&](const Term *In) { return Alg.field(In, T->field()); });
  case Term::Index:
    return Alg.combine(
        translate(T->A), translate(T->B),
        [&](const Term *L, const Term *R) { return Alg.index(L, R); });
  case Term::Initial:
    return Machine.Cells.load(translate(T->A), T->Of);
  case Term::Offset:
    return Map([&](const Term *N) { return Alg.offset(N, T->Imm); });
  case Term::Negate:
    return Alg.arith(Operator::Sub, Value(Alg.zero()), translate(T->A), T->Of);
  case Term::Arith:
    // A helper that compares its parameters does so by their difference.
    if (T->op() == Operator::Sub && T->A->K == Term::Param &&
        T->B->K == Term::Param)
      Machine.Toolkit.noteComparison(translate(T->A), translate(T->B));
    return Alg.arith(T->op(), translate(T->A), translate(T->B), T->Of, T->Imm);
  case Term::Symbol:
  case Term::Heap: {
    Term Pattern = *T;
    Pattern.From = T->From ? wrap(T->From) : nullptr;
    const Term *New = Alg.fresh(Pattern);
    if (T->isHeap(HeapMode::Foreign))
      Run.Book.Escaped[New] = Cond::always();
    return New;
  }
  case Term::Handle:
    if (static_cast<size_t>(T->Imm) < Adopted.size())
      return Adopted[T->Imm]->Handle;
    break;
  case Term::Local:
    llvm_unreachable("a summary names no local variable");
  }
  return Alg.symbol(Term::Opaque, T->Of);
}

Value Application::translate(const Term *T) {
  if (auto Old = Terms.find(T); Old != Terms.end())
    return Old->second;
  Value Built = build(T);
  return Terms[T] = std::move(Built);
}

Value Application::translate(const Value &V) {
  Value Result;
  for (auto [Guard, T] : V)
    if (const Cond When = translate(Guard))
      Result.add(When, translate(T));
  return Result;
}

Cond Application::translate(Cond C) {
  if (C.isConstant())
    return C;
  if (auto Old = Conds.find(C.key()); Old != Conds.end())
    return Old->second;
  const Cond Test = Tests.at(&C.top());
  const Cond Result =
      Test.isConstant() ? translate(Test ? C.high() : C.low())
                        : Test.select(translate(C.high()), translate(C.low()));
  return Conds[C.key()] = Result;
}

bool Application::invokesKnownFunction() {
  const bool Known = llvm::any_of(Callee.Invoked, [&](const Term *Input) {
    return llvm::any_of(translate(Input), [](const Alternative &A) {
      return A.Is->K == Term::Function;
    });
  });
  Terms.clear();
  return Known;
}

/// The callee's new tests go next to the ones that guard them.
void Application::translateTests() {
  Diagram &Order = Run.Alg.diagram();
  Variable *Last = Order.anchor();
  for (const Variable *V : llvm::reverse(Callee.Tests)) {
    const Cond Test = Run.Alg.less(translate(V->Subject), V->Bound);
    Order.near(Test);
    Last = Diagram::later(Last, Order.anchor());
    Tests[V] = Test;
  }
  Order.setAnchor(Last);
}

/// For a deleter that runs at some other time, only what it releases counts.
void Application::applyOnlyReleases() {
  const bool IsDryRun = Call.Flags & CallDryRun;
  for (Effect E : Callee.Effects) {
    if (!E.isCleanup() && (!E.isEscape() || IsDryRun))
      continue;
    const Value On = E.On ? translate(E.On) : Value();
    if (IsDryRun)
      E.Timing = ReleaseMode::DryRun;
    else if (E.isCleanup())
      E.defer(Reason::DeferredRelease);
    E.When = Machine.Flow.running() &
             (IsDryRun ? translate(E.When) : Cond::always());
    E.At = wrap(E.At);
    Machine.States.perform(E, On, E.When);
  }
}

/// A destructor may consult another object, of which nothing is known here, to
/// learn whether its handle is still to be released. It is taken to know best.
/// Ex) ~Buffer() { if (Context->IsAlive) cuMemFree(Data); }
void Application::deferToOwner(const Effect &E, const Value &Released,
                               Cond When) {
  auto IsForeign = [&](const Variable &V) {
    return V.Otherwise == NoFailure && V.Subject->K == Term::Initial &&
           V.Subject->Of == Sort::Bool && V.Subject->isInput() &&
           V.Subject->A->K == Term::Field &&
           (Args.empty() || V.Subject->A->A != Args[0].only());
  };
  for (auto [Guard, T] : Released)
    if (T->K == Term::Handle && When.dependsOn(IsForeign))
      Run.Book.of(T).giveUp(Machine.Flow.running() & Guard &
                                (When.exists(IsForeign) - When),
                            {Reason::ForeignFlag, wrap(E.At)});
}

Value Application::applyEffects() {
  const Cond Here = Machine.Flow.running();
  std::optional<Guard> Outer;
  Value Freed;
  for (Effect E : Callee.Effects) {
    const Cond Happens = translate(E.When);
    E.When = Here & Happens;
    // A release that no path reaches still shows which flag keeps it away.
    if (!E.When && !E.isRelease())
      continue;
    const Value On = E.On ? translate(E.On) : Value();
    if (E.K == Effect::Release && (Call.Flags & CallImplicit))
      deferToOwner(E, On, Happens);
    if (E.At || E.isEscape())
      E.At = wrap(E.At);
    if (E.K == Effect::Release && E.Of) {
      Outer = Outer ? Outer : Run.Decisions.flagGuarding(Here);
      E.By = E.By.At ? E.By : *Outer;
    } else if (E.K == Effect::Release && E.Timing == ReleaseMode::Now) {
      for (auto [Guard, T] : On)
        if (T->K == Term::Heap)
          Freed.add(E.When & Guard, T);
    }
    Machine.States.perform(E, On, Here);
  }
  return Freed;
}

void Application::adopt(const Summary::Handover &From, Acquisition &To) {
  const Cond Here = Machine.Flow.running();
  Machine.States.acquire(To, Here & translate(From.Acquired));
  To.Anchor = From.Anchor;
  To.Name = From.Name;
  To.LeftOpenBy = From.LeftOpenBy;
  To.IsLazy = From.IsLazy;
  To.IsVague = From.IsVague;
  To.HasHiddenTests = From.HasHiddenTests;
  To.Named = From.Named;
  To.KeyOf = From.KeyOf;
  To.Live = Here & translate(From.Live);
  To.Released = Here & translate(From.Released);
  if (From.GivenUp)
    To.giveUp(Here & translate(From.GivenUp),
              {From.Because.Why, wrap(From.Because.At), From.Because.Argument});
  if (From.Release)
    To.Releases.push_back({To.Released, wrap(From.Release)});
}

void Application::applyStores(llvm::ArrayRef<Value> NewValues) {
  for (const Memory::Fill &F : Callee.Fills) {
    if (F.Source)
      Machine.Cells.copy(translate(F.Address), translate(F.Source),
                         translate(F.When), wrap(nullptr));
    else
      Machine.Cells.fill(translate(F.Address), F.Mode, translate(F.When));
  }
  for (auto [S, New] : llvm::zip_equal(Callee.Stores, NewValues)) {
    Cond Changes;
    for (auto [Guard, T] : New)
      Changes |= Guard;
    const bool IsStep = llvm::any_of(
        S.New, [](const Alternative &A) { return A.Is->K == Term::Offset; });
    if (Changes)
      Machine.Cells.store(translate(S.Address), New.on(Machine.Flow.running()),
                          S.Of, Changes, IsStep, wrap(S.Writer));
  }
}

/// Leaves the paths that return running, and gives those that throw.
Cond Application::applyExits(const Value &Thrown) {
  const Cond Here = Machine.Flow.running();
  Cond Throws;
  for (Throw T : Callee.Throws) {
    T.When = Here & translate(T.When);
    if (!T.When)
      continue;
    T.At = wrap(T.At);
    Machine.Flow.raise(T, Thrown);
    Throws |= T.When;
  }
  Run.FatalCleanup |= Here & translate(Callee.FatalCleanup);
  const Cond Returns = Here & translate(Callee.Returns);
  Machine.Flow.setRunning(Returns);
  // Ex) checkOrDie(cudaFree(Buffer));
  auto IsCleanupStatus = [](const Value &V) {
    return V.only() && V.only()->isSymbol(Term::CleanupStatus);
  };
  if (Returns != Here && llvm::any_of(Args, IsCleanupStatus))
    Run.FatalCleanup |= onShutdown(Run.Alg, Here - Returns - Throws);
  return Throws;
}

CallResult Application::apply() {
  if (Call.Flags & (CallDryRun | CallEventually)) {
    translateTests();
    applyOnlyReleases();
    return {};
  }
  const unsigned FirstTerm = Run.Alg.numTerms();
  for (const Summary::Handover &H : Callee.Handovers)
    Adopted.push_back(&Machine.States.create(*H.Of, wrap(H.Origin), H.Handle));
  for (const auto &[Of, Origin, Because] :
       llvm::ArrayRef(Callee.NotHandedOver).take_front(MaxWithheld))
    Run.Book.WithheldByCallees.push_back(
        {Of, wrap(Origin), {Because.Why, wrap(Because.At), Because.Argument}});
  translateTests();

  // Terms speak of memory as it is before the call, so read all of them first.
  for (const Effect &E : Callee.Effects)
    if (E.On)
      translate(E.On);
  for (const Memory::Fill &F : Callee.Fills) {
    translate(F.Address);
    if (F.Source)
      translate(F.Source);
  }
  llvm::SmallVector<Value> NewValues;
  for (const Summary::Store &S : Callee.Stores) {
    translate(S.Address);
    NewValues.push_back(translate(S.New));
  }
  for (auto [From, To] : llvm::zip_equal(Callee.Handovers, Adopted)) {
    To->Key = translate(From.Key);
    for (const Term *Input : From.Unsaid)
      if (const Term *Own = translate(Input).only(); Own && Own->isInput())
        To->Unsaid.push_back(Own);
  }
  for (const Term *Input : Callee.Invoked)
    for (auto [Guard, T] : translate(Input))
      if (T->isInput() && !llvm::is_contained(Run.Invoked, T))
        Run.Invoked.push_back(T);
  const Value Result = translate(Callee.Result);
  const Value Thrown = translate(Callee.Thrown);

  const Value Freed = applyEffects();
  for (auto [From, To] : llvm::zip_equal(Callee.Handovers, Adopted))
    adopt(From, *To);
  applyStores(NewValues);
  for (Acquisition *R : Adopted)
    R->Companions = {FirstTerm, Run.Alg.numTerms()};
  for (auto [When, Object] : Freed)
    Machine.Cells.fill(Object, FillMode::Forget, When);
  const Cond Throws = applyExits(Thrown);
  return {Result.on(Machine.Flow.running()), Throws};
}

} // namespace cudaleak::flow
