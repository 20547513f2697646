// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Executes calls: by summary, by running the body, or by assumption.

#include "flow/exec/Application.h"
#include "flow/exec/Contract.h"
#include "flow/exec/Escapes.h"
#include "llvm/Support/xxhash.h"

namespace cudaleak::flow {

/// How many functions that take a callback are entered inside each other.
static constexpr unsigned MaxInlineDepth = 8;
static constexpr size_t MaxSmallCalleeTests = 8, MaxTinyCalleeTests = 1;

/// Runs the body of a function that calls its argument.
/// Ex) withDevice(1, [&] { cudaFree(Buffer); });
static CallResult runInPlace(Interpreter &Machine, const Function &F,
                             llvm::ArrayRef<Value> Args, CallSite Call) {
  Execution &Run = Machine.Run;
  const size_t FirstAcquisition = Run.Book.Acquisitions.size();
  const int64_t FirstLocal = Machine.Stack.numLocals();
  const auto [Returns, Throws, Result] =
      Machine.runBody(F, Args, Call.At, Call.Flags & CallImplicit);
  Machine.Flow.setRunning(Returns);

  // What the callee loses by itself is found when it is analysed alone.
  for (Acquisition &R :
       llvm::drop_begin(Run.Book.Acquisitions, FirstAcquisition)) {
    const Term *Object = R.Holder ? Run.Names.variableOf(R.Holder) : nullptr;
    const bool StaysInside = R.Handle ? Object && Object->K == Term::Local &&
                                            Object->Imm >= FirstLocal
                                      : static_cast<bool>(R.Released);
    if (StaysInside)
      R.giveUp(R.Handle ? ~Result.is(R.Handle) : Cond::always(),
               {Reason::StaysInCallee, R.Origin});
  }
  return {Result.on(Returns), F.is(Function::NoExcept) ? Cond() : Throws};
}

CallResult runKnown(Interpreter &Machine, const Function &F, const Summary &S,
                    llvm::ArrayRef<Value> Args, CallSite Call) {
  Machine.addFuel(-static_cast<int64_t>(S.Effects.size() + S.Stores.size()));
  Application BySummary(Machine, S, Args, Call);
  if (Machine.Stack.depth() < MaxInlineDepth && Machine.hasFuel() &&
      !(Call.Flags & (CallDryRun | CallEventually)) &&
      BySummary.invokesKnownFunction())
    return runInPlace(Machine, F, Args, Call);
  CallResult Got = BySummary.apply();
  if (llvm::any_of(S.Effects, [](const Effect &E) {
        return E.isWork() || E.K == Effect::Setup || E.Of;
      }))
    Machine.Toolkit.setLastStatus(F.Result == Sort::Status ? Got.Result
                                                           : Value());
  return Got;
}

/// Assumes what code that is not visible may do. \p Why says why it is not.
static CallResult runUnknown(Interpreter &Machine, const Term *Callee,
                             op::Call I, llvm::ArrayRef<Value> Args,
                             Reason Why) {
  Execution &Run = Machine.Run;
  const Trace *At = Machine.Stack.here(I.At);
  auto Escape = [&](const Value &V, EscapeMode Mode, Cause Because) {
    escape(Run.Book, Run.Mem, V, Mode, Machine.Flow.running(), Because);
  };
  if (Callee->isInput() && !llvm::is_contained(Run.Invoked, Callee))
    Run.Invoked.push_back(Callee);
  if (I.Closure != Zero)
    Escape(Machine.Stack.reg(I.Closure), EscapeMode::Keep,
           {Reason::Callback, At});
  // A row counts neither the result's address nor `this`.
  const size_t NumHidden =
      Callee->K != Term::Function
          ? 0
          : Callee->function().is(Function::HasResultSlot) +
                Callee->function().is(Function::HasThis);
  for (auto [Number, Passed, Arg] :
       llvm::enumerate(Machine.Stack.function().args(I), Args)) {
    if (Passed.How == Passing::Borrowed)
      continue;
    const bool Keeps =
        Passed.How == Passing::Kept || I.has(CallImplicit | CallEventually);
    Escape(Arg, Keeps ? EscapeMode::Keep : EscapeMode::Lend,
           {Why == Reason::NoBody && Passed.How == Passing::Untyped
                ? Reason::UntypedArgument
                : Why,
            At,
            Number < NumHidden ? std::nullopt
                               : std::optional<uint8_t>(Number - NumHidden)});
    if (Passed.How == Passing::Written)
      Machine.Cells.fill(Arg, FillMode::Havoc);
  }
  if (I.has(CallEventually))
    return {};
  // It may well have made a context current.
  Machine.Toolkit.perform({.K = Effect::MakesContext});
  Machine.Toolkit.setLastStatus({});

  CallResult Got;
  const bool IsCallback = I.has(CallMayThrow) && Callee->isInput() &&
                          (I.Closure != Zero || Callee->K == Term::Param);
  if (IsCallback)
    Machine.Toolkit.perform({.K = Effect::CallsBack, .At = At});
  if (IsCallback || (Machine.Opts.AssumeCallsThrow && !I.has(CallCannotThrow)))
    Got.Throws = Machine.Flow.assumeThrow(At);
  const Value None = Run.Alg.zero();
  Got.Result =
      I.isQuery()
          ? Run.Alg.arith(Operator::Query, Args.empty() ? None : Args[0],
                          Args.size() < 2 ? None : Args[1], I.Type, I.Query)
          : Run.Alg.symbol(Term::Opaque, I.Type, At);
  return Got;
}

/// The paths on which the arguments of a call allow \p C, which is of its
/// callee's summary.
static Cond allowedBy(Algebra &Alg, llvm::ArrayRef<Value> Args, Cond C,
                      llvm::DenseMap<const void *, Cond> &Done) {
  if (C.isConstant())
    return C;
  if (const auto Old = Done.find(C.key()); Old != Done.end())
    return Old->second;
  const Variable &V = C.top();
  const Cond High = allowedBy(Alg, Args, C.high(), Done),
             Low = allowedBy(Alg, Args, C.low(), Done);
  const bool IsArgument = High != Low && V.Subject->K == Term::Param &&
                          static_cast<size_t>(V.Subject->Imm) < Args.size();
  return Done[C.key()] =
             IsArgument
                 ? Alg.less(Args[V.Subject->Imm], V.Bound).select(High, Low)
                 : High | Low;
}

/// Adds a handle that an unknown one of some allocators hands out.
static void acquireBy(Interpreter &Machine, const Contract &Terms, op::Call I,
                      llvm::ArrayRef<Value> Args, CallResult &Got) {
  Algebra &Alg = Machine.Run.Alg;
  auto OriginOf = [&](const Summary::Handover &H) {
    return Machine.Stack.trace(Machine.Stack.place(I.At), H.Origin);
  };
  const Trace *Origin = OriginOf(*Terms.Gives);
  Cond Succeeds = Cond::always();
  if (Terms.CanFail) {
    const Term *Status = Alg.symbol(Term::SetupStatus, Sort::Status, Origin);
    Succeeds = Alg.equals(Status, 0);
    Got.Result = I.Type == Sort::Bool ? Alg.boolean(Succeeds)
                 : I.Type == Sort::Status
                     ? Status
                     : Value::select(Succeeds, Alg.zero(),
                                     Alg.symbol(Term::Opaque, I.Type));
  }
  Value Handle;
  Cond Rest = Cond::always();
  auto Acquire = [&](const Summary::Handover &H, Cond When) {
    if (!When)
      return;
    Acquisition &R =
        Machine.States.create(*H.Of, OriginOf(H), /*HasHandle=*/true);
    R.IsVague = true;
    R.KeyOf = H.KeyOf;
    Machine.States.acquire(R, Machine.Flow.running() & Succeeds & When);
    Handle.add(When, R.Handle);
    Rest -= When;
  };
  // Ex) Allocator->allocate(Size, /*IsPinned=*/false)
  llvm::DenseMap<const void *, Cond> Done;
  for (const Summary::Handover *H : Terms.OrGives)
    Acquire(*H, (Rest & allowedBy(Alg, Args, H->Acquired, Done)) -
                    allowedBy(Alg, Args, Terms.Gives->Acquired, Done));
  Acquire(*Terms.Gives, Rest);
  if (Terms.Through)
    Machine.Cells.store(Args[*Terms.Through], Handle, Sort::Pointer, Succeeds,
                        /*IsStep=*/false, Origin);
  else
    Got.Result = Handle;
}

/// Runs a call through an interface whose target is not known.
static CallResult runByContract(Interpreter &Machine, const Term *Callee,
                                op::Call I, llvm::ArrayRef<Value> Args,
                                Reason Why) {
  const Interface *Called = Machine.Stack.function().interfaceOf(I);
  const Contract Terms =
      Called ? contractOf(Machine.Others, Machine.Stack.unit(), *Called)
             : Contract();
  const std::optional<size_t> Operand =
      Terms.Takes ? std::optional<size_t>(Terms.Takes->On->Imm)
                  : std::optional<size_t>(Terms.Through);
  if (Operand >= Args.size())
    return runUnknown(Machine, Callee, I, Args, Why);
  auto Others = llvm::to_vector<6>(Args);
  if (Operand)
    Others[*Operand] = Machine.Run.Alg.zero();
  CallResult Got = runUnknown(Machine, Callee, I, Others, Why);
  if (Terms.Gives)
    acquireBy(Machine, Terms, I, Args, Got);
  else if (Terms.Takes)
    Machine.Toolkit.perform({.K = Effect::Release,
                             .Timing = ReleaseMode::Eventually,
                             .Why = Reason::Interface,
                             .Of = Terms.Takes->Of,
                             .At = Machine.Stack.here(I.At)},
                            Args[*Operand]);
  return Got;
}

/// Whether a call is that by which a destructor goes on to its base's.
static bool endsBase(const Interpreter &Machine, const Function &Callee,
                     llvm::ArrayRef<Value> Args) {
  return Callee.is(Function::Destructor) &&
         Machine.Run.F.is(Function::Destructor) && !Args.empty() &&
         Args[0].only() == Machine.Run.subject() &&
         llvm::is_contained(recordOf(Machine.Run.F).Bases, recordOf(Callee).Id);
}

static bool isAffordable(const Summary &S, Detail Level) {
  if (Level < Detail::SmallCallees || S.Tests.size() <= MaxTinyCalleeTests)
    return true;
  return S.Tests.size() <= MaxSmallCalleeTests &&
         (Level == Detail::SmallCallees || !S.Handovers.empty() ||
          llvm::any_of(S.Effects,
                       [](const Effect &E) { return E.Of != nullptr; }));
}

/// Runs one of the functions that a call may reach.
static CallResult runTarget(Interpreter &Machine, const Term *Callee,
                            op::Call I, const Value &Closure,
                            llvm::ArrayRef<Value> Args) {
  Reason Why = I.has(CallVirtual) ? Reason::VirtualCall : Reason::IndirectCall;
  if (Callee->K == Term::Function && !I.has(CallVirtual)) {
    const Function *F = Machine.Others.definition(Callee->function());
    const Summary *S = F ? Machine.Others.summary(*F) : nullptr;
    if (S && isAffordable(*S, Machine.Level)) {
      auto Passed = llvm::to_vector<6>(Args);
      // A function pointer or a std::function may hold a lambda or may not.
      if (I.isIndirect() && F->is(Function::HasThis))
        Passed.insert(
            Passed.begin() +
                (F->is(Function::HasResultSlot) && !Passed.empty() ? 1 : 0),
            Closure);
      return runKnown(Machine, *F, *S, Passed,
                      {Machine.Stack.place(I.At), I.Flags});
    }
    Why = endsBase(Machine, Callee->function(), Args) ? Reason::BaseDestructor
          : F                                         ? Reason::ComplexCallee
                                                      : Reason::NoBody;
    // Ex) if (isTracing()) push(); ... if (isTracing()) pop();
    if (S && Args.empty() && I.Type == Sort::Bool && I.Query == 0)
      I.Query = static_cast<int64_t>(llvm::xxh3_64bits(F->Name) << 1);
    if (F && I.At && Machine.Stack.depth() == 0)
      Machine.Run.OpaqueCalls.push_back(Machine.Stack.place(I.At));
  }
  return I.has(CallDryRun) ? CallResult()
                           : runByContract(Machine, Callee, I, Args, Why);
}

Value runCall(Interpreter &Machine, op::Call I) {
  ControlFlow &Flow = Machine.Flow;
  const Value Closure = Machine.Stack.reg(I.Closure);
  llvm::SmallVector<Value, 6> Args;
  for (const Argument &A : Machine.Stack.function().args(I))
    Args.push_back(Machine.Stack.reg(A.Value));
  if (I.has(CallChangesState))
    Machine.Toolkit.execute(op::Mark{Event::ChangesState});

  const Cond Reached = Flow.running();
  if (Machine.Run.Book.HasScope && !I.has(CallImplicit))
    Machine.Run.Book.Calls.push_back(Reached);
  const Value Targets = Machine.Stack.reg(I.Callee).on(Reached);
  if (!Targets.only())
    Flow.setAside();
  Cond Returned, Throws;
  Value Result;
  for (auto [Guard, Callee] : Targets) {
    Flow.setRunning(Reached & Guard);
    const CallResult Got = runTarget(Machine, Callee, I, Closure, Args);
    Result.add(Guard, Got.Result);
    Returned |= Flow.running();
    Throws |= Got.Throws;
  }
  Flow.setRunning(I.has(CallNeverReturns) ? Cond() : Returned);
  if (!Targets.only())
    Flow.resume();
  Flow.jump(I.OnThrow, Throws);
  return Result;
}

} // namespace cudaleak::flow
