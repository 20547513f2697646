// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Runs loops a bounded number of times, and stands in for the other passes.

#include "flow/exec/Interpreter.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/Support/SaveAndRestore.h"

namespace cudaleak::flow {

/// A short loop with a small constant bound is run to its end.
static constexpr int64_t MaxCountedPasses = 4;
static constexpr size_t MaxCountedSize = 200;

/// How deeply loops may nest and still be run twice.
static constexpr unsigned MaxUnrolledDepth = 3;

/// Ex) 3 for `for (int I = 0; I < 3; ++I)`, and 0 for a larger or unknown
/// bound.
static int64_t smallBound(const Function &F, Reg Header) {
  const auto Test =
      std::find_if(F.Code.begin() + Header, F.Code.end(),
                   [](const Instr &I) { return I.is<op::Branch>(); });
  const auto Compare =
      Test == F.Code.end()
          ? std::nullopt
          : F.Code[Test->as<op::Branch>().Test].get<op::Compare>();
  const int64_t Bound =
      Compare ? constantOf(F.Code[Compare->Right]).value_or(0) : 0;
  return Bound <= MaxCountedPasses ? Bound : 0;
}

/// How many passes it takes for a loop to use a slot again.
/// Ex) 3 for one that uses `Buffers[I % 2]`.
static int64_t passesPerTurn(const Function &F, Reg Header, Reg End) {
  for (const Instr &I : llvm::ArrayRef(F.Code).slice(Header, End - Header))
    if (const auto Arith = I.get<op::Arith>();
        Arith && Arith->Op == Operator::Rem &&
        constantOf(F.Code[Arith->Right]) == 2)
      return 3;
  return 0;
}

static bool onlyComputes(const Summary &S) {
  return S.Returns.isAlways() && S.Handovers.empty() && S.Invoked.empty() &&
         llvm::all_of(S.Effects,
                      [](const Effect &E) {
                        return E.K == Effect::Use ||
                               E.K == Effect::MakesContext;
                      }) &&
         llvm::none_of(S.Stores, [](const Summary::Store &Store) {
           return Store.Of == Sort::Pointer;
         });
}

static bool mayMoveHandle(const Function &F, op::Store I) {
  // Ex) float *Row = Matrix + I * Width;
  if (F.Code[I.Address].is<op::Local>())
    return I.Type == Sort::Pointer && !F.Code[I.Value].is<op::Element>();
  // Some handles are numbers, such as a CUdeviceptr.
  return I.Type == Sort::Pointer ||
         (I.Type == Sort::Unsigned && F.Code[I.Value].is<op::Load>());
}

/// Whether the loop moves no handle, and has no way out but its end.
static bool onlyComputes(Interpreter &Machine, llvm::ArrayRef<Instr> Body,
                         Label Exit) {
  const Function &F = Machine.Stack.function();
  llvm::SmallDenseSet<Label, 16> Inside{Exit};
  for (const Instr &I : Body)
    if (const auto Target = I.get<op::Target>())
      Inside.insert(Target->Name);
  return llvm::all_of(Body, [&](const Instr &I) {
    switch (I.opcode()) {
    case Opcode::Store:
      return !mayMoveHandle(F, I.as<op::Store>());
    case Opcode::Call: {
      const auto Call = I.as<op::Call>();
      const Function *Callee = F.functionAt(Call.Callee);
      if (!Callee || Call.has(CallVirtual | CallNeverReturns))
        return false;
      const Function *Own = Machine.Others.definition(*Callee);
      const Summary *S = Own ? Machine.Others.summary(*Own) : nullptr;
      return S && onlyComputes(*S);
    }
    case Opcode::Branch:
      return Inside.contains(I.as<op::Branch>().Then) &&
             Inside.contains(I.as<op::Branch>().Else);
    case Opcode::Goto:
      return Inside.contains(I.as<op::Goto>().To);
    case Opcode::Allocate:
      return !Machine.Opts.AssumeCallsThrow;
    case Opcode::Mark:
      return llvm::is_contained({Event::Jump, Event::ChangesState},
                                I.as<op::Mark>().What);
    default:
      return isInvariant(I) ||
             I.is<op::Unknown, op::Unwinding, op::Field, op::Element, op::Arith,
                  op::Compare, op::Load, op::Fill, op::Copy, op::Use,
                  op::Attach, op::Target>();
    }
  });
}

/// Goes through a loop that only computes once, taking no branch, and makes all
/// that it writes unknown. Numerical code would otherwise be most of the cost.
static void havoc(Interpreter &Machine, Reg Begin, Reg End) {
  const Function &F = Machine.Stack.function();
  if (Machine.Stack.depth() == 0)
    Machine.Run.Reached.set(Begin, End);
  for (Reg At = Begin; At < End; ++At) {
    const Instr &I = F.Code[At];
    if (const auto Store = I.get<op::Store>();
        Store && Store->Type != Sort::Pointer) {
      const auto Element = F.Code[Store->Address].get<op::Element>();
      Machine.Cells.fill(
          Machine.Stack.reg(Element ? Element->Base : Store->Address),
          FillMode::Havoc);
    } else if (const auto Call = I.get<op::Call>()) {
      for (const Argument &A : F.args(*Call))
        if (A.How == Passing::Written)
          Machine.Cells.fill(Machine.Stack.reg(A.Value), FillMode::Havoc);
    } else if (I.is<op::Field, op::Element, op::Use, op::Store>() ||
               (I.is<op::Load>() && I.type() == Sort::Pointer)) {
      Machine.step(At);
    }
  }
}

/// Gives the counters that the last pass changed any value further on.
static void widenCounters(Interpreter &Machine, Cond When, size_t FirstStep) {
  Algebra &Alg = Machine.Run.Alg;
  llvm::SmallPtrSet<const Memory::Cell *, 8> Done;
  for (auto &[Counter, Before] :
       llvm::drop_begin(Machine.Cells.loops().Steps, FirstStep)) {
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
    Machine.Run.Mem.write(*Counter, New, When, nullptr);
  }
}

/// The element of an array that \p Released came from, or null.
static const Term *elementOf(const Ledger &Book, const Term *Released) {
  const Term *Element = Released;
  if (Released->K == Term::Handle) {
    Element = Book.of(Released).FirstHolder;
    if (Element && !Element->array())
      Element = Book.of(Released).Holder;
  }
  return Element && Element->array() ? Element : nullptr;
}

/// A loop that releases elements of an array goes on to release the others.
/// \p When holds the paths that go on looping.
static void assumeFurtherReleases(Interpreter &Machine, Cond When,
                                  size_t FirstEffect, bool RanOnce) {
  Ledger &Book = Machine.Run.Book;
  // Ex) if (I == N - 1) cudaStreamEndCapture(Stream, &Graph);
  for (Acquisition &R : Book.Acquisitions)
    if (R.UndoTime > FirstEffect && !R.Released.meets(When) &&
        Machine.Run.withoutFailure(R.Released))
      R.giveUp(When, {Reason::LaterPass, R.Releases.back().At});
  for (size_t I = FirstEffect, End = Book.Effects.size(); I < End; ++I) {
    const Effect E = Book.Effects[I];
    // Those that are passed on are given up for the same reason as the first.
    const Cause Because =
        E.isEscape() ? Cause{E.Why, E.At} : Cause{Reason::LaterPass, E.At};
    auto EscapeElements = [&](const Term *Array, uint64_t Part) {
      Machine.States.perform({.K = Effect::EscapeElements,
                              .Why = Because.Why,
                              .When = When,
                              .At = E.At,
                              .Part = Part},
                             Array, When);
    };
    if (E.K == Effect::EscapeElements && E.When.meets(When))
      EscapeElements(E.On, E.Part);
    if (E.K != Effect::Release && E.K != Effect::Escape)
      continue;
    if (!E.When.meets(When)) {
      // Ex) if (I == N - 1) cudaFree(Buffer);
      if (E.On->K == Term::Handle && Machine.Run.withoutFailure(E.When))
        Book.of(E.On).giveUp(When, Because);
      continue;
    }
    // After one pass it is not known which array the handle came from.
    if (RanOnce && E.K == Effect::Release && E.Of &&
        (E.On->K != Term::Handle || Book.of(E.On).Time <= FirstEffect))
      for (Acquisition &R : Book.Acquisitions)
        if (R.Time <= FirstEffect && R.MayBeListed && E.Of->accepts(*R.Of))
          R.giveUp(When, Because);
    // Ex) for (const auto &Chore : Chores) Chore();
    if (E.K == Effect::Release && E.On->K == Term::Handle &&
        !elementOf(Book, E.On))
      for (const Term *List : Machine.Cells.loops().Lists)
        EscapeElements(List, 0);
    if (const Term *Element = elementOf(Book, E.On)) {
      const Term *Part = Element->userField();
      EscapeElements(Element->array(),
                     Part ? static_cast<uint64_t>(Part->Imm) : 0);
    }
  }
}

/// Lets the paths that are still in a loop with no test at its top find the way
/// out in its body. Those that do not stay in it for ever.
static void runLastPass(Interpreter &Machine, Reg Header, Reg End) {
  const Function &F = Machine.Stack.function();
  const auto After =
      End < F.Code.size() ? F.Code[End].get<op::Target>() : std::nullopt;
  if (Machine.Level >= Detail::SmallCallees && After &&
      Machine.Flow.isAwaited(After->Name))
    return;
  Machine.runRange(Header + 1, End);
  if (const Cond Stuck =
          Machine.Flow.arrive(F.Code[Header].as<op::Target>().Name)) {
    // Their variables stay in scope, so no later store may change them.
    if (!Machine.Run.Spins)
      Machine.Flow.setAside();
    Machine.Run.Spins |= Stuck;
  }
}

void runLoop(Interpreter &Machine, Reg Header, Reg End) {
  const Function &F = Machine.Stack.function();
  const auto Start = F.Code[Header].as<op::Target>();
  const Loop &L = F.loopAt(Start);
  ControlFlow &Flow = Machine.Flow;
  MemoryAccess::LoopLog &Log = Machine.Cells.loops();
  const llvm::SaveAndRestore Depth(Log.Depth, Log.Depth + 1);
  const size_t FirstEffect = Machine.Run.Book.Effects.size(),
               FirstArray = Log.Arrays.size();

  if (Log.Depth == 1)
    Log.Lists.clear();
  Flow.setRunning(Flow.running() | Flow.arrive(Start.Name));
  if (Flow.running() && L.Body != 0 &&
      onlyComputes(Machine, llvm::ArrayRef(F.Code).slice(Header, End - Header),
                   L.Exit)) {
    havoc(Machine, Header, End);
    return Flow.jump(L.Exit, Flow.stop());
  }
  const bool RunsOnce =
      Machine.Level != Detail::Full || Log.Depth > MaxUnrolledDepth;
  int64_t Passes = RunsOnce ? 1 : 2;
  if (Log.Depth == 1 && !RunsOnce && End - Header < MaxCountedSize)
    Passes = std::max(
        {Passes, smallBound(F, Header), passesPerTurn(F, Header, End)});
  size_t FirstStep = 0;
  for (; Passes > 0; --Passes) {
    FirstStep = Log.Steps.size();
    Machine.runRange(Header + 1, End);
    Flow.setRunning(Flow.arrive(Start.Name));
    if (!Flow.running())
      return;
  }

  if (L.Body != 0) {
    // The paths that pass the test once more skip all further passes.
    Reg Body = Header + 1;
    while (F.Code[Body].get<op::Target>().value_or(op::Target()).Name != L.Body)
      ++Body;
    Machine.runRange(Header + 1, Body);
    Flow.setRunning(Flow.running() | Flow.arrive(L.Body));
  }
  for (const Term *Array : llvm::drop_begin(Log.Arrays, FirstArray))
    Machine.Run.Mem.fill(Array, FillMode::Irregular, Flow.running(), {});
  Log.Arrays.resize(FirstArray);
  if (Flow.running()) {
    widenCounters(Machine, Flow.running(), FirstStep);
    assumeFurtherReleases(Machine, Flow.running(), FirstEffect, RunsOnce);
  }
  if (L.Body != 0)
    Flow.jump(L.Exit, Flow.running());
  else
    runLastPass(Machine, Header, End);
  Flow.stop();
}

} // namespace cudaleak::flow
