// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Divides the paths that acquire a handle by what they do with it.

#include "checks/support/Fates.h"
#include "checks/support/Sifter.h"

namespace cudaleak::checks {

using Kind = Disposal::Kind;

/// How many places are listed for one kind of disposal.
static constexpr size_t MaxPlaces = 4;

static Disposal disposalAt(Kind What, Place At) {
  return At ? Disposal{What, At.location(), At.callee().str()} : Disposal{What};
}

static Disposal givenUp(Cause Because) {
  Place Innermost;
  for (const Trace *T = Because.At; T; T = T->Inner)
    Innermost = T->At ? T->At : Innermost;
  Disposal Result = disposalAt(
      Because.Why == Reason::DeferredRelease ? Kind::ToDeleter : Kind::GivenUp,
      Innermost);
  Result.Why = Because.Why;
  if (Because.Argument)
    Result.Operand = "arg" + std::to_string(*Because.Argument);
  return Result;
}

static std::string nameOf(const Field &Part) {
  return recordOf(Part).Name + "::" + Part.Name;
}

/// Whether callers can tell which key it is, from what they pass or get.
static bool comesFromParameter(const Value &Key) {
  return llvm::any_of(Key, [](const Alternative &A) {
    return A.Is->K == Term::Param || A.Is->K == Term::Handle;
  });
}

static OpenFate emptyFate(const Execution &Run, const Family &Of,
                          const Trace *Origin) {
  return {{.Calls = callsOf(Origin),
           .Resource = Of.Resource.Name,
           .Noun = Of.Resource.Noun,
           .Function = Run.F.Name}};
}

namespace {

class FateReader {
public:
  FateReader(const Execution &Run, const Acquisition &R)
      : Run(Run), R(R), Out(emptyFate(Run, *R.Of, R.Origin)) {
    Out.Known.Subject = R.Handle       ? R.Name
                        : R.Key.only() ? Run.nameOf(R.Key.only())
                                       : "";
  }

  /// \param Lost Where a check is to decide, or else why none does.
  /// \param Withheld Why callers do not hear of it, if they do not.
  OpenFate read(Cond Lost, std::optional<Reason> Exempt,
                std::optional<Cause> Withheld, std::optional<size_t> Holding) {
    readReleases();
    if (Exempt)
      add(givenUp({*Exempt}), Lost);
    else if (Lost)
      Out.Faulty = on(Lost, givenUp({Reason::StaysInCallee}));
    const Cond Left = (R.Live & Run.exits().all()) - Lost;
    // An object may go where it likes: its fields are still its teardown's.
    const Cond Tracked = Left & (Holding ? R.owed() | R.Enclosed : R.owed());
    readDoubts(Left - Tracked);
    const Cond Kept = R.Handle
                          ? Tracked & (Run.Held.lookup(R.Handle) | R.Enclosed)
                      : Run.F.is(Function::Main) ? Tracked & Run.Spins
                                                 : Tracked - Run.Finishes;
    readHandover(Kept - Run.Spins, Withheld, Holding);
    // These would only distract from what happens on other paths.
    if (Out.Known.Disposals.empty() && !Out.Faulty && !Out.Held) {
      add({Kind::StaysInScope}, Kept & Run.Spins);
      add({Kind::ProcessEnds}, (R.Live - Run.exits().all()) | (Tracked - Kept));
    }
    if (Run.IsPruned)
      Out.Known.add(givenUp({Reason::ComplexFunction}));
    return std::move(Out);
  }

private:
  /// \p O, with the kinds of path that \p Paths holds. Nothing if a release has
  /// to fail on them all.
  std::optional<Disposal> on(Cond Paths, Disposal O) const {
    Paths = Paths.assumingNo(Unlikely);
    if (!Paths)
      return std::nullopt;
    const Cond Normal = Run.exits().succeeding(Paths);
    O.OnSuccess = static_cast<bool>(Normal);
    O.OnFailure = !Paths.implies(Normal) ||
                  Paths.meets(Run.exits().error() | Run.failed());
    return O;
  }

  bool add(Disposal O, Cond Paths) {
    std::optional<Disposal> Happens = on(Paths, std::move(O));
    if (Happens)
      Out.Known.add(std::move(*Happens));
    return Happens.has_value();
  }

  void readReleases() {
    Cond Gone = R.Acquired - R.Live;
    for (const Conflict &C : Run.Book.Conflicts)
      if (C.On == R.Handle && C.Finds == Conflict::State::OtherKind) {
        Out.Faulty = on(C.When, givenUp({Reason::MisfitRelease, C.At}));
        Gone -= C.When;
      }
    for (auto [When, At] : R.Releases)
      if (Out.Known.Disposals.size() < MaxPlaces)
        add(disposalAt(Kind::Released, reportedAt(*At)), When & Gone);
    if (R.Swept)
      add(disposalAt(Kind::Swept, reportedAt(*R.Sweeper)), R.Swept);
  }

  /// Each path gets the first cause that applies to it.
  void readDoubts(Cond Paths) {
    size_t Places = 0;
    for (const auto &[When, Because] : R.doubts()) {
      if (!Paths || Places == MaxPlaces)
        return;
      Out.Known.IsCounted &= Because.Why != Reason::Optional;
      Places += add(givenUp(Because), When & Paths);
      Paths -= When;
    }
  }

  void readHandover(Cond Paths, std::optional<Cause> Withheld,
                    std::optional<size_t> Holding) {
    const Global *Root = R.Holder ? Run.Names.globalOf(R.Holder) : nullptr;
    const Field *Part = R.Holder ? Run.Names.fieldOf(R.Holder) : nullptr;
    if (Holding) {
      if (const std::optional<Disposal> Happens = on(Paths, {}))
        Out.Held = {*Happens, *Holding};
    } else if (Root) {
      add({.What = Kind::ToGlobal, .Holder = Root->Name}, Paths);
    } else if (Part && R.Anchor) {
      add({.What = Kind::ToField,
           .Where = reportedAt(*R.Anchor).location(),
           .Holder = nameOf(*Part)},
          Paths);
    } else if (!R.Handle && !R.isScope() && !Withheld &&
               !comesFromParameter(R.Key)) {
      add(givenUp({Reason::CallersKey}), Paths);
    } else if (Withheld) {
      add(givenUp(*Withheld), Paths);
    } else {
      const bool IsInParameter =
          R.Holder && comesFromCaller(R.Holder) && !Run.Result.is(R.Handle);
      add({.What = Kind::ToCaller,
           .Holder = IsInParameter ? Run.nameOf(R.Holder).str() : ""},
          Paths);
    }
  }

  const Execution &Run;
  const Acquisition &R;
  OpenFate Out;
};

} // namespace

std::vector<OpenFate> openFates(const Execution &Run, const Summary *Summarised,
                                const Leaks &Lost,
                                llvm::ArrayRef<Holding> Holdings) {
  // Explaining a function must not make it too complex.
  const Diagram::FreeSteps Free(Run.Alg.diagram());
  llvm::SmallDenseMap<const Acquisition *, Cond> Losses;
  for (const Loss &L : Run.Losses)
    if (L.What != Loss::Kind::Predecessor && Lost.Exempt.contains(L.Of))
      Losses[L.Of] = L.When;
  for (const Leak &L : Lost.Standing)
    Losses[&L.Of] = L.When;
  llvm::SmallDenseMap<const Trace *, Cause> Withheld;
  if (Summarised)
    for (const flow::Withheld &Each : Summarised->NotHandedOver)
      Withheld[Each.Origin] = Each.Because;
  llvm::SmallDenseMap<const Trace *, size_t> Held;
  for (auto [Index, H] : llvm::enumerate(Holdings))
    if (H.NumInner == 0)
      Held[H.Origin] = Index;
  auto Find = [](const auto &Table, auto Key) {
    const auto Found = Table.find(Key);
    return Found == Table.end() ? std::nullopt : std::optional(Found->second);
  };

  std::vector<OpenFate> Result;
  for (const Acquisition &R : Run.Book.Acquisitions)
    if (R.Acquired)
      Result.push_back(
          FateReader(Run, R).read(Losses.lookup(&R), Find(Lost.Exempt, &R),
                                  Summarised ? Find(Withheld, R.Origin)
                                             : Cause{Reason::ComplexFunction},
                                  Find(Held, R.Origin)));
  for (const flow::Withheld &Each : Run.Book.WithheldByCallees) {
    Fate &Known =
        Result.emplace_back(emptyFate(Run, *Each.Of, Each.Origin)).Known;
    Known.IsCounted = false;
    Known.add(givenUp(Each.Because));
  }
  llvm::erase_if(Result, [](const OpenFate &Each) {
    return Each.Known.Calls.empty() ||
           (Each.Known.Disposals.empty() && !Each.Faulty && !Each.Held);
  });
  return Result;
}

/// Fills in \p O, which says on which kinds of path the handle is left in a
/// field.
static Disposal withCustody(Disposal O, const Custody &Verdict) {
  const Field *Part = Verdict.In->field();
  const Global *Root = Verdict.In->Root;
  O.What =
      Verdict.Why == Reason::InGlobal && Verdict.What == Custody::Kind::Unknown
          ? Kind::ToGlobal
      : Verdict.What == Custody::Kind::Unknown ? Kind::GivenUp
      : Verdict.isFault()                      ? Kind::ToField
                                               : Kind::ToOwner;
  O.Why = Verdict.Why;
  O.Holder = Root ? Root->Name : nameOf(*Part);
  if (Verdict.isFault() || O.What == Kind::ToGlobal)
    return O;
  if (Verdict.Shown)
    O.Function = Verdict.Shown->Name;
  const Place Deed = Verdict.Deed && Verdict.Deed->At
                         ? reportedAt(*Verdict.Deed->At)
                         : Place();
  if (const Place At = Deed            ? Deed
                       : Verdict.Shown ? placeOf(*Verdict.Shown)
                       : Part ? Place{Part->Parent, recordOf(*Part).Site}
                              : Place())
    O.Where = At.location();
  return O;
}

Fate closeFate(const OpenFate &Open, llvm::ArrayRef<Custody> Custodies,
               const Sifter &Findings) {
  Fate Result = Open.Known;
  const Sifter::Verdict *Verdict = Findings.verdictOn(Result.Calls);
  const bool IsReported = Verdict && !Verdict->Findings.empty();
  Disposal Paths = Open.Faulty.value_or(Disposal());
  if (Open.Held) {
    const Custody &Its = Custodies[Open.Held->second];
    if (Its.isFault() && IsReported && !Open.Faulty)
      Paths = Open.Held->first;
    else
      Result.add(withCustody(Open.Held->first, Its));
  }
  if (IsReported) {
    for (const auto &[Where, Check] : Verdict->Findings)
      Result.add({.What = Kind::Reported,
                  .Where = Where,
                  .Check = Check,
                  .OnSuccess = Paths.OnSuccess,
                  .OnFailure = Paths.OnFailure});
  } else if (Open.Faulty) {
    Paths.Why = Verdict && Verdict->Dropped ? *Verdict->Dropped : Paths.Why;
    Paths.What = Paths.Why == Reason::CallersEndProcess ? Kind::CallersEnd
                                                        : Kind::GivenUp;
    Result.add(Paths);
  }
  return Result;
}

} // namespace cudaleak::checks
