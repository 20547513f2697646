// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Chooses what a summary holds.

#include "flow/summary/Summarize.h"
#include "flow/summary/Summarizer.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SetVector.h"

namespace cudaleak::flow {
namespace {

constexpr size_t MaxResources = 128, MaxStores = 512, MaxNumberStores = 32;
constexpr size_t MaxEffects = 512, MaxMinorEffects = 32, MaxThrows = 6;
constexpr size_t MaxTests = 512, MaxNodes = 20'000;
/// A summary with more tests of any kind is made again, in brief.
constexpr size_t MaxFullTests = 24, MaxBriefEffects = 4;
/// A handle that is global, or made on demand, is followed this many calls up.
constexpr unsigned MaxLazyDepth = 2;

unsigned depth(const Trace *T, unsigned Limit) {
  unsigned Result = 0;
  for (; T && Result <= Limit; T = T->Inner)
    ++Result;
  return Result;
}

bool isOpaqueTest(const Variable &V) {
  return V.Subject->IsOpaque && V.Otherwise == NoSurprise;
}

} // namespace

bool holdsReference(const Value &V) {
  return llvm::any_of(V, [](const Alternative &A) {
    return A.Is->K == Term::Handle || A.Is->K == Term::Heap ||
           A.Is->K == Term::Function || A.Is->isInput();
  });
}

void Summarizer::chooseExits() {
  const Function &F = *Run.Book.Subject;
  S->Returns = Run.Returns;
  S->FatalCleanup = Run.FatalCleanup;
  if (F.is(Function::ReturnsValue))
    S->Result = Run.Result;
  Exits = Run.Returns;
  if (F.is(Function::NoExcept)) {
    S->FatalCleanup |= Run.onShutdown(Run.Throws);
    return;
  }
  Exits |= Run.Throws;
  S->Thrown = Run.Thrown.on(Run.Throws);
  for (Throw T : Run.ThrowSites) {
    if (!(T.When &= Run.Throws))
      continue;
    if (S->Throws.size() < MaxThrows) {
      S->Throws.push_back(T);
    } else {
      S->Throws.back().When |= T.When;
      S->Throws.back().IsMerged = true;
    }
  }
}

void Summarizer::chooseResources() {
  llvm::SmallPtrSet<const Term *, 8> InFields, Passed, HandedOut;
  for (const Memory::Cell &C : Run.Mem.cells()) {
    for (auto [Guard, T] : C.Holds) {
      if (T->K != Term::Handle || !isVisible(C.Address))
        continue;
      if (Run.Book.fieldOf(C.Address))
        InFields.insert(T);
      else if (C.Address->K == Term::Param)
        HandedOut.insert(T);
      if (!Run.Book.globalOf(C.Address))
        Passed.insert(T);
    }
  }

  for (const Resource &R : Run.Book.Resources) {
    const Cond Kept = Exits & (R.Handle ? Held.lookup(R.Handle) : R.Live);
    if (!Kept || (!R.Handle && R.IsReported) ||
        S->Resources.size() == MaxResources)
      continue;
    // What is filled on demand is its holder's concern, and after a few calls
    // no longer that of the callers.
    const bool IsGlobal =
        R.Holder && Run.Book.globalOf(R.Holder) && !Passed.contains(R.Handle);
    const bool IsOnDemand =
        (IsGlobal || InFields.contains(R.Handle)) &&
        R.Acquired.given(Exits).dependsOn([&](const Variable &V) {
          return V.Otherwise == NoSurprise &&
                 (IsGlobal || (V.Subject->K == Term::Initial &&
                               V.Subject->Of != Sort::Signed &&
                               V.Subject->Of != Sort::Unsigned));
        });
    if ((IsGlobal || IsOnDemand || R.IsLazy) &&
        (IsBrief || depth(R.Origin, MaxLazyDepth) > MaxLazyDepth) &&
        !Run.Result.is(R.Handle))
      continue;
    if (R.Handle && !(Kept & (R.owed() | R.Released)))
      continue;
    if (R.Handle)
      HandleNumbers[R.Handle] = S->Resources.size();
    Resource &Copy = S->Resources.emplace_back(Resource{
        .Of = R.Of,
        .Handle = R.Handle,
        .Key = R.Key,
        .Origin = R.Origin,
        .Anchor = InFields.contains(R.Handle) && !HandedOut.contains(R.Handle)
                      ? R.Anchor
                      : nullptr,
        .Acquired = R.Acquired,
        .Live = R.Live & Kept,
        .Released = R.Released & Kept,
        .Excused = (R.Excused | R.Lent) & Kept,
        .Name = R.Name,
        .Excuse = R.Excuse});
    Copy.IsLazy = R.IsLazy || (IsGlobal && IsOnDemand);
    if (Copy.Released && !R.Releases.empty())
      Copy.Releases.emplace_back(Cond(), R.Releases[0].second);
  }
}

/// Merges \p E into an earlier effect where their order does not matter.
void Summarizer::addEffect(Effect E) {
  size_t Alike = 0;
  for (Effect &Old : llvm::reverse(S->Effects)) {
    const bool Same = Old.K == E.K && Old.On == E.On && Old.Mode == E.Mode &&
                      Old.Of == E.Of && Old.Part == E.Part &&
                      Old.Fault == E.Fault;
    if (Same && (E.K != Effect::Undo || !Old.When.meets(E.When))) {
      Old.When |= E.When;
      Old.IsRenewal &= E.IsRenewal;
      return;
    }
    Alike += Old.K == E.K ? 1 : 0;
  }
  const bool IsMinor =
      E.K == Effect::Use || E.K == Effect::Switch || E.K == Effect::Lost;
  if (!IsMinor || Alike < (IsBrief ? MaxBriefEffects : MaxMinorEffects))
    S->Effects.push_back(E);
}

void Summarizer::chooseEffects() {
  Cond HasContext;
  for (Effect E : Run.Book.Effects) {
    if (S->Effects.size() > MaxEffects)
      return;
    // A helper may skip by ending the process.
    if (E.K == Effect::Skip && E.When.isAlways() && !Exits)
      addEffect(E);
    if (!(E.When &= Exits))
      continue;
    switch (E.K) {
    case Effect::Acts:
    case Effect::Success:
    case Effect::Failure:
      continue;
    case Effect::MakesContext:
      HasContext |= E.When;
      break;
    case Effect::NeedsContext:
      if (E.Mode != 0 || HasContext.meets(E.When))
        continue;
      break;
    case Effect::Switch: {
      // A switch that is undone on every path is nobody else's concern.
      const Term *Cell = Run.Book.switchCell(*E.Of);
      const Value Final = Run.Mem.read(Cell, Sort::Pointer);
      if (Exits.implies(Final.is(Run.Alg.initial(Cell, Sort::Pointer)) |
                        Final.is(Run.Book.unsettled())))
        continue;
      break;
    }
    case Effect::Release:
    case Effect::Undo:
      if (E.K == Effect::Release &&
          (!comesFromCaller(E.On) ||
           (!E.Of && E.On->root()->K == Term::Global)))
        continue;
      // To release a null handle does nothing, so callers need not test for it.
      if (E.K == Effect::Release && E.On->Min == 0 && Run.Alg.isTested(E.On) &&
          !E.When.meets(Run.Alg.equals(E.On, 0)))
        E.When = E.When.forSome([&](const Variable &V) {
          return V.Subject == E.On && V.Bound == 1;
        });
      // If code that is not visible decides, the release may happen.
      if (ReleaseMode{E.Mode} == ReleaseMode::Now &&
          E.When.dependsOn(isOpaqueTest) &&
          !Exits.barring(AnySurprise).implies(E.When)) {
        E.When = E.When.forSome(isOpaqueTest);
        E.Mode = static_cast<uint8_t>(ReleaseMode::Eventually);
      }
      break;
    case Effect::Escape:
    case Effect::Forgive:
      if (!comesFromCaller(E.On) || E.On->root()->K == Term::Global)
        continue;
      E.When = E.When.forSome(isOpaqueTest);
      break;
    default:
      break;
    }
    // Whether these happen matters little, and they are in every function.
    if (E.K == Effect::MakesContext || E.K == Effect::Setup)
      E.When = Cond::always();
    addEffect(E);
  }
}

/// What a store that is left out would have kept has to escape instead.
void Summarizer::letGo(const Summary::Store &Store) {
  for (auto [When, T] : Store.New) {
    if (T->object()->K == Term::Heap)
      Run.Book.Escaped[T->object()] = Cond::always();
    else if (comesFromCaller(T) && T->root()->K == Term::Param &&
             T->Of != Sort::Signed && T->Of != Sort::Bool)
      addEffect({.K = Effect::Escape, .When = Cond::always(), .On = T});
  }
}

void Summarizer::chooseStores() {
  for (const Memory::Fill &F : Run.Mem.fills())
    if (isVisible(F.Address) && F.When.meets(Exits) &&
        S->Fills.size() < MaxNumberStores)
      S->Fills.push_back({.Address = F.Address,
                          .Mode = F.Mode,
                          .When = F.When,
                          .Source = F.Source});

  const bool HoldHandles = !S->Resources.empty();
  size_t NumNumbers = 0;
  for (const Memory::Cell &C : Run.Mem.cells()) {
    if (!isVisible(C.Address))
      continue;
    Summary::Store Store{C.Address, C.Of, {}, C.Writer};
    // Callers cannot tell one handle that they do not hear of from another.
    const Term *Unheard = nullptr;
    for (auto [Guard, T] : C.Holds) {
      if ((T->K == Term::Initial && T->A == C.Address) || !Guard.meets(Exits))
        continue;
      const bool IsUnheard =
          T->K == Term::Handle
              ? !HandleNumbers.contains(T)
              : T->K == Term::Symbol && T->IsOpaque && !T->From && T->Min > 0;
      if (IsUnheard && !Unheard)
        Unheard = T;
      Store.New.add(Guard, IsUnheard ? Unheard : T);
    }
    if (Store.New.empty())
      continue;
    // Of a global, only handles and flags are of interest.
    if (Run.Book.globalOf(C.Address) &&
        llvm::none_of(Store.New, [&](const Alternative &A) {
          return A.Is->K == Term::Const || A.Is->K == Term::Param ||
                 HandleNumbers.contains(A.Is) ||
                 (!IsBrief && A.Is->K == Term::Handle) ||
                 A.Is->K == Term::Function ||
                 (A.Is->K == Term::Heap && HoldHandles);
        })) {
      letGo(Store);
      continue;
    }
    if (!holdsReference(Store.New) && C.Of != Sort::Pointer) {
      // The elements of numeric arrays decide nothing.
      if ((C.Address->K == Term::Index && C.Address->B->IsInternal) ||
          ++NumNumbers > MaxStores / 2)
        continue;
      const bool IsConstant = llvm::all_of(Store.New, [](const Alternative &A) {
        return A.Is->K == Term::Const;
      });
      if (NumNumbers > MaxNumberStores && !IsConstant)
        Store.New = Run.Alg.symbol(Term::Blurred, C.Of);
    }
    S->Stores.push_back(Store);
  }
}

std::unique_ptr<Summary> Summarizer::build() {
  chooseExits();
  chooseResources();
  chooseEffects();
  chooseStores();
  if (S->Effects.size() > MaxEffects || S->Stores.size() > MaxStores)
    return nullptr;
  dropAssertions();
  forgetInputs();
  chooseTests();

  freezeAll();
  if (S->Tests.size() > MaxTests || Nodes.size() > MaxNodes || Run.gaveUp())
    return nullptr;
  return std::move(S);
}

std::unique_ptr<Summary> summarize(Execution &Run) {
  // Callers will not hear of a shared object that dies here, so what they put
  // in it has to be let go.
  auto Held = Run.reachable(/*SharedObjectsLive=*/false);
  llvm::SmallSetVector<const Term *, 4> Dying;
  for (const Memory::Cell &C : Run.Mem.cells())
    if (const Term *Object = C.Address->object();
        Object->K == Term::Heap && HeapMode{Object->Mode} == HeapMode::Shared)
      Dying.insert(Object);
  for (const Term *Object : Dying)
    if (!Held.lookup(Object))
      Run.Book.escape(Object, EscapeMode::Keep, Cond::always(),
                      "held by a shared_ptr");

  std::unique_ptr<Summary> Full =
      Summarizer(Run, Held, /*IsBrief=*/false).build();
  if (Run.gaveUp() || (Full && Full->Tests.size() <= MaxFullTests))
    return Full;
  return Summarizer(Run, Held, /*IsBrief=*/true).build();
}

} // namespace cudaleak::flow
