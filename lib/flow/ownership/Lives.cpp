// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Replays the members of a class.

#include "flow/ownership/Lives.h"
#include "flow/exec/Execute.h"
#include "llvm/Support/TimeProfiler.h"

namespace cudaleak::flow {

/// Whether a test is of a count, or of anything outside the object.
/// Ex) if (--*References == 0)
static bool testsSharedState(const Variable &V) {
  return V.Otherwise == NoFailure && V.Subject->anyPart([](const Term &T) {
    return T.K == Term::Symbol || T.global() ||
           (T.K == Term::Initial && T.Of == Sort::Signed &&
            T.A->object()->K != Term::Param &&
            T.A->object()->K != Term::Global &&
            T.A->object()->Of == Sort::Pointer);
  });
}

/// Ex) --Shared->References;
static bool countsReferences(const Summary &Destructor) {
  return llvm::any_of(Destructor.Stores, [](const Summary::Store &S) {
    return S.Address->object()->K == Term::Initial &&
           llvm::any_of(S.New, [](const Alternative &A) {
             return A.Is->K == Term::Offset;
           });
  });
}

/// Ex) ~DeviceGuard() { cudaSetDevice(Previous); }
static bool onlyRestores(const Summary &Destructor, const Effect &Switch) {
  return Switch.On->isInput() && Switch.On->K == Term::Initial &&
         Switch.On->A->object()->K == Term::Param &&
         llvm::none_of(Destructor.Effects,
                       [](const Effect &E) { return E.K == Effect::Release; });
}

static const Effect *owningEffect(const Summary &Destructor) {
  const auto Found = llvm::find_if(Destructor.Effects, [&](const Effect &E) {
    if (E.K == Effect::Switch && !E.At->IsImplicit)
      return onlyRestores(Destructor, E);
    if (!E.isCleanup() ||
        (E.Timing != ReleaseMode::Now && E.Why != Reason::Interface) || !E.Of ||
        E.Of->Resource.Optional || E.At->IsImplicit ||
        E.When.dependsOn(testsSharedState))
      return false;
    return E.K == Effect::Undo ||
           (E.On->root()->K == Term::Param && !countsReferences(Destructor));
  });
  return Found == Destructor.Effects.end() ? nullptr : &*Found;
}

static std::optional<Life> playLife(Program &Whole, const Conduct &Method,
                                    const Conduct &Destroy) {
  const Function &F = *Method.Of;
  if (!Method.Summarised || !F.is(Function::HasThis) ||
      (Method.Summarised->Handovers.empty() && !F.is(Function::Constructor)))
    return std::nullopt;
  Replay Client(F, Whole, Whole.options());
  Client.call(F, *Method.Summarised, Client.parameters());
  const size_t FirstConflict = Client.soFar().Book.Conflicts.size();
  Client.call(*Destroy.Of, *Destroy.Summarised,
              Value(Client.soFar().subject()));
  Life Played{&F, Client.finish()};
  if (!Played.Run)
    return std::nullopt;
  Played.Conflicts =
      llvm::ArrayRef(Played.Run->Book.Conflicts).drop_front(FirstConflict);
  return Played;
}

static std::optional<Transfer> playTransfer(Program &Whole,
                                            const Conduct &Member, bool IsMove,
                                            const Conduct &Destroy) {
  const Function &F = *Member.Of;
  if (!Member.Summarised || F.is(Function::HasResultSlot))
    return std::nullopt;
  Replay Client(F, Whole, Whole.options());
  const Execution &Run = Client.soFar();
  // Two objects that are known to be distinct.
  const Term *Target = Run.Alg.leaf(Term::Global, 1),
             *Source = Run.Alg.leaf(Term::Global, 2);
  auto Destruct = [&](const Term *Object, uint8_t Flags = 0) {
    Client.call(*Destroy.Of, *Destroy.Summarised, Value(Object), Flags);
    return Run.Book.Effects.size();
  };

  Transfer Played{.Member = &F, .IsMove = IsMove, .Source = Source};
  if (F.is(Function::Assignment))
    Destruct(Target, CallDryRun);
  const size_t Start = Destruct(Source, CallDryRun);
  Client.call(F, *Member.Summarised, {Target, Source});
  const size_t Middle = Run.Book.Effects.size();
  llvm::append_range(Played.Written, Run.Mem.cells());
  Played.Acquires = !Run.Book.Acquisitions.empty();
  const size_t Last = Destruct(Target);
  Destruct(Source);
  if (!(Played.Run = Client.finish()))
    return std::nullopt;
  const llvm::ArrayRef<Effect> All = Played.Run->Book.Effects;
  Played.Owned = All.take_front(Start);
  Played.ByMember = All.slice(Start, Middle - Start);
  Played.ByTarget = All.slice(Middle, Last - Middle);
  Played.BySource = All.drop_front(Last);
  return Played;
}

std::optional<Effect> Transfer::doneTwice() const {
  for (const Conflict &C : Run->Book.Conflicts)
    if (C.is(Conflict::Action::Release, Conflict::State::Released) &&
        C.On->root() == Source &&
        Run->withoutFailure(C.When - Run->Alg.equals(C.On, 0)))
      return Effect{.K = Effect::Release, .On = C.On, .Of = C.Of, .At = C.At};
  // Two undos are right if there are two scopes.
  if (Acquires || Member->is(Function::Assignment))
    return std::nullopt;
  for (const Effect &First : ByTarget)
    for (const Effect &Second : BySource)
      if (First.K == Effect::Undo && Second.K == Effect::Undo &&
          First.On == Second.On && First.Of == Second.Of &&
          Run->withoutFailure(First.When & Second.When))
        return Second;
  return std::nullopt;
}

std::optional<Biography> biographyOf(const Accesses &Index,
                                     const Record &Class) {
  const Unit &U = Index.unit();
  const Function *Body =
      Class.Destructor && Class.Destroy
          ? Index.calls().definition(U.Functions[Class.Destructor])
          : nullptr;
  auto Touches = [&](uint32_t Method) {
    const Function *Own = Index.calls().definition(U.Functions[Method]);
    return Own && Index.calls().touchesToolkit(*Own);
  };
  if (!Body || !Body->is(Function::Reported) ||
      (!Touches(Class.Destructor) && llvm::none_of(Class.Methods, Touches)))
    return std::nullopt;
  const Conduct &Destroy = *Index.conduct(U, Class.Destroy);
  const Summary *Destructor = Index.conduct(*Body).Summarised.get();
  if (!Destroy.Summarised || !Destructor)
    return std::nullopt;

  const llvm::TimeTraceScope Timed("Replay", Class.Name);
  Biography Result{.Class = &Class,
                   .Destroy = &Destroy,
                   .Owning = owningEffect(*Destructor)};
  for (const uint32_t Method : Class.Methods)
    if (const Conduct *R = Index.conduct(U, Method))
      if (std::optional<Life> Played = playLife(Index.program(), *R, Destroy))
        Result.Lives.push_back(std::move(*Played));
  if (!Result.Owning)
    return Result;
  for (auto [Member, IsMove] : {std::pair(Class.CopyConstructor, false),
                                {Class.CopyAssignment, false},
                                {Class.MoveConstructor, true},
                                {Class.MoveAssignment, true}})
    if (const Conduct *R = Index.conduct(U, Member))
      if (std::optional<Transfer> Played =
              playTransfer(Index.program(), *R, IsMove, Destroy))
        Result.Transfers.push_back(std::move(*Played));
  return Result;
}

} // namespace cudaleak::flow
