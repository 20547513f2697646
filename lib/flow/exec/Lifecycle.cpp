// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Acquires, releases and uses resources, and notes the conflicts.

#include "flow/exec/Lifecycle.h"
#include "flow/exec/Escapes.h"

namespace cudaleak::flow {

using Action = Conflict::Action;
using State = Conflict::State;

Acquisition &Lifecycle::create(const Family &Of, const Trace *Origin,
                               bool HasHandle) {
  Acquisition &R = Book.Acquisitions.emplace_back();
  R.Of = &Of;
  R.Origin = Origin;
  if (HasHandle)
    R.Handle = Run.Alg.fresh(
        {.K = Term::Handle,
         .Of = Sort::Pointer,
         .Imm = static_cast<int64_t>(Book.Acquisitions.size() - 1),
         .Min = 0});
  return R;
}

void Lifecycle::acquire(Acquisition &R, Cond When) {
  if (R.kind().GivesContext) {
    ++Epoch;
    LastReset = {};
  }
  R.Acquired = R.Live = When;
  R.Time = Book.Effects.size();
  R.Epoch = Epoch;
  R.Device = Device.Is && When.implies(Device.When) ? Device.Is : nullptr;
  R.NumCalls = Book.Calls.size();
  Book.HasScope |= R.isScope();
  R.IsRecorded = R.kind().IsStreamOrdered &&
                 llvm::any_of(Book.Acquisitions, [&](const Acquisition &Scope) {
                   return Scope.kind().RecordsWork && Scope.Live.meets(When);
                 });
  if (R.kind().Optional)
    R.giveUp(Cond::always(), {Reason::Optional, R.Origin});
}

/// Notes a release that is reached only if \p T is null, which is the handle or
/// its object. Ex) if (!Buffer) cudaFree(Buffer);  if (Layer) return;
/// cudaFree(Layer->Weights);
static void noteIfNull(Execution &Run, const Effect &E, const Term *T,
                       Cond Reached) {
  if (!Reached || !Run.Alg.isTested(T) ||
      (T->K != Term::Handle && !T->isInput()))
    return;
  const int64_t Null =
      T->K == Term::Handle || T != E.On ? 0 : E.Of->Resource.Null;
  const Cond IsNull = Run.Alg.equals(T, 0) | Run.Alg.equals(T, Null);
  if (!Reached.implies(IsNull))
    return;
  const Decision *Test = Run.Decisions.guardOf(Reached, [&](const Decision &D) {
    return D.Taken.dependsOn([&](const Variable &V) {
      return V.Subject == T;
    }) && !D.Reached.implies(IsNull);
  });
  if (Test)
    Run.Book.Conflicts.push_back({Action::Release, State::Null, Test->Reached,
                                  E.On, E.Of, E.At, nullptr, Test->At, T});
}

void Lifecycle::perform(Effect E, const Value &On, Cond Reached) {
  switch (E.K) {
  case Effect::Undo:
    for (Acquisition &R : Book.Acquisitions)
      if (E.By.At && E.Of->accepts(*R.Of) && R.Live.meets(Reached) &&
          !R.Live.meets(E.When))
        R.SkippedBy = E.By;
    return undo(E, On);
  case Effect::Escape:
    return escape(Book, Run.Mem, On, E.How, E.When, E.cause());
  case Effect::ComparesAmounts:
    E.On = On.only();
    return Book.record(E);
  case Effect::Use:
    if (!Run.Handlers.empty() && On.size() > 1)
      Book.PartialUses.push_back({On, E.When, E.At, Run.Handlers.size()});
    break;
  case Effect::Release:
    noteSkipped(On, Reached, E.When, E.By);
    // An allocator that is not followed is taken to know its own blocks.
    for (auto [Guard, T] : On)
      if (T->K == Term::Handle && Book.of(T).IsVague && E.isCleanup() && E.Of)
        Book.of(T).giveUp((Reached & Guard) - E.When,
                          {Reason::HiddenCondition, E.At});
    break;
  case Effect::NeedsContext:
    // Only a call that nothing here ever gives a context is the caller's care.
    if (llvm::any_of(Book.Acquisitions, [&](const Acquisition &R) {
          return R.kind().GivesContext && R.Live.meets(E.When);
        }))
      E.K = Effect::UsesContext;
    return Book.record(E);
  default:
    break;
  }
  if (On.empty())
    return Book.record(E);

  const Cond When = E.When;
  E.IsByValue = !E.On || E.On->K == Term::Param;
  for (auto [Guard, T] : On) {
    E.On = T;
    E.When = When & Guard;
    if (E.K == Effect::Release && E.Of && E.IsByValue) {
      noteIfNull(Run, E, T, Reached & Guard);
      if (T->K == Term::Initial && T->A->K == Term::Field)
        noteIfNull(Run, E, T->A->object(), Reached & Guard);
    }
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
    else if (E.K == Effect::Indexes)
      index(E);
    else if (E.K == Effect::Drop)
      Book.record(E);
    else
      escapeElements(Book, Run.Mem, E);
  }
}

void Lifecycle::noteSkipped(const Value &Held, Cond Reached, Cond When,
                            Guard By) {
  if (!By.At)
    return;
  for (auto [Guard, T] : Held) {
    if (T->K != Term::Handle)
      continue;
    const Cond Live = Guard & Book.of(T).Live;
    if (Live.meets(Reached) && !Live.meets(When))
      Book.of(T).SkippedBy = By;
  }
}

void Lifecycle::index(const Effect &E) {
  const KeyUse Map{E.Part, E.At->innermost().At.In};
  if (E.On->K == Term::Handle && !llvm::is_contained(Book.of(E.On).KeyOf, Map))
    Book.of(E.On).KeyOf.push_back(Map);
  else if (E.On->K == Term::Heap)
    escape(Book, Run.Mem, E.On, EscapeMode::Keep, E.When,
           {Reason::ContainerKey, E.At});
  else if (E.On->K == Term::Param && E.On->Of != Sort::Signed)
    Book.record(E);
}

/// Notes the conflict if registered memory is released as if it were the
/// toolkit's. Ex) cudaHostRegister(Pixels, Size, 0); ...; cudaFree(Pixels);
bool Lifecycle::misfitsKey(const Effect &E) {
  if (!E.Of || !E.Of->Resource.IsMemory || E.Timing != ReleaseMode::Now)
    return false;
  for (Acquisition &R : Book.Acquisitions)
    if (const Cond Wrong = R.kind().IsOnHostMemory
                               ? E.When & R.Live & R.Key.is(E.On)
                               : Cond()) {
      Book.Conflicts.push_back({Action::Release, State::OtherKind, Wrong, E.On,
                                E.Of, E.At, R.Origin});
      R.Live -= Wrong;
      return true;
    }
  return false;
}

void Lifecycle::release(const Effect &E) {
  const Term *T = E.On;
  if (T->K == Term::Handle)
    return releaseOwn(E);
  if (misfitsKey(E))
    return;
  if (T->K == Term::Heap) {
    if (!E.Of)
      Book.Freed.insert(T);
    if (E.Of && E.Of->Resource.IsMemory &&
        E.Timing != ReleaseMode::Eventually &&
        (T->isHeap(HeapMode::New) || T->isHeap(HeapMode::Nullable)))
      Book.Conflicts.push_back(
          {Action::Release, State::OtherKind, E.When, T, E.Of, E.At});
    return;
  }
  if (T->K == Term::Initial && E.isCleanup() && E.Of)
    escapeArrayOf(Book, Run.Mem, T, E.When, E.At);
  if ((T->K == Term::Initial || T->K == Term::Param) && comesFromCaller(T))
    return releaseInput(E);
  if (E.isCleanup() && T->K != Term::Const)
    escape(Book, Run.Mem, T, EscapeMode::Keep, E.When,
           {Reason::OtherPointer, E.At});
  // No caller can name it, but it shows who releases a field or frees a struct.
  if (!comesFromCaller(T) && ((T->K == Term::Initial && T->userField()) ||
                              (E.Part && T->K != Term::Const)))
    Book.record(E);
}

void Lifecycle::releaseOwn(const Effect &E) {
  Acquisition &R = Book.of(E.On);
  const bool Fits =
      R.IsVague || (E.Of ? E.Of->accepts(*R.Of) : !R.kind().IsMemory);
  if (const Cond Wrong = Fits || E.Timing == ReleaseMode::Eventually
                             ? Cond()
                             : E.When & R.Live) {
    Book.Conflicts.push_back({E.isCleanup() ? Action::Release : Action::Attach,
                              State::OtherKind, Wrong, E.On, E.Of, E.At});
    // It counts as the release.
    R.Live -= Wrong;
  }
  if (!E.isCleanup() || (E.Why == Reason::LookedUp && !Fits &&
                         !(E.Of->Resource.IsMemory && R.kind().IsMemory)))
    return;
  Book.record(E);
  R.Releases.push_back({E.When, E.At});
  R.IsReleasedByValue |= E.IsByValue;
  if (E.Timing == ReleaseMode::Eventually)
    return R.giveUp(E.When, E.cause());

  if (const Cond Again = (E.When & R.Released).assumingNo(Unlikely);
      Again && R.isCounted())
    R.IsOverReleased = true;
  else if (Again && !R.IsRecorded && !R.IsVague)
    Book.Conflicts.push_back({Action::Release, State::Released, Again, E.On,
                              E.Of, E.At, R.Releases.front().At});
  if (const Cond Late = (E.When & R.Swept).assumingNo(Unlikely))
    Book.Conflicts.push_back(
        {Action::Release, State::Swept, Late, E.On, E.Of, E.At, R.Sweeper});
  if (E.When.dependsOn(isWidenedTest))
    R.giveUp(E.When.exists(isWidenedTest) - E.When,
             {Reason::WidenedCondition, E.At});
  R.Reclaimed |= E.When & R.lent() & R.Live;
  R.Released = E.When.select(R.Live, R.Released);
  R.Swept -= E.When;
  R.Live -= E.When;
}

/// Nothing is known of the caller's handles, such as how many references they
/// have, so a conflict counts only if no test but that of a status avoids it.
static bool certainlyFollows(Algebra &Alg, Cond Later, Cond Earlier,
                             const Term *On) {
  if (Alg.isTested(On))
    Later -= Alg.equals(On, 0);
  return (Later & Earlier).assumingNo(Unlikely) &&
         Later.assumingNo(Unlikely).implies(Earlier.exists(
             [](const Variable &V) { return V.Otherwise != NoFailure; }));
}

/// Ex) cuCtxDestroy(First.Context); cuMemFree(Second.Buffer);
static bool isInOtherObject(const Term *Context, const Term *Handle) {
  return Context->K == Term::Initial && Handle->K == Term::Initial &&
         Context->A->K == Term::Field &&
         !Handle->isReachedFrom(Context->A->object());
}

/// Whether the latest reset has taken the caller's handle that \p E releases.
bool Lifecycle::followsReset(const Effect &E) const {
  // Ex) if (Owner->IsAlive) cuMemFree(Buffer);
  auto MaySayContextIsGone = [&](const Variable &V) {
    return V.Subject != E.On && V.Otherwise == NoFailure &&
           V.Subject->K == Term::Initial &&
           V.Subject->A->object() != E.On->root() &&
           V.Subject->A->object()->K == Term::Initial;
  };
  return (E.When & LastReset.When).assumingNo(AnyFailure) &&
         !isInOtherObject(LastReset.Context, E.On) &&
         !E.When.restrict(LastReset.When).dependsOn(MaySayContextIsGone);
}

void Lifecycle::releaseInput(Effect E) {
  if (E.By.At && E.On->K == Term::Param)
    Book.BorrowedReleases.push_back(E.By.At);
  if (E.Timing != ReleaseMode::Now || !E.Of || !E.On->isInput() ||
      E.Of->Resource.Lifetime == model::Resource::Kind::Counted)
    return Book.record(E);
  Ledger::Past &Earlier = Book.ReleasedInputs[E.On];
  // The callers are not to run into the same conflict again.
  if (certainlyFollows(Run.Alg, E.When, Earlier.When, E.On)) {
    Book.Conflicts.push_back({Action::Release, State::Released,
                              E.When & Earlier.When, E.On, E.Of, E.At,
                              Earlier.At});
    E.When -= Earlier.When;
  } else if (E.Of->Resource.FreedByReset && followsReset(E)) {
    Book.Conflicts.push_back({Action::Release, State::Swept,
                              E.When & LastReset.When, E.On, E.Of, E.At,
                              LastReset.At});
    E.defer(Reason::FaultyRelease);
  }
  Earlier = {Earlier.When | E.When, Earlier.At ? Earlier.At : E.At, E.Of};
  Book.record(E);
}

void Lifecycle::use(Effect E) {
  const Term *T = E.On;
  while (T->isPart() || T->K == Term::Offset)
    T = T->A;
  if (T->K == Term::Handle) {
    Acquisition &R = Book.of(T);
    const Cond Stale = E.When & R.Released;
    if (!Stale.assumingNo(Unlikely) || R.isCounted() || R.IsRecorded)
      return;
    Book.Conflicts.push_back({Action::Use, State::Released, Stale, T, nullptr,
                              E.At,
                              R.Releases.empty() ? nullptr : R.Releases[0].At});
    // Only the first use on each path is a conflict.
    R.Released -= Stale;
    return;
  }
  if (!T->isInput())
    return;
  auto *Found = Book.ReleasedInputs.find(T);
  if (Found != Book.ReleasedInputs.end() &&
      certainlyFollows(Run.Alg, E.When, Found->second.When, T)) {
    Ledger::Past &Earlier = Found->second;
    Book.Conflicts.push_back({Action::Use, State::Released,
                              E.When & Earlier.When, T, Earlier.Of, E.At,
                              Earlier.At});
    Earlier.When -= E.When;
    return;
  }
  E.On = T;
  Book.record(E);
}

/// Ex) for (...) cuMemMap(Base + I * Step, Step, ...);  cuMemUnmap(Base,
/// Total);
static bool isPieceOfSameRange(const Acquisition &Piece,
                               const Acquisition &Closed) {
  return !Closed.isScope() &&
         Piece.Origin->innermost().At == Closed.Origin->innermost().At &&
         llvm::none_of(Piece.Key, [](const Alternative &A) {
           return A.Is->K == Term::Handle || A.Is->isInput();
         });
}

/// Two handles are told apart, but two pointers or numbers may be equal.
static bool mayBeSameKey(const Value &L, const Value &R) {
  return !L.only() || !R.only() || L.only()->K != Term::Handle ||
         R.only()->K != Term::Handle;
}

void Lifecycle::undo(Effect E, const Value &Key) {
  if (!E.isCleanup())
    return;
  auto Open = llvm::make_filter_range(
      llvm::reverse(Book.Acquisitions), [&](const Acquisition &R) {
        return !R.Handle && R.Live && E.Of->accepts(*R.Of);
      });
  for (Acquisition &R : Open) {
    Cond SameKey = Cond::when(Key.empty() || R.Key.empty());
    for (auto [Guard, T] : Key)
      SameKey |= Guard & R.Key.is(T);
    const Cond Closed = E.When & R.Live & SameKey;
    if (!Closed)
      continue;
    R.Releases.push_back({Closed, E.At});
    R.UndoTime = Book.Effects.size();
    if (E.Timing == ReleaseMode::Now)
      R.Released |= Closed;
    R.Live -= Closed;
    E.When -= Closed;
    for (Acquisition &Other : Open) {
      if (isPieceOfSameRange(Other, R))
        Other.giveUp(Closed, {Reason::WholeRange, E.At});
      // If a callee left R open by mistake, this undo is meant for another.
      if (!R.LeftOpenBy.empty() && &Other != &R && Key.empty())
        Other.giveUp(Closed, {Reason::OtherScope, E.At});
    }
  }
  // Ex) cudaMallocHost(&Pinned, Size); ...; cudaHostUnregister(Pinned);
  for (auto [Guard, T] : Key)
    if (const Cond Wrong =
            E.Of->Resource.IsOnHostMemory && T->K == Term::Handle &&
                    Book.of(T).kind().IsMemory && !Book.of(T).IsVague &&
                    Book.of(T).kind().FreedByReset
                ? E.When & Guard & Book.of(T).Live
                : Cond()) {
      Book.Conflicts.push_back(
          {Action::Release, State::OtherKind, Wrong, T, E.Of, E.At});
      Book.of(T).Live -= Wrong;
    }
  for (Acquisition &R : Open)
    if (mayBeSameKey(R.Key, Key))
      R.giveUp(E.When & R.Live, {Reason::KeyMayAlias, E.At});

  if (E.Of->Resource.GivesContext) {
    ++Epoch;
    for (const Family *Of : llvm::make_second_range(Book.Switches))
      if (Of->Resource.GivesContext)
        Run.Mem.write(Run.Mem.cell(Run.switchCell(*Of), Sort::Pointer),
                      Run.unsettled(), E.When, nullptr);
  }
  // With no key, it would close whichever is innermost.
  E.On =
      Key.size() > 1 ? Run.Alg.symbol(Term::Opaque, Sort::Pointer) : Key.only();
  Book.record(E);
}

void Lifecycle::reset(const Effect &E) {
  // What was acquired under another device or context may or may not be taken.
  std::optional<unsigned> Taken;
  if (E.On->isZero())
    Taken = Epoch;
  else if (E.On->K == Term::Handle)
    Taken = Book.of(E.On).Epoch + 1;
  for (Acquisition &R : Book.Acquisitions) {
    const bool IsOnOtherDevice = E.On->isZero() && R.Device && Device.Is &&
                                 R.Device != Device.Is &&
                                 E.When.implies(Device.When);
    if (!R.kind().FreedByReset || IsOnOtherDevice)
      continue;
    if (R.Epoch != Taken) {
      R.giveUp(E.When, {Reason::MayBeReset, E.At});
      continue;
    }
    R.Swept |= E.When & R.Live;
    R.Live -= E.When;
    R.Sweeper = E.At;
  }
  LastReset = {LastReset.When | E.When, E.At, E.On};
  Book.record(E);
}

const Term *Lifecycle::touchSwitch(const Family &Of) {
  Book.Switches.insert({Of.Id, &Of});
  return Run.switchCell(Of);
}

void Lifecycle::switchTo(const Effect &E) {
  ++Epoch;
  LastReset = {};
  touchSwitch(*E.Of);
  Device = {E.When,
            E.On->K == Term::Const && E.Of->Resource.IsDevice ? E.On : nullptr};
  for (Acquisition &R : Book.Acquisitions)
    if (E.Of->Resource.GivesContext && R.kind().GivesContext)
      R.giveUp(E.When, {Reason::ContextReplaced, E.At});
  Book.record(E);
}

} // namespace cudaleak::flow
