// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Executes calls: by summary, by running the body, or by assumption.

#include "flow/exec/Application.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/SaveAndRestore.h"

namespace cudaleak::flow {

/// How many functions that take a callback are entered inside each other.
static constexpr unsigned MaxInlineDepth = 8;
static constexpr size_t MaxSmallCalleeTests = 8;
static constexpr size_t StepsPerPlay = 150'000;

void Execution::play(const Function &F, const Summary &S,
                     llvm::ArrayRef<Value> Args, uint8_t Flags) {
  CallSite At{{F.Parent, F.Site}, static_cast<uint8_t>(Flags | CallImplicit)};
  Alg.diagram().allowSteps(StepsPerPlay);
  if (Running)
    Application(*this, S, Args).apply(At);
}

Value Execution::call(const Instr &I) {
  llvm::SmallVector<Value, 6> Args{I.B != 0 ? reg(I.B) : Alg.zero()};
  for (const Argument &A : Top->F.args(I))
    Args.push_back(reg(A.Value));
  CallSite At{place(I), I.Mode, I.Type};
  if ((I.Mode & CallSubstantial) && !Book.Handlers.empty())
    perform({.K = Effect::Acts});

  const Value Targets = reg(I.A).on(Running);
  const unsigned SetAside = Targets.only() ? 0 : 1;
  NumWaiting += SetAside;
  const Cond Reached = Running;
  Cond Returned;
  Value Out;
  for (auto [Guard, Callee] : Targets) {
    Running = Reached & Guard;
    llvm::SmallVector<Value, 6> Passed(llvm::drop_begin(Args));
    bool IsVisible = false;
    Value Got;
    if (Callee->K == Term::Function && !(I.Mode & CallVirtual)) {
      const Function &F = Callee->function();
      // A function pointer or a std::function may hold a lambda or may not.
      if (I.Imm == 1 && F.is(Function::HasThis))
        Passed.insert(
            Passed.begin() +
                (F.is(Function::HasResultSlot) && !Passed.empty() ? 1 : 0),
            Args[0]);
      Got = callKnown(F, Passed, At, IsVisible);
    }
    if (!IsVisible && !(I.Mode & CallCheck))
      Got = callUnknown(Callee, I, llvm::ArrayRef(Args).drop_front(), At);
    Out.add(Guard, Got);
    Returned |= Running;
  }
  Running = Returned;
  if (I.Mode & CallNeverReturns)
    Running = {};
  NumWaiting -= SetAside;
  jump(I.Target, At.Throws);
  return Out;
}

Value Execution::callKnown(const Function &Declared, llvm::ArrayRef<Value> Args,
                           CallSite &At, bool &IsVisible) {
  const Function *F = Others.definition(Declared);
  const Summary *S = F ? Others.summary(*F) : nullptr;
  IsVisible = S && (Level < Detail::SmallCallees ||
                    S->Tests.size() <= MaxSmallCalleeTests);
  if (!IsVisible)
    return {};
  Fuel -= static_cast<int64_t>(S->Effects.size() + S->Stores.size());
  Application Call(*this, *S, Args);
  if (InlineDepth < MaxInlineDepth && Fuel > 0 &&
      !(At.Flags & (CallCheck | CallEventually)) && Call.invokesKnownFunction())
    return callInline(*F, Args, At);
  const Value Result = Call.apply(At);
  if (llvm::any_of(S->Effects, [](const Effect &E) {
        return E.K == Effect::Work || E.K == Effect::Setup || E.Of;
      }))
    setLastStatus(F->Result == Sort::Status ? Result : Value());
  return Result;
}

Value Execution::callInline(const Function &F, llvm::ArrayRef<Value> Args,
                            CallSite &At) {
  const llvm::SaveAndRestore Depth(InlineDepth, InlineDepth + 1);
  const size_t FirstResource = Book.Resources.size();
  Frame Callee{F, Args, Top, At.At, (At.Flags & CallImplicit) != 0};
  enter(Callee);
  NumWaiting -= (Callee.Returns ? 1 : 0) + (Callee.Throws ? 1 : 0);
  Running = Callee.Returns;
  if (!F.is(Function::NoExcept))
    At.Throws |= Callee.Throws;

  // What the callee loses by itself is reported when it is analysed alone.
  for (Resource &R : llvm::drop_begin(Book.Resources, FirstResource)) {
    const Term *Object = R.Holder ? Book.variableOf(R.Holder) : nullptr;
    const bool StaysInside = R.Handle ? Object && Object->K == Term::Local &&
                                            Object->Imm >= Callee.FirstSlot
                                      : static_cast<bool>(R.Released);
    if (StaysInside)
      R.Excused |= R.Handle ? ~Callee.Result.is(R.Handle) : Cond::always();
  }
  return Callee.Result.on(Running);
}

/// Lets some of the running paths throw, and returns those.
Cond Execution::assumeThrow(const Trace *At) {
  const Cond Throws =
      Running - Alg.equals(Alg.symbol(Term::WorkStatus, Sort::Status), 0);
  raise({Throws, At, /*IsAssumed=*/true}, Alg.zero());
  Running -= Throws;
  return Throws;
}

Value Execution::callUnknown(const Term *Callee, const Instr &I,
                             llvm::ArrayRef<Value> Args, CallSite &At) {
  if (Callee->isInput() && !llvm::is_contained(Invoked, Callee))
    Invoked.push_back(Callee);
  if (I.B != 0)
    Book.escape(reg(I.B), EscapeMode::Keep, Running, "captured by a callback");
  for (auto [Passed, Arg] : llvm::zip(Top->F.args(I), Args)) {
    if (Passed.How == Passing::Borrowed)
      continue;
    const bool Keeps = Passed.How == Passing::Kept ||
                       (I.Mode & (CallImplicit | CallEventually));
    Book.escape(Arg, Keeps ? EscapeMode::Keep : EscapeMode::Lend, Running,
                "given to code that is not visible");
    if (Passed.How == Passing::Written)
      fill(Arg, FillMode::Clobber, Cond::always());
  }
  if (I.Mode & CallEventually)
    return {};
  // It may well have made a context current.
  perform({.K = Effect::MakesContext});
  setLastStatus({});

  const Trace *From = here(I);
  const bool IsCallback = (I.Mode & CallMayThrow) && Callee->isInput() &&
                          (I.B != 0 || Callee->K == Term::Param);
  if (IsCallback)
    perform({.K = Effect::Work, .Mode = 1, .At = From});
  if (IsCallback || (Opts.AssumeCallsThrow && !(I.Mode & CallCannotThrow))) {
    At.Throws |= assumeThrow(From);
  }
  if (I.Imm == 0 || I.Imm == 1)
    return Alg.symbol(Term::Opaque, I.Type, From);
  const Value None = Alg.zero();
  return Alg.arith(Operator::Query, Args.empty() ? None : Args.front(),
                   Args.size() < 2 ? None : Args[1], I.Type, I.Imm);
}

} // namespace cudaleak::flow
