// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Chooses what a summary holds.

#include "flow/summary/Summarize.h"
#include "flow/exec/Escapes.h"
#include "flow/summary/Normalise.h"
#include "flow/summary/Summarizer.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/TimeProfiler.h"

namespace cudaleak::flow {
namespace {

constexpr size_t MaxHandovers = 128, MaxStores = 512, MaxNumberStores = 32;
constexpr size_t MaxEffects = 512, MaxMinorEffects = 32, MaxThrows = 6;
constexpr size_t MaxTests = 512, MaxNodes = 20'000;
/// A summary with more tests of any kind is made again, in brief.
constexpr size_t MaxFullTests = 24, MaxBriefEffects = 4;
/// A handle that is global, or made on demand, is followed this many calls up.
constexpr unsigned MaxLazyDepth = 2;

/// How far up the calls, and for how many handles, `why` is told that a handle
/// was not handed over.
constexpr unsigned MaxWithheldDepth = 4;
constexpr size_t MaxWithheld = 4;

/// Ex) if (!Workspace) cudaMalloc(&Workspace, Size);
bool isAcquiredOnDemand(const Execution &Run, const Acquisition &R, Cond Exits,
                        bool IsGlobal) {
  // A test that only leads to an earlier failure asks for nothing.
  const Cond Succeeds = Run.withoutFailure(Exits);
  const Cond Asked = Succeeds && !IsGlobal
                         ? Run.withoutFailure(R.Acquired).restrict(Succeeds)
                         : R.Acquired.restrict(Exits);
  return Asked.dependsOn([&](const Variable &V) {
    return V.Otherwise == NoFailure &&
           (IsGlobal ||
            (V.Subject->K == Term::Initial && V.Subject->Of != Sort::Signed &&
             V.Subject->Of != Sort::Unsigned));
  });
}

/// Whether a registration is made only if some state asks for it, and changes
/// that state. Ex) if (!Context) cuDevicePrimaryCtxRetain(&Context, Device);
bool isRegisteredOnDemand(const Execution &Run, const Acquisition &R) {
  return !R.Handle && !R.isScope() &&
         R.Acquired.dependsOn([&](const Variable &V) {
           const Term *State = V.Subject;
           return V.Otherwise == NoFailure && State->K == Term::Initial &&
                  State->isInput() &&
                  !Run.exits().succeeding(
                      R.Live & Run.Mem.read(State->A, State->Of).is(State));
         });
}

/// Ex) cudaHostRegister(Region->Host, Size, 0);
bool isKeyInField(const Execution &Run, const Acquisition &R) {
  return llvm::any_of(R.Key, [&](const Alternative &Key) {
    return (Key.Is->K == Term::Initial && Key.Is->A->userField()) ||
           llvm::any_of(Run.Mem.cells(), [&](const Memory::Cell &C) {
             return C.Address->object()->K != Term::Local &&
                    Run.Names.fieldOf(C.Address) && C.Holds.is(Key.Is);
           });
  });
}

/// The first cause for which \p R is given up on one of the paths \p Where.
Cause firstCause(const Execution &Run, const Acquisition &R, Cond Where) {
  const Diagram::FreeSteps Free(Run.Alg.diagram());
  for (const auto &[When, Because] : R.doubts())
    if (When.meets(Where))
      return Because;
  return {};
}

/// Ex) cudaGetDevice(&Old); cudaSetDevice(New); ...; cudaSetDevice(Old);
bool isAlwaysRestored(const Execution &Run, const Family &Switch, Cond Exits) {
  const Term *Cell = Run.switchCell(Switch);
  const Value Final = Run.Mem.read(Cell, Sort::Pointer);
  return Exits.implies(Final.is(Run.Alg.initial(Cell, Sort::Pointer)) |
                       Final.is(Run.unsettled()));
}

/// Rids a release of the tests that callers can do without.
void simplifyRelease(Algebra &Alg, Effect &E, Cond Exits) {
  // To release a null handle does nothing, so callers need not test for it.
  if (E.K == Effect::Release && E.On->Min == 0 && Alg.isTested(E.On) &&
      !E.When.meets(Alg.equals(E.On, 0)))
    E.When = E.When.exists(
        [&](const Variable &V) { return V.Subject == E.On && V.Bound == 1; });
  // Ex) if (pool_owns(Buffer)) cudaFree(Buffer);
  if (E.Timing == ReleaseMode::Now && E.When.dependsOn(isOpaqueTest) &&
      !Exits.assumingNo(AnyFailure).implies(E.When)) {
    E.When = E.When.exists(isOpaqueTest);
    E.defer(Reason::OpaqueCondition);
  }
}

} // namespace

/// Whether it matters which of a release and another effect comes first.
/// Ex) cudaMemcpy(Larger, Data, Size, Kind); cudaFree(Data);
bool orderMatters(const Effect &Release, const Effect &Other) {
  return Release.K == Effect::Release &&
         (Other.K == Effect::Reset ||
          (Other.K == Effect::Use && Other.On == Release.On &&
           Other.When.meets(Release.When)));
}

bool holdsReference(const Value &V) {
  return llvm::any_of(V, [](const Alternative &A) {
    return A.Is->K == Term::Handle || A.Is->K == Term::Heap ||
           A.Is->K == Term::Function || A.Is->isInput();
  });
}

void Summarizer::chooseExits() {
  const Function &F = Run.F;
  S->Returns = Run.Returns;
  S->FatalCleanup = Run.FatalCleanup;
  if (F.is(Function::ReturnsValue))
    S->Result = Run.Result;
  Exits = Run.Returns;
  if (F.is(Function::NoExcept)) {
    S->FatalCleanup |= onShutdown(Run.Alg, Run.Throws);
    return;
  }
  Exits |= Run.Throws;
  S->Thrown = Run.Thrown.on(Run.Throws);
  for (Throw T : Run.Uncaught) {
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

void Summarizer::chooseHandovers() {
  llvm::SmallPtrSet<const Term *, 8> InFields, Passed, HandedOut;
  for (const Memory::Cell &C : Run.Mem.cells()) {
    for (auto [Guard, T] : C.Holds) {
      if (T->K != Term::Handle || !isVisible(C.Address))
        continue;
      if (Run.Names.fieldOf(C.Address))
        InFields.insert(T);
      else if (C.Address->K == Term::Param)
        HandedOut.insert(T);
      if (!Run.Names.globalOf(C.Address))
        Passed.insert(T);
    }
  }

  for (const Acquisition &R : Book.Acquisitions) {
    const Cond Kept = Exits & (R.Handle ? Held.lookup(R.Handle) : R.Live);
    if (!Kept || R.IsAbandoned)
      continue;
    if (S->Handovers.size() == MaxHandovers) {
      withhold(R, Kept, {Reason::LargeSummary});
      continue;
    }
    // What is filled on demand is its holder's concern, and after a few calls
    // no longer that of the callers.
    const bool IsGlobal =
        R.Holder && Run.Names.globalOf(R.Holder) && !Passed.contains(R.Handle);
    const bool IsOnDemand = (IsGlobal || InFields.contains(R.Handle)) &&
                            isAcquiredOnDemand(Run, R, Exits, IsGlobal);
    if ((IsGlobal || IsOnDemand || R.IsLazy) &&
        (IsBrief || R.Origin->isDeeperThan(MaxLazyDepth)) &&
        !Run.Result.is(R.Handle)) {
      withhold(R, Kept, {IsGlobal ? Reason::InGlobal : Reason::OnDemand});
      continue;
    }
    if (R.Handle && !(Kept & (R.owed() | R.Released))) {
      withhold(R, Kept, firstCause(Run, R, Kept));
      continue;
    }
    if (R.Handle)
      HandleNumbers[R.Handle] = S->Handovers.size();
    Summary::Handover &New = S->Handovers.emplace_back(Summary::Handover{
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
        .GivenUp = (R.givenUp() | R.lent()) & Kept,
        .Name = R.Name,
        .LeftOpenBy = R.LeftOpenBy,
        .Unsaid = R.Unsaid,
        .IsLazy = R.IsLazy || (IsGlobal && IsOnDemand) ||
                  isRegisteredOnDemand(Run, R),
        .IsVague = R.IsVague,
        .HasHiddenTests = R.HasHiddenTests ||
                          (R.Handle && R.Acquired.restrict(Exits).dependsOn(
                                           [](const Variable &V) {
                                             return V.Otherwise == NoFailure &&
                                                    V.Subject->IsInternal;
                                           })),
        .Named = R.Named,
        .KeyOf = R.KeyOf});
    for (const Term *Cell : R.Cells) {
      if (!isVisible(Cell))
        continue;
      const Slot Own = Run.Names.ownedSlotAt(Cell);
      New.Named = {std::max<uint8_t>(New.Named.NumFields, Own.Path.size()),
                   New.Named.IsGlobal || Own.Root};
    }
    if (!R.Handle && isKeyInField(Run, R))
      New.Named.NumFields = 1;
    if (R.Handle && HandedOut.contains(R.Handle))
      New.Named = {};
    New.Because = firstCause(Run, R, New.GivenUp);
    if (New.Released && !R.Releases.empty())
      New.Release = R.Releases[0].At;
  }
  for (const Withheld &Inner : Book.WithheldByCallees)
    if (S->NotHandedOver.size() < MaxWithheld &&
        !Inner.Origin->isDeeperThan(MaxWithheldDepth))
      S->NotHandedOver.push_back(Inner);
}

void Summarizer::withhold(const Acquisition &R, Cond Kept, Cause Because) {
  const Diagram::FreeSteps Free(Run.Alg.diagram());
  if (R.Live.meets(Kept) && !R.kind().Optional)
    S->NotHandedOver.push_back(
        {R.Of,
         R.Origin,
         {Because.Why, Because.At ? Because.At : R.Origin, Because.Argument}});
}

/// Merges \p E into an earlier effect where their order does not matter.
void Summarizer::addEffect(const Effect &E) {
  auto Key = [](const Effect &Of) {
    return std::tie(Of.K, Of.On, Of.Timing, Of.How, Of.IsExchange, Of.Of,
                    Of.Part, Of.Loss);
  };
  size_t Alike = 0;
  bool MayMove = true;
  for (Effect &Old : llvm::reverse(S->Effects)) {
    MayMove = MayMove && !orderMatters(E, Old) && !orderMatters(Old, E);
    if (MayMove && Key(Old) == Key(E) &&
        (E.K != Effect::Undo || !Old.When.meets(E.When))) {
      Old.When |= E.When;
      Old.IsRenewal &= E.IsRenewal;
      return;
    }
    Alike += Old.K == E.K ? 1 : 0;
  }
  const bool IsMinor =
      E.K == Effect::Use || E.K == Effect::Switch || E.K == Effect::Loses;
  if (!IsMinor || Alike < (IsBrief ? MaxBriefEffects : MaxMinorEffects))
    S->Effects.push_back(E);
}

void Summarizer::addEscape(const Term *Input, Reason Why, EscapeMode How) {
  addEffect({.K = Effect::Escape,
             .How = How,
             .Why = Why,
             .When = Cond::always(),
             .On = Input});
}

void Summarizer::chooseEffects() {
  Cond HasContext;
  for (Effect E : Book.Effects) {
    if (S->Effects.size() > MaxEffects)
      return;
    // A helper may skip by ending the process.
    if (E.K == Effect::Skip && E.When.isAlways() && !Exits)
      addEffect(E);
    if (!(E.When &= Exits))
      continue;
    switch (E.K) {
    case Effect::ChangesState:
    case Effect::Drop:
    case Effect::Success:
    case Effect::Failure:
    case Effect::UsesContext:
      continue;
    case Effect::MakesContext:
      HasContext |= E.When;
      break;
    case Effect::NeedsContext:
      if (HasContext.meets(E.When))
        continue;
      break;
    case Effect::Switch:
      if (isAlwaysRestored(Run, *E.Of, Exits))
        continue;
      break;
    case Effect::Release:
      if (!comesFromCaller(E.On) || (!E.Of && E.On->root()->K == Term::Global))
        continue;
      [[fallthrough]];
    case Effect::Undo:
      simplifyRelease(Run.Alg, E, Exits);
      break;
    case Effect::Escape:
    case Effect::EscapeElements:
      if (!comesFromCaller(E.On) || E.On->root()->K == Term::Global)
        continue;
      E.When = E.When.exists(isOpaqueTest);
      break;
    default:
      break;
    }
    // Whether these happen matters little, and they are in every function.
    if (E.K == Effect::MakesContext || E.K == Effect::Setup)
      E.When = Cond::always();
    addEffect(E);
  }

  for (const Loss &L : Run.Losses) {
    const Cond OnError = Run.exits().isOnlyError(L.When)
                             ? L.When
                             : L.IfDeliberate.value_or(Cond());
    if (const Cond When = OnError & Exits; When && !(L.Of && L.Of->IsLazy))
      addEffect({.K = Effect::Loses, .When = When, .Loss = L.Id});
  }
}

/// What a store that is left out would have kept has to escape instead.
void Summarizer::letGo(const Summary::Store &Store) {
  for (auto [When, T] : Store.New) {
    if (T->object()->K == Term::Heap)
      Foreign.insert(T->object());
    else if (comesFromCaller(T) && T->root()->K == Term::Param &&
             T->Of != Sort::Signed && T->Of != Sort::Bool)
      addEscape(T, Reason::InGlobal);
  }
}

void Summarizer::chooseStores() {
  for (const Memory::Fill &F : Run.Mem.fills()) {
    if (!isVisible(F.Address) || !F.When.meets(Exits))
      continue;
    const auto Last =
        llvm::find_if(llvm::reverse(S->Fills), [&](const Memory::Fill &Old) {
          return Old.Address->object() == F.Address->object();
        });
    if (Last != S->Fills.rend() &&
        std::tie(Last->Address, Last->Mode, Last->Source) ==
            std::tie(F.Address, F.Mode, F.Source))
      Last->When |= F.When;
    else if (S->Fills.size() < MaxNumberStores)
      S->Fills.push_back({.Address = F.Address,
                          .Mode = F.Mode,
                          .When = F.When,
                          .Source = F.Source});
  }

  const bool HoldHandles = !S->Handovers.empty();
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
    // Of a global, only handles, flags and counts of users are of interest.
    const bool IsCount =
        C.Address->global() && C.Address->global()->IsCounter &&
        (HoldHandles || llvm::any_of(S->Effects, isCleanupWork));
    if (Run.Names.globalOf(C.Address) && !IsCount &&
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
        Store.New = Run.Alg.symbol(Term::Widened, C.Of);
    }
    S->Stores.push_back(Store);
  }
}

std::unique_ptr<Summary> Summarizer::build() {
  chooseExits();
  chooseHandovers();
  chooseEffects();
  chooseStores();
  if (S->Effects.size() > MaxEffects || S->Stores.size() > MaxStores)
    return nullptr;
  dropAssertions();
  chooseForgotten();
  chooseTests();

  freezeAll();
  if (S->Tests.size() > MaxTests || Nodes.size() > MaxNodes || Run.overflowed())
    return nullptr;
  return std::move(S);
}

std::unique_ptr<Summary> summarize(const Execution &Run) {
  const llvm::TimeTraceScope Timed("Summarise", Run.F.Name);
  const auto Shared = Run.sharedObjects();
  const auto Held =
      Shared.empty() ? Run.Held : Run.reachable(/*SharedObjectsLive=*/false);
  // Callers will not hear of a shared object that dies here, so what they put
  // in it has to be let go.
  std::optional<Ledger> Amended;
  for (const Term *Object : Shared)
    if (!Held.lookup(Object))
      escape(Amended ? *Amended : Amended.emplace(Run.Book), Run.Mem, Object,
             EscapeMode::Keep, Cond::always(),
             {Reason::SharedPointer, Object->From});
  const Ledger &Book = Amended ? *Amended : Run.Book;

  std::unique_ptr<Summary> Full =
      Summarizer(Run, Book, Held, /*IsBrief=*/false).build();
  if (Run.overflowed() || (Full && Full->Tests.size() <= MaxFullTests))
    return Full;
  return Summarizer(Run, Book, Held, /*IsBrief=*/true).build();
}

} // namespace cudaleak::flow
