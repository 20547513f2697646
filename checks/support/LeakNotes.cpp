// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Writes the notes and the fix of a leak.

#include "checks/support/Leaks.h"

namespace cudaleak::checks {

static constexpr llvm::StringLiteral RunsAgain =
    "this call runs again and overwrites it";

/// Whether the handle is in a plain local variable wherever it is lost, and not
/// in an array or behind a pointer that has moved along.
static bool isInVariable(const Execution &Run, const Leak &L) {
  const Acquisition &R = L.Of;
  return !R.Origin->Inner && R.Overwrites.empty() && R.FirstHolder &&
         R.FirstHolder->K == Term::Local && !R.Anchor && !R.givenUp() &&
         !R.lent() && R.Of->canRelease(R.FirstHolder->local().Type) &&
         L.When.implies(
             Run.Mem.read(R.FirstHolder, Sort::Pointer).is(R.Handle));
}

/// Whether every path to \p Exit has the handle, or goes on with it whether or
/// not the call succeeded.
static bool isAlwaysLiveAt(const Departure &Exit, const Leak &L) {
  const Cond Without = (Exit.When - L.When).assumingNo(Unlikely);
  const bool IsChecked = Exit.When.dependsOn([&](const Variable &V) {
    return V.Subject->From && V.Subject->From->At == L.Of.Origin->At;
  });
  return !Without || (!IsChecked && !Without.assumingNo(SetupFails) &&
                      !Without.meets(L.Of.Acquired));
}

static bool isAcquiredInLoop(const Execution &Run, const Acquisition &R) {
  return llvm::any_of(Run.Book.Acquisitions, [&](const Acquisition &Other) {
    return &Other != &R && Other.Origin->At == R.Origin->At &&
           Other.FirstHolder == R.FirstHolder;
  });
}

static bool contextMayBeGone(const Execution &Run, Cond When) {
  return llvm::any_of(Run.Book.Effects, [&](const Effect &E) {
    return (E.K == Effect::Reset ||
            (E.K == Effect::Undo && E.Of->Resource.GivesContext)) &&
           E.When.meets(When);
  });
}

/// Offers to release the handle before the one exit that lacks that.
static void offerRelease(Draft &D, const Execution &Run, const Leak &L) {
  if (!isInVariable(Run, L))
    return;
  const Choices Path = Choices::pathIn(L.When);
  const auto Exit = llvm::find_if(Run.Departures, [&](const Departure &Each) {
    return !Each.isJump() && Path.takes(Each.When) && L.When.implies(Each.When);
  });
  if (Exit != Run.Departures.end() &&
      Exit->At.site().Line <= L.Of.FirstHolder->local().LastLine &&
      isAlwaysLiveAt(*Exit, L) && !isAcquiredInLoop(Run, L.Of) &&
      !contextMayBeGone(Run, L.When))
    D.offerFix(Exit->At, L.Of.kind().Release + "(" + L.Of.Name.str() + ");");
}

/// Whether a mapping of the handle is made on the leak's path, from which other
/// code may get it back. Ex) cuMemCreate(&H, ...); cuMemMap(Address, Size, 0,
/// H, 0);
static bool isMapped(const Execution &Run, const Leak &L) {
  return L.Of.isCounted() &&
         llvm::any_of(Run.Book.Acquisitions, [&](const Acquisition &Other) {
           return !Other.Handle && L.Path.takes(Other.Acquired);
         });
}

static bool releasesKeys(const Accesses &Index, KeyUse Map) {
  return llvm::any_of(
      Index.mentioning(Map.Slot, *Map.In), [&](const Conduct *Each) {
        return Each->GaveUp ||
               Each->find(Empties | Lends | Shares | Exposes,
                          [&](const Access &A) {
                            const bool IsInMap =
                                (A.Of.Root && A.Of.Root->Id == Map.Slot) ||
                                (A.Of.field() && A.Of.field()->Id == Map.Slot);
                            return IsInMap && !A.Of.Path.empty() &&
                                   A.Of.Path.back()->Name == "first";
                          });
      });
}

void unlessKeysAreReleased(Draft &D, llvm::ArrayRef<KeyUse> Maps) {
  for (const KeyUse Map : Maps)
    D.onlyIf([Map](const Accesses &Index) { return !releasesKeys(Index, Map); },
             Reason::KeysReleased);
}

static Draft &start(Drafts &Out, const Execution &Run, const Leak &L,
                    Blame How) {
  const Acquisition &R = L.Of;
  if (!R.Handle) {
    Draft &D = Out.add(reportedAt(*R.Origin),
                       R.Key.only() ? Run.nameOf(R.Key.only()) : "", R.Of);
    D.blames(Place(), How);
    return D;
  }
  const Place At =
      L.Part || R.Overwrites.empty() ? acquisitionOf(R) : reportedAt(*R.Origin);
  Draft &D =
      Out.add(At, L.Part && R.Anchor != R.Origin ? L.Part->Name : R.Name, R.Of);
  D.blames(At, How);
  return D;
}

ExplainedLeak addLeak(Drafts &Out, const Execution &Run, const Leak &L,
                      Blame How) {
  const Acquisition &R = L.Of;
  Draft &D = start(Out, Run, L, How);
  D.noteAcquisition(*R.Origin);
  const Trigger Why =
      L.IsNeverKept ? Trigger() : explainLoss(D, Run, L.Source, L.When, L.Path);
  if (!L.Overwrite)
    noteExit(D, Run, L.Path);
  else if (const Place At = reportedAt(*L.Overwrite);
           At == (L.Part ? acquisitionOf(R) : reportedAt(*R.Origin)))
    D.note(At, RunsAgain);
  else
    D.note(At, "it is overwritten here");
  if (Run.F.is(Function::Constructor) && L.Part && L.Path.takes(Run.Throws) &&
      Run.Names.variableOf(R.Holder) == Run.subject())
    D.note(placeOf(Run.F),
           "a destructor does not run if its constructor throws");
  const auto *Skipped = llvm::find_if(
      R.Releases, [&](const Step &S) { return !L.Path.takes(S.When); });
  const Place Release =
      Skipped == R.Releases.end() ? Place() : reportedAt(*Skipped->At);
  D.note(Release,
         D.isActivation() ? "this undo is skipped" : "this release is skipped");

  D.setExtent(extentOf(Run, L.When, R.Acquired, R.Releases, R.Overwrites));
  if (R.Handle && isMapped(Run, L))
    D.onlyIf([Id = R.Of->Id](
                 const Accesses &Index) { return !Index.any(Id, Recovers); },
             Reason::Recovered);
  unlessKeysAreReleased(D, R.KeyOf);
  if (R.Handle)
    offerRelease(D, Run, L);
  return {D, Why, static_cast<bool>(Release)};
}

Draft &addHolding(Drafts &Out, const Holding &H, const Slot &In, Blame How) {
  const Field *Part = In.field();
  // A class with a destructor answers for its own field, whoever drops the
  // object.
  const bool IsInners =
      H.Anchor && (H.NumInner > 0 ? recordOf(*Part).Destructor != 0
                                  : In.Root && !H.Appended);
  const Trace &Origin = IsInners ? *H.Anchor : *H.Origin;
  const Place At = H.Appended ? reportedAt(*H.Appended) : reportedAt(Origin);
  if (H.NumInner > 0 && !IsInners)
    Part = Slot{nullptr, {In.Path.begin(), In.Path.end() - H.NumInner}}.field();
  const llvm::StringRef Subject = H.IsKeyed ? ""
                                  : Part && !H.Appended
                                      ? llvm::StringRef(Part->Name)
                                      : In.Root->Name;
  Draft &D = Part ? Out.addIn(recordOf(*Part).Name, At, Subject, H.Of)
                  : Out.add(At, Subject, H.Of);
  D.blames(H.NumInner > 0 ? reportedAt(*H.Anchor) : At,
           H.NumInner > 0 ? Blame::OuterForgets : How);
  D.noteAcquisition(Origin);
  for (const Slot &Each : H.Slots)
    for (const Field *Step : Each.Path)
      if (Step->Of == Field::Kind::User)
        D.restsOn(*Step);
  if (In.Root) {
    D.note({In.Root->Parent, In.Root->Site}, "a reference to it is kept here");
    D.restsOn(*In.Root->Parent);
  }
  return D;
}

Trigger noteClient(Draft &D, const Remnant &Left) {
  if (Left.IsOverwritten)
    return D.note(reportedAt(*Left.Of->Origin), RunsAgain), Trigger();
  const Trigger Why =
      Left.NeedsFailure
          ? noteFailure(D, *Left.Run, Choices::pathIn(Left.When), Left.When)
          : Trigger();
  if (Left.Closer)
    D.note(placeOf(*Left.Closer), "if " + quoted(Left.Closer->Name) +
                                      " is called next, it leaves the handle");
  D.note(placeOf(*Left.Last), Left.Closer || Left.NeedsFailure
                                  ? "teardown here then does not release it"
                                  : "teardown here does not release it");
  return Why;
}

Draft &addDroppedPredecessor(Drafts &Out, const Execution &Run, const Loss &L,
                             Blame How) {
  const Place At = reportedAt(*L.Of->Origin);
  Draft &D = Out.add(At, Run.nameOf(L.Cell), L.Of->Of);
  D.blames(At, How);
  D.noteAcquisition(*L.Of->Origin);
  D.note(At, RunsAgain);
  return D;
}

} // namespace cudaleak::checks
