// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Reads a path out of an execution.

#include "checks/support/Explain.h"
#include "llvm/ADT/SetVector.h"
#include <set>

namespace cudaleak::checks {

/// The places at which one handle is lost are counted up to this many.
static constexpr size_t MaxLosses = 64;

std::string Trigger::phrase() const {
  switch (What) {
  case Kind::Nothing:
    return "";
  case Kind::CallFails:
    return " when " + quoted(Culprit) + " fails";
  case Kind::CallThrows:
    return " when " + quoted(Culprit) + " throws";
  case Kind::Throw:
    return " when an exception is thrown";
  case Kind::ErrorReturn:
    return " on an error return";
  }
  llvm_unreachable("unknown trigger");
}

/// Ex) "'CHECK' returns here", where a macro hides the statement.
static std::string byMacro(Place At, llvm::StringRef Verb,
                           llvm::StringRef Plain) {
  return At.macro().empty() ? Plain.str()
                            : quoted(At.macro()) + " " + Verb.str() + " here";
}

static std::string throws(Place At) {
  return byMacro(At, "throws", "an exception is thrown here");
}

static std::string mayThrow(Place At) {
  return calleeAt(At) + " has no visible body, and may throw";
}

Choices clearestPath(const Execution &Run, Cond Bad) {
  if (const Cond Normal = Run.exits().succeeding(Bad))
    return Choices::pathIn(Normal);
  const Cond ByCall = Bad - Bad.assumingNo(CallFails);
  return Choices::pathIn(ByCall ? ByCall : Bad);
}

/// The status of the latest call that fails on \p Path, and that \p Paths turn
/// on.
static const Term *latestFailure(const Choices &Path, Cond Paths) {
  const Term *Latest = nullptr;
  for (Cond C = Paths; !C.isConstant();) {
    const Variable &V = C.top();
    if (V.Otherwise && Path.outcome(V) != V.Expected && V.Subject->From &&
        (!Latest || V.Subject->Id > Latest->Id))
      Latest = V.Subject;
    C = Path.outcome(V) ? C.high() : C.low();
  }
  return Latest;
}

Trigger noteFailure(Draft &D, const Execution &Run, const Choices &Path,
                    Cond Paths) {
  Trigger Result;
  const Term *Failing = latestFailure(Path, Paths);
  if (Failing) {
    Result = {Trigger::Kind::CallFails, Failing->From->innermost().At.callee()};
    D.noteFailingCall(*Failing->From);
  }
  const auto Taken = llvm::find_if(
      Run.AllThrows, [&](const Throw &T) { return Path.takes(T.When); });
  if (Taken == Run.AllThrows.end())
    return Result;
  if (!Failing)
    Result = {Taken->At->Inner || Taken->IsAssumed ? Trigger::Kind::CallThrows
                                                   : Trigger::Kind::Throw,
              Taken->At->At.callee()};
  if (Taken->IsMerged)
    D.note(Taken->At->At, throws(Taken->At->At));
  else
    D.noteCalls(Taken->At, Taken->IsAssumed ? mayThrow : throws);
  return Result;
}

void noteExit(Draft &D, const Execution &Run, const Choices &Path) {
  bool Jumped = false;
  for (const auto &[When, At, What] : Run.Departures) {
    if (!Path.takes(When))
      continue;
    if (What == Event::End)
      D.note(At, "the function ends here");
    else if (What == Event::Return)
      D.note(At, byMacro(At, "returns", "the function returns here"));
    else if (!Run.withoutFailure(When) && !std::exchange(Jumped, true))
      D.note(At, byMacro(At, "jumps away", "control jumps away here"));
  }
}

void requireSettableFlags(Draft &D, const Execution &Run, Cond Bad) {
  llvm::SmallSetVector<const Term *, 4> Flags;
  Bad.forEachTest([&](const Variable &V) {
    const Term *T = V.Subject;
    if (T->K == Term::Initial && T->Of == Sort::Bool &&
        T->A->userField() == T->A && !T->A->field().IsPublic)
      Flags.insert(T);
  });
  for (const Term *T : Flags)
    if (!Bad.meets(Run.Alg.equals(T, 0)))
      D.onlyIf(
          [&Flag = T->A->field()](const Accesses &Index) {
            return Index.visibility(recordOf(Flag), *Flag.Parent) !=
                       Visibility::Local ||
                   Index.mayBeSet(Flag);
          },
          Reason::FlagNeverSet);
}

Trigger explainLoss(Draft &D, const Execution &Run, const Loss &L, Cond Bad,
                    const Choices &Path) {
  requireSettableFlags(D, Run, Bad);
  if (Run.exits().succeeding(Bad))
    return {};
  if (Run.exits().isOnlyError(Bad))
    D.onlyIfProcessSurvives(L);
  const Trigger Why = noteFailure(D, Run, Path, Bad);
  return Why.What == Trigger::Kind::Nothing
             ? Trigger{Trigger::Kind::ErrorReturn}
             : Why;
}

Extent extentOf(const Execution &Run, Cond Lost, Cond Acquired,
                llvm::ArrayRef<Step> Releases,
                llvm::ArrayRef<Step> Overwrites) {
  // Measuring a finding must not make its function too complex.
  const Diagram::FreeSteps Free(Run.Alg.diagram());
  if (Releases.empty() && Lost == Run.exits().atEnd(Acquired))
    return {.IsEveryPath = true};
  // A place counts once, however often a loop or a macro repeats it.
  std::set<Location> Losses, Released;
  auto Count = [&](Place At, Cond When) {
    if (At && Losses.size() < MaxLosses && When.meets(Lost))
      Losses.insert(At.location());
  };
  for (const Departure &Exit : Run.Departures)
    if (!Exit.isJump() || !Run.withoutFailure(Exit.When))
      Count(Exit.At, Exit.When);
  for (const Throw &T : Run.Uncaught)
    Count(T.At->At, T.When);
  for (auto [When, Store] : Overwrites)
    Count(Store->At, When);
  for (auto [When, Release] : Releases)
    if (Release->At)
      Released.insert(Release->At.location());
  return {.Losses = static_cast<unsigned>(Losses.size()),
          .Releases = static_cast<unsigned>(Released.size())};
}

llvm::SmallVector<Conflict, 0> conflictsAmong(llvm::ArrayRef<Conflict> All,
                                              Conflict::Action Does,
                                              Conflict::State Finds) {
  llvm::SmallVector<Conflict, 0> Result;
  for (Conflict C : All)
    if (C.is(Does, Finds) && (C.When = C.When.assumingNo(Unlikely)) &&
        reportedAt(*C.At))
      Result.push_back(C);
  return Result;
}

std::pair<Draft &, Trigger> addConflict(Drafts &Out, const Execution &Run,
                                        const Conflict &C, Place At,
                                        Draft::Phrase Earlier) {
  const Acquisition *R = C.On->K == Term::Handle ? &Run.Book.of(C.On) : nullptr;
  Draft &D = Out.add(At, Run.nameOf(C.On), R ? R->Of : C.Of);
  if (R)
    D.noteAcquisition(*R->Origin);
  else if (C.On->K == Term::Heap)
    D.noteCalls(C.On->From, acquiresIt);
  const Trigger Why =
      Run.withoutFailure(C.When)
          ? Trigger()
          : noteFailure(D, Run, Choices::pathIn(C.When), C.When);
  D.noteCalls(C.Earlier, Earlier);
  if (C.At->Inner)
    D.noteCalls(C.At, C.Does == Conflict::Action::Use ? needsIt : isCalledHere);
  return {D, Why};
}

} // namespace cudaleak::checks
