// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Translates a summary into the caller's terms and replays it.

#include "flow/exec/Application.h"
#include "llvm/ADT/STLExtras.h"

namespace cudaleak::flow {

const Trace *Application::wrap(const Trace *Inner) {
  return Site ? Run.trace(Site->At, Inner, Site->Flags & CallImplicit) : Inner;
}

Value Application::build(const Term *T) {
  Algebra &Alg = Run.Alg;
  auto Map = [&](auto Make) {
    Value Result;
    for (auto [Guard, Operand] : translate(T->A))
      Result.add(Guard, Make(Operand));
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
    return Alg.offset(Alg.leaf(T->K, 0, nullptr, T->Of), Run.Unwinding);
  case Term::LastStatus:
    return Run.lastStatus(wrap(nullptr));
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
    return Run.load(translate(T->A), T->Of);
  case Term::Offset:
    return Map([&](const Term *N) { return Alg.offset(N, T->Imm); });
  case Term::Negate:
    return Alg.arith(Operator::Sub, Value(Alg.zero()), translate(T->A), T->Of);
  case Term::Arith:
    if (Operator{T->Mode} == Operator::Sub && T->A->K == Term::Param &&
        T->B->K == Term::Param)
      Run.noteAudit(translate(T->A), translate(T->B));
    return Alg.arith(Operator{T->Mode}, translate(T->A), translate(T->B), T->Of,
                     T->Imm);
  case Term::Symbol:
  case Term::Heap: {
    Term Pattern = *T;
    Pattern.From = T->From ? wrap(T->From) : nullptr;
    const Term *New = Alg.fresh(Pattern);
    if (T->K == Term::Heap && HeapMode{T->Mode} == HeapMode::Foreign)
      Run.Book.Escaped[New] = Cond::always();
    return New;
  }
  case Term::Handle:
    if (static_cast<size_t>(T->Imm) < Resources.size())
      return Resources[T->Imm]->Handle;
    break;
  case Term::Local:
    break;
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
  const Cond Test = Tests.lookup(&C.top());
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

/// For a deleter that runs at some other time, only what it releases counts.
void Application::applyReleases(Execution::CallSite &At) {
  const auto Mode =
      At.Flags & CallCheck ? ReleaseMode::Check : ReleaseMode::Eventually;
  for (Effect E : Callee.Effects) {
    const bool Escapes = E.K == Effect::Escape || E.K == Effect::Forgive;
    if (!E.isCleanup() && (!Escapes || Mode == ReleaseMode::Check))
      continue;
    const Value On = E.On ? translate(E.On) : Value();
    E.Mode = Escapes ? E.Mode : static_cast<uint8_t>(Mode);
    E.When = Run.Running &
             (Mode == ReleaseMode::Check ? translate(E.When) : Cond::always());
    E.At = wrap(E.At);
    Run.Book.perform(E, On, E.When);
  }
}

void Application::adopt(const Resource &From, Resource &To) {
  const Cond Here = Run.Running;
  Run.Book.acquire(To, Here & translate(From.Acquired));
  To.Anchor = From.Anchor;
  To.Name = From.Name;
  To.IsLazy = From.IsLazy;
  To.Excuse = From.Excuse;
  To.Live = Here & translate(From.Live);
  To.Released = Here & translate(From.Released);
  To.Excused |= Here & translate(From.Excused);
  if (!From.Releases.empty())
    To.Releases.emplace_back(To.Released, wrap(From.Releases[0].second));
}

/// A destructor may consult another object, of which nothing is known here, to
/// learn whether its handle is still to be released. It is taken to know best.
void Application::deferToOwner(const Value &Released, Cond When) {
  auto IsForeign = [](const Variable &V) {
    return V.Otherwise == NoSurprise && V.Subject->K == Term::Initial &&
           V.Subject->Of == Sort::Bool && V.Subject->isInput() &&
           V.Subject->A->K == Term::Field;
  };
  for (auto [Guard, T] : Released)
    if (T->K == Term::Handle && When.dependsOn(IsForeign))
      Run.Book.resource(T).Excused |=
          Run.Running & Guard & (When.forSome(IsForeign) - When);
}

Value Application::apply(Execution::CallSite &At) {
  Site = &At;
  const bool ReleasesOnly = At.Flags & (CallCheck | CallEventually);
  if (!ReleasesOnly)
    for (const Resource &R : Callee.Resources)
      Resources.push_back(&Run.Book.create(*R.Of, wrap(R.Origin), R.Handle));
  // The callee's new tests go next to the ones that guard them.
  Diagram &Order = Run.Alg.diagram();
  Variable *Last = Order.anchor();
  for (const Variable *V : llvm::reverse(Callee.Tests)) {
    const Cond Test = Run.Alg.less(translate(V->Subject), V->Bound);
    Order.near(Test);
    Last = Diagram::later(Last, Order.anchor());
    Tests[V] = Test;
  }
  Order.setAnchor(Last);
  if (ReleasesOnly) {
    applyReleases(At);
    return {};
  }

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
  for (auto [From, To] : llvm::zip(Callee.Resources, Resources))
    To->Key = translate(From.Key);
  for (const Term *Input : Callee.Invoked)
    for (auto [Guard, T] : translate(Input))
      if (T->isInput() && !llvm::is_contained(Run.Invoked, T))
        Run.Invoked.push_back(T);
  const Value Result = translate(Callee.Result);
  const Value Thrown = translate(Callee.Thrown);

  const Cond Here = Run.Running;
  std::optional<Guard> Outer;
  llvm::SmallVector<Alternative> Freed;
  for (Effect E : Callee.Effects) {
    const Cond Happens = translate(E.When);
    E.When = Here & Happens;
    if (E.K == Effect::Release && (At.Flags & CallImplicit))
      deferToOwner(translate(E.On), Happens);
    if (!E.When && E.K != Effect::Release && E.K != Effect::Undo)
      continue;
    const Value On = E.On ? translate(E.On) : Value();
    E.At = E.At ? wrap(E.At) : nullptr;
    if (E.K == Effect::Release && E.Of) {
      Outer = Outer ? Outer : Run.Book.flagGuarding(Here);
      E.By = E.By.At ? E.By : *Outer;
    } else if (E.K == Effect::Release &&
               ReleaseMode{E.Mode} == ReleaseMode::Now) {
      for (auto [Guard, T] : On)
        if (T->K == Term::Heap)
          Freed.push_back({E.When & Guard, T});
    }
    Run.Book.perform(E, On, Here);
    if (E.K == Effect::Audit)
      Run.locateAudit();
  }
  for (auto [From, To] : llvm::zip(Callee.Resources, Resources))
    adopt(From, *To);
  for (const Memory::Fill &F : Callee.Fills) {
    if (F.Source)
      Run.copy(translate(F.Address), translate(F.Source), translate(F.When),
               wrap(nullptr));
    else
      Run.fill(translate(F.Address), F.Mode, translate(F.When));
  }
  for (auto [S, New] : llvm::zip(Callee.Stores, NewValues)) {
    Cond Changes;
    for (auto [Guard, T] : New)
      Changes |= Guard;
    const bool IsStep = llvm::any_of(
        S.New, [](const Alternative &A) { return A.Is->K == Term::Offset; });
    if (Changes)
      Run.store(translate(S.Address), New.on(Here), S.Of, Changes, IsStep,
                wrap(S.Writer));
  }
  for (auto [When, Object] : Freed)
    Run.fill(Object, FillMode::Forget, When);

  for (const Throw &T : Callee.Throws) {
    const Cond When = Here & translate(T.When);
    if (When)
      Run.raise({When, wrap(T.At), T.IsAssumed, T.IsReported, T.IsMerged},
                Thrown);
    At.Throws |= When;
  }
  Run.FatalCleanup |= Here & translate(Callee.FatalCleanup);
  Run.Running = Here & translate(Callee.Returns);
  // A check helper may end the process over the status of a release.
  if (llvm::any_of(Args,
                   [](const Value &V) {
                     return V.only() && V.only()->isSymbol(Term::CleanupStatus);
                   }) &&
      Run.Book.Subject && Run.Running != Here)
    Run.FatalCleanup |= Run.onShutdown(Here - Run.Running - At.Throws);
  return Result.on(Run.Running);
}

} // namespace cudaleak::flow
