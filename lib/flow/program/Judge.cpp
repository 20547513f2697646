// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Runs the judges on one function.

#include "flow/program/Judge.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SetVector.h"
#include <set>

namespace cudaleak::flow {

/// The places at which one handle is lost are counted up to this many.
static constexpr size_t MaxLosses = 64;

Judge::Judge(Execution &Run, Surroundings &Around, Report &Out)
    : Run(Run), Book(Run.Book), F(*Run.Book.Subject), Around(Around), Out(Out),
      Errors(Run.errorExits()),
      Held(Run.reachable(/*SharedObjectsLive=*/true)) {
  Ends = Run.Returns | Run.Spins | Run.Finishes;
  if (!F.is(Function::NoExcept))
    Ends |= Run.Throws;
}

Cond Judge::atEnd(Cond C) const {
  C = (C & Ends).barring(Unlikely);
  // A failure that ends the process leaks nothing.
  const Cond Final = F.is(Function::Main) ? ~Run.Spins : Run.Finishes;
  return succeeding(C & Final) ? C : C - Final;
}

void Judge::judgeAll() {
  judgeCalleesLosses();
  noteContextUse();
  judgeMisuses();
  judgeAudits();
  for (Resource &R : Book.Resources) {
    if (R.Handle)
      judgeHandle(R);
    else
      judgeScope(R);
    noteHolding(R);
    noteFate(R);
  }
  judgeCycles();
  for (auto [Id, Of] : llvm::to_vector(Book.Switches))
    judgeSwitch(*Of);
  for (const Handler &H : Book.Handlers)
    if (llvm::none_of(Book.Handlers, [&](const Handler &Earlier) {
          return &Earlier < &H && Earlier.At == H.At;
        }))
      judgeHandler(H);
  judgeCleanupThrows();
  noteTreatments();
  Out.ThreadEntries = Run.ThreadEntries;
}

Candidate &Judge::add(Defect::Kind What, Place At, llvm::StringRef Subject,
                      const Family *Of) {
  return Out.Candidates.emplace_back(
      Candidate{makeDefect(What, At, F.Name, Subject, Of)});
}

void Judge::noteSetFlags(Candidate &C, Cond Bad) {
  llvm::SmallSetVector<const Term *, 4> Flags;
  Bad.forEachTest([&](const Variable &V) {
    const Term *T = V.Subject;
    if (T->K == Term::Initial && T->Of == Sort::Bool &&
        T->A->userField() == T->A && !T->A->field().IsPublic)
      Flags.insert(T);
  });
  for (const Term *T : Flags)
    if (!Bad.meets(Run.Alg.equals(T, 0)))
      C.SetFlags.push_back(&T->A->field());
}

Choices Judge::clearestPath(Cond Bad) const {
  const Cond Normal = succeeding(Bad);
  // A call that fails can be made to fail at run time, so it shows best.
  const Cond ByCall = Bad - Bad.barring(AnyFailure);
  return Choices::pathIn(Normal ? Normal : ByCall ? ByCall : Bad);
}

Choices Judge::explainExit(Candidate &C, Cond Bad) {
  noteSetFlags(C, Bad);
  const Choices Path = clearestPath(Bad);
  if (!succeeding(Bad)) {
    C.Fault.When = Defect::Trigger::ErrorReturn;
    addFailure(C.Fault, Run, Path, Bad);
    if (Bad.implies(Errors)) {
      C.NeedsSurvival = true;
      Book.record({.K = Effect::Lost, .When = Bad, .Fault = &C.Fault});
    }
  }
  return Path;
}

Extent
Judge::extentOf(Cond Lost, Cond Acquired,
                llvm::ArrayRef<std::pair<Cond, const Trace *>> Releases,
                llvm::ArrayRef<std::pair<Cond, const Trace *>> Overwrites) {
  // Measuring a defect must not make its function too complex.
  const Diagram::FreeSteps Free(Run.Alg.diagram());
  if (Releases.empty() && Lost == atEnd(Acquired))
    return {.IsEveryPath = true};
  // A place counts once, however often a loop or a macro repeats it.
  std::set<Location> Losses, Released;
  auto Note = [&](Place At, Cond When) {
    if (At && Losses.size() < MaxLosses && When.meets(Lost))
      Losses.insert(At.location());
  };
  for (const Execution::Departure &Exit : Run.Departures)
    if (Exit.K == MarkKind::Return || !Run.withoutFailure(Exit.When))
      Note(Exit.At, Exit.When);
  for (const Throw &T : Run.ThrowSites)
    Note(T.At->At, T.When);
  for (auto [When, Store] : Overwrites)
    Note(Store->At, When);
  for (auto [When, Release] : Releases)
    if (Release->At)
      Released.insert(Release->At.location());
  return {.Losses = static_cast<unsigned>(Losses.size()),
          .Releases = static_cast<unsigned>(Released.size())};
}

const Term *Judge::subject() {
  return Run.Alg.leaf(Term::Param, F.is(Function::HasResultSlot) ? 1 : 0);
}

Cond Judge::workAfter(size_t Time, size_t End) const {
  Cond Works;
  for (const Effect &E :
       llvm::ArrayRef(Book.Effects).take_front(End).drop_front(Time))
    if (E.K == Effect::Work)
      Works |= E.When;
  return Works;
}

void Judge::noteFate(const Resource &R) {
  if (!R.Acquired || !R.Origin->At || R.kind().Optional)
    return;
  Fate Result{R.Origin->At.location()};
  const Cond Left = succeeding(R.Live & Ends);
  if (Left & (R.Excused | R.Lent) && !R.Excuse.empty()) {
    Result.What = Fate::Kind::Untracked;
    Result.Reason = R.Excuse;
  } else if (Left && Left.implies(R.Excused) && R.Releases.empty()) {
    Result.What = Fate::Kind::Untracked;
    Result.Reason = "a release may or may not be of it";
  } else if (Left) {
    Result.What = Fate::Kind::HandedOver;
  }
  Out.Fates.push_back(std::move(Result));
}

} // namespace cudaleak::flow
