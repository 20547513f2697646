// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Executes the instructions that modelled calls are lowered to.

#include "flow/exec/Execution.h"
#include "llvm/ADT/STLExtras.h"

namespace cudaleak::flow {

static constexpr size_t StepsPerHandleAndTest = 150;

void Execution::perform(Effect E, const Value &On) {
  E.When = Running;
  Book.perform(E, On, Running);
}

Value Execution::toolkit(const Instr &I) {
  auto Of = [&] { return &Top->F.Parent->Families[I.Imm]; };
  switch (I.Op) {
  case Opcode::Status: {
    if (CallRole{I.Mode} == CallRole::LastError)
      return lastStatus(here(I));
    Value Status = status(I);
    if (CallRole{I.Mode} != CallRole::TestFailed)
      setLastStatus(I.Type == Sort::Status ? Status : Value());
    return Status;
  }
  case Opcode::Acquire:
    return acquire(I);
  case Opcode::Release:
  case Opcode::Free:
    release(I);
    break;
  case Opcode::Activate: {
    Resource &R = Book.create(*Of(), here(I), /*HasHandle=*/false);
    if (I.A != 0)
      R.Key = reg(I.A);
    Book.acquire(R, Running & Alg.equals(reg(I.B), 0));
    R.Excused |= Cond::when(ScopeMode{I.Mode} == ScopeMode::Optional);
    R.FillsHandle = ScopeMode{I.Mode} == ScopeMode::IntoHandle;
    break;
  }
  case Opcode::Undo:
    perform({.K = Effect::Undo,
             .Mode = I.Mode,
             .Of = Of(),
             .At = here(I),
             .By = Book.flagGuarding(Running)},
            I.A != 0 ? reg(I.A) : Value());
    break;
  case Opcode::Save: {
    Value Current = load(Book.switchCell(*Of()), Sort::Pointer);
    Current = Value::select(Alg.equals(reg(I.B), 0), Current, Book.unsettled());
    for (auto [Guard, T] : Current)
      Saved.push_back(T);
    return Current;
  }
  case Opcode::Switch:
    return switchTo(I);
  case Opcode::Reset:
    perform({.K = Effect::Reset, .At = here(I)}, reg(I.A));
    break;
  case Opcode::Measure:
    return Alg.symbol(Term::Measure, Sort::Unsigned, here(I));
  case Opcode::Use:
    use(reg(I.A), I.Mode, here(I));
    break;
  default:
    perform({.K = Effect::Escape, .Mode = I.Mode}, reg(I.A));
  }
  return {};
}

/// Uses \p V and, to the given depth, what the local variables there hold.
void Execution::use(const Value &V, unsigned Depth, const Trace *At) {
  perform({.K = Effect::Use, .At = At}, V);
  for (auto [Guard, T] : V)
    if (Depth > 0 && T->object()->K == Term::Local)
      Mem.forEachCell(T, [&](Memory::Cell &C) {
        if (C.Of == Sort::Pointer || C.Of == Sort::Unsigned)
          use(C.Holds.on(Running), Depth - 1, At);
      });
}

void Execution::setLastStatus(const Value &Status) {
  LastStatus = Status;
  LastStatusOn = Running;
}

/// Asking for the last error right after a call is a way to check that call.
Value Execution::lastStatus(const Trace *At) {
  Value Known;
  if (!LastStatusOn && !Top->Caller)
    Known = Alg.leaf(Term::LastStatus, 0, nullptr, Sort::Status);
  else if (Running.implies(LastStatusOn))
    Known = LastStatus;
  setLastStatus({});
  return Known.empty() ? Alg.symbol(Term::WorkStatus, Sort::Status, At) : Known;
}

Value Execution::status(const Instr &I) {
  const auto Role = CallRole{I.Mode};
  const Trace *At = here(I);
  if (Role == CallRole::Work || Role == CallRole::Setup)
    perform(
        {.K = Role == CallRole::Work ? Effect::Work : Effect::Setup, .At = At});
  // Inside a test, it has failed where one of its own assertions has.
  if (Role == CallRole::TestFailed &&
      !Top->F.is(Function::TearDown | Function::Destructor)) {
    Cond Failures;
    for (const Effect &E : Book.Effects)
      if (E.K == Effect::TestFails && (E.Mode != 0 || I.Imm == 0))
        Failures |= E.When;
    if (Failures.meets(Running))
      return Alg.boolean(Failures);
  }
  if (I.Type != Sort::Status)
    return Alg.symbol(Term::Opaque, I.Type, At);
  return Alg.symbol(Role == CallRole::Setup     ? Term::SetupStatus
                    : Role == CallRole::Cleanup ? Term::CleanupStatus
                                                : Term::WorkStatus,
                    Sort::Status, At);
}

Value Execution::acquire(const Instr &I) {
  const Family &Of = Top->F.Parent->Families[I.Imm];
  // The conditions of each handle may each run through all the tests.
  Alg.diagram().allowSteps(StepsPerHandleAndTest * Alg.diagram().numTests());
  const Cond Succeeds = Alg.equals(reg(I.B), 0);
  Resource &R = Book.create(Of, here(I), /*HasHandle=*/true);
  Book.acquire(R, Running & Succeeds);
  R.Excused |= Cond::when(ScopeMode{I.Mode} == ScopeMode::Optional);
  if (ScopeMode{I.Mode} == ScopeMode::IntoHandle)
    for (const Resource &Scope : Book.Resources)
      if (Scope.FillsHandle && !Scope.Releases.empty() &&
          Scope.Releases.back().second->At == R.Origin->At)
        R.Excused |= Scope.Releases.back().first;
  return Value::select(Succeeds, R.Handle, Alg.constant(Of.Resource.Null));
}

void Execution::release(const Instr &I) {
  const bool IsFree = I.Op == Opcode::Free;
  const Effect E{.K = Effect::Release,
                 .Mode = I.Mode,
                 .Of = IsFree ? nullptr : &Top->F.Parent->Families[I.Imm],
                 .At = here(I),
                 .By = IsFree ? Guard() : Book.flagGuarding(Running)};
  // What the variable holds on the paths that the guard kept away.
  if (const Instr &Operand = Top->F.Code[I.A];
      E.By.At && Operand.Op == Opcode::Load)
    for (auto [Guard, Address] : reg(Operand.A))
      Book.noteSkipped(Mem.read(Address, Operand.Type), Cond::always(), Running,
                       E.By);
  perform(E, reg(I.A));
  if (IsFree && ReleaseMode{I.Mode} == ReleaseMode::Now)
    for (auto [Guard, T] : reg(I.A))
      if (T->K == Term::Heap)
        fill(T, FillMode::Forget, Guard);
}

Value Execution::switchTo(const Instr &I) {
  const Family &Of = Top->F.Parent->Families[I.Imm];
  const Value To = reg(I.A);
  const bool Restores =
      Top->F.is(Function::Destructor) || llvm::all_of(To, [&](Alternative A) {
        return llvm::is_contained(Saved, A.Is);
      });
  const Trace *At = here(I);
  const Term *Status = Alg.symbol(
      Restores ? Term::CleanupStatus : Term::SetupStatus, Sort::Status, At);
  // Mode is set where the same call saves the old value.
  perform({.K = Effect::Switch,
           .Mode = I.Mode,
           .Of = &Of,
           .At = At,
           .By = Book.flagGuarding(Running)},
          To);
  perform({.K = Effect::Setup, .At = At});
  setLastStatus(Status);
  store(Book.switchCell(Of),
        Restores ? To
                 : Value::select(Alg.equals(Status, 0), To, Book.unsettled()),
        Sort::Pointer, Cond::always(), false, nullptr);
  return Status;
}

/// Finds a measurement being compared with an earlier one.
void Execution::noteAudit(const Value &L, const Value &R) {
  llvm::SmallVector<const Term *, 2> Amounts;
  const Term *Baseline = nullptr;
  auto IsMeasured = [](const Alternative &A) { return A.Is->IsMeasured; };
  if (llvm::none_of(L, IsMeasured) && llvm::none_of(R, IsMeasured))
    return;
  for (const Alternative &A : llvm::concat<const Alternative>(L, R))
    A.Is->anyPart([&](const Term &T) {
      if (T.isSymbol(Term::Measure) && !llvm::is_contained(Amounts, &T))
        Amounts.push_back(&T);
      else if (T.K == Term::Initial && T.isInput())
        Baseline = &T;
      return false;
    });
  if (Amounts.size() < 2 && !Baseline)
    return;

  Book.record({.K = Effect::Audit,
               .When = Running,
               .On = Amounts.size() < 2 ? Baseline : nullptr,
               .At = Amounts.empty() ? nullptr : Amounts[0]->From});
  locateAudit();
}

/// Finds the test, if any, that keeps the latest audit from the paths on which
/// all is well.
void Execution::locateAudit() {
  const Effect &E = Book.Effects.back();
  Audit A{.Baseline = E.On, .Measurement = E.At ? E.At->At : Place()};
  if (!withoutFailure(notUnwinding(E.When))) {
    const Decision *D = Book.guardOf(E.When, [&](const Decision &D, Cond) {
      return static_cast<bool>(withoutFailure(notUnwinding(D.Reached)));
    });
    if (!D)
      return;
    A.Condition = D->At;
    A.OnlyWhileUnwinding = D->Taken.dependsOn(isAboutUnwinding);
  }
  Audits.push_back(A);
}

} // namespace cudaleak::flow
