// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Acquires, releases and uses resources.

#include "flow/exec/Ledger.h"
#include "llvm/ADT/STLExtras.h"

namespace cudaleak::flow {

using Lifetime = model::Resource::Kind;

/// How far back to look for the branch that guards a call.
static constexpr size_t MaxGuardDistance = 24;

Resource &Ledger::create(const Family &Of, const Trace *Origin,
                         bool HasHandle) {
  Resource &R = Resources.emplace_back();
  R.Of = &Of;
  R.Origin = Origin;
  if (HasHandle)
    R.Handle = Alg.fresh({.K = Term::Handle,
                          .Of = Sort::Pointer,
                          .Imm = static_cast<int64_t>(Resources.size() - 1),
                          .Min = 0});
  return R;
}

void Ledger::acquire(Resource &R, Cond When) {
  if (R.kind().GivesContext) {
    ++Epoch;
    LastReset = {};
  }
  R.Acquired = R.Live = When;
  R.Time = Effects.size();
  R.Epoch = Epoch;
  if (R.kind().Optional) {
    R.Excused = Cond::always();
    R.Excuse = "releasing it is optional";
  }
}

void Ledger::perform(Effect E, const Value &On, Cond Reached) {
  switch (E.K) {
  case Effect::Undo:
    for (Resource &R : Resources)
      if (E.By.At && llvm::is_contained(E.Of->Accepts, R.Of->Id) &&
          R.Live.meets(Reached) && !R.Live.meets(E.When))
        R.SkippedBy = E.By;
    return undo(E, On);
  case Effect::Escape:
    return escape(On, EscapeMode{E.Mode}, E.When,
                  "given to code that is not visible");
  case Effect::Audit:
    E.On = On.only();
    return record(E);
  case Effect::Use:
    useMissing(E, On);
    break;
  case Effect::Release:
    noteSkipped(On, Reached, E.When, E.By);
    break;
  case Effect::NeedsContext: {
    // Only a call that nothing here ever gives a context is the caller's care.
    auto Gives = [&](const Resource &R) {
      return R.kind().GivesContext && R.Live.meets(E.When);
    };
    if (llvm::none_of(Resources, Gives))
      record(E);
    else
      record({.K = Effect::NeedsContext, .Mode = 1, .When = E.When});
    return;
  }
  default:
    break;
  }
  if (On.empty())
    return record(E);

  const Cond When = E.When;
  const bool IsDirect = !E.On || E.On->K == Term::Param;
  for (auto [Guard, T] : On) {
    E.On = T;
    E.When = When & Guard;
    if (E.K == Effect::Release && E.Of && IsDirect)
      releaseNull(E, T, Reached & Guard);
    if (!E.When)
      continue;
    if (E.K == Effect::Release)
      release(E);
    else if (E.K == Effect::Use)
      use(E);
    else if (E.K == Effect::Reset)
      reset(E);
    else if (E.K == Effect::Switch)
      switchTo(E);
    else
      forgive(E);
  }
}

void Ledger::noteSkipped(const Value &Held, Cond Reached, Cond When, Guard By) {
  if (!By.At)
    return;
  for (auto [Guard, T] : Held) {
    if (T->K != Term::Handle)
      continue;
    const Cond Live = Guard & resource(T).Live;
    if (Live.meets(Reached) && !Live.meets(When))
      resource(T).SkippedBy = By;
  }
}

/// Finds `if (!P) release(P)`.
void Ledger::releaseNull(const Effect &E, const Term *T, Cond Reached) {
  if (!Reached || !Alg.isTested(T) || (T->K != Term::Handle && !T->isInput()))
    return;
  const int64_t Null = T->K == Term::Handle ? 0 : E.Of->Resource.Null;
  const Cond IsNull = Alg.equals(T, 0) | Alg.equals(T, Null);
  if (!Reached.implies(IsNull))
    return;
  const Decision *Test = guardOf(Reached, [&](const Decision &D, Cond) {
    return D.Taken.dependsOn([&](const Variable &V) {
      return V.Subject == T;
    }) && !D.Reached.implies(IsNull);
  });
  if (Test)
    Misuses.push_back(
        {Misuse::NullOnly, Test->Reached, T, E.Of, E.At, nullptr, Test->At});
}

void Ledger::release(Effect E) {
  const Term *T = E.On;
  const bool Happens = ReleaseMode{E.Mode} != ReleaseMode::Check;
  if (T->K == Term::Handle)
    return releaseOwn(E);
  if (T->K == Term::Heap) {
    if (E.Of && E.Of->Resource.IsMemory &&
        ReleaseMode{E.Mode} != ReleaseMode::Eventually &&
        HeapMode{T->Mode} <= HeapMode::Nullable)
      Misuses.push_back({Misuse::Mismatch, E.When, T, E.Of, E.At});
    return;
  }
  if (T->K == Term::Initial && Happens && E.Of)
    forgiveArrayOf(T, E.When);
  if ((T->K == Term::Initial || T->K == Term::Param) && comesFromCaller(T))
    return releaseInput(E);
  if (Happens && T->K != Term::Const)
    escape(T, EscapeMode::Keep, E.When, "released through another pointer");
}

void Ledger::releaseOwn(const Effect &E) {
  Resource &R = resource(E.On);
  const auto Mode = ReleaseMode{E.Mode};
  const bool Fits =
      E.Of ? llvm::is_contained(E.Of->Accepts, R.Of->Id) : !R.kind().IsMemory;
  if (const Cond Wrong =
          Fits || Mode == ReleaseMode::Eventually ? Cond() : E.When & R.Live) {
    // It counts as the release.
    Misuses.push_back(
        {Mode == ReleaseMode::Check ? Misuse::WrongDeleter : Misuse::Mismatch,
         Wrong, E.On, E.Of, E.At});
    R.Mismatched |= Wrong;
    R.Live -= Wrong;
  }
  if (Mode == ReleaseMode::Check)
    return;
  record(E);
  R.Releases.emplace_back(E.When, E.At);
  if (Mode == ReleaseMode::Eventually) {
    R.Excused |= E.When;
    return;
  }
  if (const Cond Again = (E.When & R.Released).barring(Unlikely);
      Again && R.kind().Lifetime == Lifetime::Counted)
    R.IsOverReleased = true;
  else if (Again)
    Misuses.push_back({Misuse::DoubleRelease, Again, E.On, E.Of, E.At,
                       R.Releases.front().second});
  if (const Cond Late = (E.When & R.Swept).barring(Unlikely))
    Misuses.push_back({Misuse::LateRelease, Late, E.On, E.Of, E.At, R.Sweeper});
  // What the analysis has lost sight of does not keep a release from running.
  if (E.When.dependsOn(isBlurredTest))
    R.Excused |= E.When.forSome(isBlurredTest) - E.When;
  R.Reclaimed |= E.When & R.Lent & R.Live;
  R.Released = E.When.select(R.Live, R.Released);
  R.Swept -= E.When;
  R.Live -= E.When;
}

/// Nothing is known of the caller's handles, such as how many references they
/// have, so a misuse counts only if no test but that of a status avoids it.
bool Ledger::certainlyFollows(Cond Later, Cond Earlier, const Term *On) {
  if (Alg.isTested(On))
    Later -= Alg.equals(On, 0);
  return (Later & Earlier).barring(Unlikely) &&
         Later.barring(Unlikely).implies(Earlier.forSome(
             [](const Variable &V) { return V.Otherwise != NoSurprise; }));
}

/// Whether the latest reset has taken the caller's handle that \p E releases.
bool Ledger::followsReset(const Effect &E) const {
  if (!(E.When & LastReset.When).barring(AnySurprise))
    return false;
  // The context in one object need not be that of a handle in another.
  if (ResetContext->K == Term::Initial && E.On->K == Term::Initial &&
      ResetContext->A->K == Term::Field &&
      !E.On->isReachedFrom(ResetContext->A->object()))
    return false;
  // A flag behind a pointer may be the one that says that the context is gone.
  return !E.When.given(LastReset.When).dependsOn([&](const Variable &V) {
    return V.Subject != E.On && V.Otherwise == NoSurprise &&
           V.Subject->K == Term::Initial &&
           V.Subject->A->object() != E.On->root() &&
           V.Subject->A->object()->K == Term::Initial;
  });
}

void Ledger::releaseInput(Effect E) {
  if (E.By.At && E.On->K == Term::Param)
    BorrowedReleases.push_back(E.By.At);
  if (ReleaseMode{E.Mode} != ReleaseMode::Now || !E.Of || !E.On->isInput() ||
      E.Of->Resource.Lifetime == Lifetime::Counted)
    return record(E);
  Past &Earlier = ReleasedInputs[E.On];
  if (certainlyFollows(E.When, Earlier.When, E.On)) {
    Misuses.push_back({Misuse::DoubleRelease, E.When & Earlier.When, E.On, E.Of,
                       E.At, Earlier.At});
    E.When -= Earlier.When;
  } else if (E.Of->Resource.FreedByReset && followsReset(E)) {
    Misuses.push_back({Misuse::LateRelease, E.When & LastReset.When, E.On, E.Of,
                       E.At, LastReset.At});
    E.Mode = static_cast<uint8_t>(ReleaseMode::Eventually);
  }
  Earlier = {Earlier.When | E.When, Earlier.At ? Earlier.At : E.At, E.Of};
  record(E);
}

void Ledger::use(Effect E) {
  const Term *T = E.On;
  while (T->isPart() || T->K == Term::Offset)
    T = T->A;
  if (T->K == Term::Handle) {
    Resource &R = resource(T);
    const Cond Stale = E.When & R.Released;
    if (!Stale.barring(Unlikely) || R.kind().Lifetime == Lifetime::Counted)
      return;
    Misuses.push_back({Misuse::UseAfterRelease, Stale, T, nullptr, E.At,
                       R.Releases.empty() ? nullptr : R.Releases[0].second});
    R.Released -= Stale;
    return;
  }
  if (!T->isInput())
    return;
  auto *Earlier = ReleasedInputs.find(T);
  if (Earlier != ReleasedInputs.end() &&
      certainlyFollows(E.When, Earlier->second.When, T)) {
    Misuses.push_back({Misuse::UseAfterRelease, E.When & Earlier->second.When,
                       T, Earlier->second.Of, E.At, Earlier->second.At});
    Earlier->second.When -= E.When;
    return;
  }
  E.On = T;
  record(E);
}

/// Finds the use of a variable that an earlier `try` failed to fill.
void Ledger::useMissing(const Effect &E, const Value &V) {
  for (Handler &H : Handlers) {
    const Alternative *Normal = llvm::find_if(V, [&](const Alternative &A) {
      return A.Is->K == Term::Handle && resource(A.Is).Time > H.TryTime &&
             resource(A.Is).Time <= H.Time;
    });
    if (H.Missing || Normal == V.end())
      continue;
    for (auto [Guard, T] : V) {
      const bool IsEmpty = (T->K == Term::Const && T->Imm <= 0) ||
                           (T->K == Term::Initial && !T->IsOpaque &&
                            T->root()->K == Term::Local);
      if (IsEmpty && (E.When & H.Entered & Guard).barring(Unlikely)) {
        H.Missing = Normal->Is->Imm;
        H.Use = E.At;
      }
    }
  }
}

void Ledger::undo(Effect E, const Value &Key) {
  const auto Mode = ReleaseMode{E.Mode};
  if (Mode == ReleaseMode::Check)
    return;
  auto Open =
      llvm::make_filter_range(llvm::reverse(Resources), [&](const Resource &R) {
        return !R.Handle && R.Live &&
               llvm::is_contained(E.Of->Accepts, R.Of->Id);
      });
  for (Resource &R : Open) {
    Cond SameKey = Cond::when(Key.empty() || R.Key.empty());
    for (auto [Guard, T] : Key)
      SameKey |= Guard & R.Key.is(T);
    const Cond Closed = E.When & R.Live & SameKey;
    if (!Closed)
      continue;
    R.Releases.emplace_back(Closed, E.At);
    if (Mode == ReleaseMode::Now)
      R.Released |= Closed;
    R.Live -= Closed;
    E.When -= Closed;
    // One release may take a whole range that a loop acquired in pieces.
    for (Resource &Piece : Open)
      if (R.kind().Lifetime != Lifetime::Scope &&
          Piece.Origin->innermost().At == R.Origin->innermost().At &&
          llvm::none_of(Piece.Key, [](const Alternative &A) {
            return A.Is->K == Term::Handle || A.Is->isInput();
          }))
        Piece.Excused |= Closed;
  }
  // A key that was not recognised may be any of them.
  for (Resource &R : Open)
    if (!R.Key.only() || !Key.only() || R.Key.only()->K != Term::Handle ||
        Key.only()->K != Term::Handle)
      R.Excused |= E.When;

  if (E.Of->Resource.GivesContext) {
    ++Epoch;
    for (const Family *Of : llvm::make_second_range(Switches))
      if (Of->Resource.GivesContext)
        Mem.write(Mem.cell(switchCell(*Of), Sort::Pointer), unsettled(), E.When,
                  nullptr);
  }
  E.On = Key.only();
  record(E);
}

void Ledger::reset(const Effect &E) {
  // What was acquired under another device or context may or may not be taken.
  std::optional<unsigned> Taken;
  if (E.On->isZero())
    Taken = Epoch;
  else if (E.On->K == Term::Handle)
    Taken = resource(E.On).Epoch + 1;
  for (Resource &R : Resources) {
    if (!R.kind().FreedByReset)
      continue;
    if (R.Epoch != Taken) {
      R.Excused |= E.When;
      R.Excuse = "a reset may have released it";
      continue;
    }
    R.Swept |= E.When & R.Live;
    R.Live -= E.When;
    R.Sweeper = E.At;
  }
  LastReset = {LastReset.When | E.When, E.At};
  ResetContext = E.On;
  record(E);
}

const Term *Ledger::switchCell(const Family &Of) {
  Switches.insert({Of.Id, &Of});
  return Alg.leaf(Term::Global, static_cast<int64_t>(Of.Id));
}

void Ledger::switchTo(const Effect &E) {
  ++Epoch;
  LastReset = {};
  switchCell(*E.Of);
  // Setting the current context replaces the one that was pushed.
  for (Resource &R : Resources)
    if (E.Of->Resource.GivesContext && R.kind().GivesContext)
      R.Excused |= E.When;
  record(E);
}

const Decision *
Ledger::guardOf(Cond Where,
                llvm::function_ref<bool(const Decision &, Cond)> Accept) const {
  for (const Decision &D :
       llvm::reverse(llvm::ArrayRef(Decisions).take_back(MaxGuardDistance))) {
    const Cond Side = Where.meets(D.Taken) ? D.Taken : ~D.Taken;
    if (Where.implies(Side) && Where.implies(D.Reached) && Accept(D, Side))
      return &D;
  }
  return nullptr;
}

Guard Ledger::flagGuarding(Cond Where) const {
  auto IsFlag = [](const Decision &D) { return D.IsFlag; };
  if (llvm::none_of(llvm::ArrayRef(Decisions).take_back(MaxGuardDistance),
                    IsFlag))
    return {};
  const Decision *D =
      guardOf(Where, [&](const Decision &D, Cond) { return IsFlag(D); });
  return D ? Guard{D->At, D->TestsTruth,
                   D->TestsTruth && !Where.meets(D->Taken)}
           : Guard{};
}

} // namespace cudaleak::flow
