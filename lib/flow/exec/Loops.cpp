// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Runs loops a bounded number of times, and stands in for the other passes.

#include "flow/exec/Execution.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/SaveAndRestore.h"

namespace cudaleak::flow {

/// A short loop with a small constant bound is run to its end.
static constexpr int64_t MaxCountedPasses = 4;
static constexpr size_t MaxCountedSize = 200;

/// How deeply loops may nest and still be run twice.
static constexpr unsigned MaxUnrolledDepth = 3;

bool Execution::runsLoopOnce() const {
  return Level != Detail::Full || LoopDepth > MaxUnrolledDepth;
}

static int64_t smallBound(const Function &F, size_t Header) {
  const auto Test =
      std::find_if(F.Code.begin() + Header, F.Code.end(),
                   [](const Instr &I) { return I.Op == Opcode::Branch; });
  if (Test == F.Code.end() || F.Code[Test->A].Op != Opcode::Compare)
    return 0;
  const Instr &Bound = F.Code[F.Code[Test->A].B];
  return Bound.Op == Opcode::Const && Bound.Imm <= MaxCountedPasses ? Bound.Imm
                                                                    : 0;
}

static bool onlyComputes(const Summary &S) {
  return S.Returns.isAlways() && S.Resources.empty() && S.Invoked.empty() &&
         llvm::all_of(S.Effects,
                      [](const Effect &E) {
                        return E.K == Effect::Use ||
                               E.K == Effect::MakesContext;
                      }) &&
         llvm::none_of(S.Stores, [](const Summary::Store &Store) {
           return Store.Of == Sort::Pointer;
         });
}

/// Whether the loop moves no handle, and has no way out but its end.
bool Execution::onlyComputes(llvm::ArrayRef<Instr> Body, Label Exit) {
  const Function &F = Top->F;
  llvm::SmallDenseSet<Label, 16> Inside{Exit};
  for (const Instr &I : Body)
    if (I.Op == Opcode::Label)
      Inside.insert(I.Target);
  return llvm::all_of(Body, [&](const Instr &I) {
    switch (I.Op) {
    case Opcode::Store:
      // Some handles are numbers.
      return F.Code[I.A].Op == Opcode::Local
                 ? I.Type != Sort::Pointer || F.Code[I.B].Op == Opcode::Index
                 : I.Type != Sort::Pointer && (I.Type != Sort::Unsigned ||
                                               F.Code[I.B].Op != Opcode::Load);
    case Opcode::Call: {
      const Instr &Callee = F.Code[I.A];
      if (Callee.Op != Opcode::Function ||
          (I.Mode & (CallVirtual | CallNeverReturns)))
        return false;
      const Function *Own = Others.definition(F.Parent->Functions[Callee.Imm]);
      const Summary *S = Own ? Others.summary(*Own) : nullptr;
      return S && flow::onlyComputes(*S);
    }
    case Opcode::Branch:
      return Inside.contains(I.Target) && Inside.contains(I.Else);
    case Opcode::Goto:
      return Inside.contains(I.Target);
    case Opcode::Allocate:
      return !Opts.AssumeCallsThrow;
    case Opcode::Mark:
      return MarkKind{I.Mode} == MarkKind::Jump ||
             MarkKind{I.Mode} == MarkKind::Acts;
    default:
      return I.Op <= Opcode::Fill || I.Op == Opcode::Use ||
             I.Op == Opcode::Label;
    }
  });
}

/// Goes through a loop that only computes once, taking no branch, and makes all
/// that it writes unknown. Numerical code would otherwise be most of the cost.
void Execution::blur(size_t Begin, size_t End) {
  const Function &F = Top->F;
  for (size_t At = Begin; At < End; ++At) {
    const Instr &I = F.Code[At];
    if (I.Op == Opcode::Store && I.Type != Sort::Pointer) {
      const Instr &Address = F.Code[I.A];
      fill(reg(Address.Op == Opcode::Index ? Address.A : I.A),
           FillMode::Clobber, Cond::always());
    } else if (I.Op == Opcode::Call) {
      for (const Argument &A : F.args(I))
        if (A.How == Passing::Written)
          fill(reg(A.Value), FillMode::Clobber, Cond::always());
    } else if (I.Op == Opcode::Field || I.Op == Opcode::Index ||
               I.Op == Opcode::Use || I.Op == Opcode::Store ||
               (I.Op == Opcode::Load && I.Type == Sort::Pointer)) {
      step(I, Top->Regs[At]);
    }
  }
}

void Execution::runLoop(size_t Header, const Loop &L, size_t End) {
  const Function &F = Top->F;
  const Label Start = F.Code[Header].Target;
  const llvm::SaveAndRestore Depth(LoopDepth, LoopDepth + 1);
  const size_t FirstEffect = Book.Effects.size();
  const size_t FirstArray = WrittenArrays.size();
  size_t FirstStep = Steps.size();

  Running |= arrive(Start);
  if (Running && L.Body != 0 &&
      onlyComputes(llvm::ArrayRef(F.Code).slice(Header, End - Header),
                   L.Exit)) {
    blur(Header, End);
    return jump(L.Exit, std::exchange(Running, Cond()));
  }
  int64_t Passes = runsLoopOnce() ? 1 : 2;
  if (LoopDepth == 1 && Passes > 1 && End - Header < MaxCountedSize)
    Passes = std::max(Passes, smallBound(F, Header));
  for (; Passes > 0; --Passes) {
    FirstStep = Steps.size();
    runRange(Header + 1, End);
    if (!(Running = arrive(Start)))
      return;
  }

  if (L.Body != 0) {
    // The paths that pass the test a third time skip all further passes.
    size_t Body = Header + 1;
    while (F.Code[Body].Op != Opcode::Label || F.Code[Body].Target != L.Body)
      ++Body;
    runRange(Header + 1, Body);
    Running |= arrive(L.Body);
  }
  for (const Term *Array : llvm::drop_begin(WrittenArrays, FirstArray))
    Mem.fill(Array, FillMode::Irregular, Running, {});
  WrittenArrays.resize(FirstArray);
  leaveLoop(Running, FirstStep, FirstEffect);
  if (L.Body != 0) {
    jump(L.Exit, Running);
  } else if (Level < Detail::SmallCallees || End == F.Code.size() ||
             F.Code[End].Op != Opcode::Label ||
             !Top->Waiting[F.Code[End].Target]) {
    // With no test at the top, the way out is in the body.
    runRange(Header + 1, End);
    if (const Cond Stuck = arrive(Start)) {
      // Their variables stay in scope, so no later store may change them.
      NumWaiting += Spins ? 0 : 1;
      Spins |= Stuck;
    }
  }
  Running = {};
}

/// Stands in for any number of further passes on the paths \p When.
void Execution::leaveLoop(Cond When, size_t FirstStep, size_t FirstEffect) {
  if (!When)
    return;
  llvm::SmallPtrSet<const Memory::Cell *, 8> Done;
  for (auto &[Counter, Before] : llvm::drop_begin(Steps, FirstStep)) {
    if (!Done.insert(Counter).second)
      continue;
    const Value Old = Before.on(When);
    Value New;
    for (auto [Guard, T] : Counter->Holds.on(When)) {
      const Cond Same = T->isReference() ? Guard : Guard & Old.is(T);
      New.add(Same, T);
      const Value From = Old.on((When & Guard) - Same);
      if (Same == Guard || From.empty())
        continue;
      const Term *Change =
          Alg.arith(Operator::Sub, T, From.begin()->Is, Sort::Signed);
      const int64_t Floor = Counter->Of == Sort::Signed ? Term::Lowest : 0;
      New.add(Guard - Same,
              Alg.between(Change->Min > 0 ? T->Min : Floor,
                          Change->Max < 0 ? std::max<int64_t>(T->Max, 1)
                                          : Term::Highest));
    }
    Mem.write(*Counter, New, When, nullptr);
  }

  // A loop that releases elements of an array goes on to release the others.
  for (size_t I = FirstEffect, End = Book.Effects.size(); I < End; ++I) {
    const Effect E = Book.Effects[I];
    if (E.K == Effect::Forgive && E.When.meets(When))
      Book.perform({.K = E.K, .When = When, .Part = E.Part}, E.On, When);
    if (E.K != Effect::Release && E.K != Effect::Escape)
      continue;
    // What one pass releases if it is the last, a later one would.
    if (E.On->K == Term::Handle && !E.When.meets(When) &&
        withoutFailure(E.When))
      Book.resource(E.On).Excused |= When;
    // After one pass it is not known which array the handle came from.
    if (runsLoopOnce() && E.K == Effect::Release && E.Of && E.When.meets(When))
      for (Resource &R : Book.Resources)
        if (R.Time <= FirstEffect &&
            llvm::is_contained(E.Of->Accepts, R.Of->Id))
          R.Excused |= When;
    const Term *Element =
        E.On->K == Term::Handle ? Book.resource(E.On).FirstHolder : E.On;
    if (E.On->K == Term::Handle && Element && !Element->array())
      Element = Book.resource(E.On).Holder;
    if (!Element || !Element->array() || !E.When.meets(When))
      continue;
    const Term *Part = Element->userField();
    Book.perform({.K = Effect::Forgive,
                  .When = When,
                  .Part = Part ? static_cast<uint64_t>(Part->Imm) : 0},
                 Element->array(), When);
  }
}

} // namespace cudaleak::flow
