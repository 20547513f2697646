// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Judges the handles that a function loses.

#include "flow/program/Judge.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SetVector.h"

namespace cudaleak::flow {

/// How many objects a cycle may pass through.
static constexpr size_t MaxCycleLength = 8;

/// Finds a buffer that grows on demand, and drops the smaller one when it does.
void Judge::judgeRegrowth(Resource &R) {
  // A view of the buffer may be returned, in an object of the caller's.
  const bool IsViewed = R.Holder && F.is(Function::HasResultSlot) &&
                        R.Holder->object() == Run.Alg.leaf(Term::Param, 0);
  const Term *Cell = IsViewed ? R.FirstHolder : R.Holder;
  if (!Cell || !comesFromCaller(Cell) || (IsViewed && Cell == R.Holder) ||
      (Cell->K != Term::Global && Cell->K != Term::Field) || Cell->array() ||
      F.is(Function::Constructor) || (R.Anchor && R.Anchor != R.Origin))
    return;
  const Term *Old = Run.Alg.initial(Cell, Sort::Pointer);
  const Cond Grows = succeeding(R.Live);
  const bool RemembersSize = Grows.dependsOn([&](const Variable &V) {
    const Term *Gap = V.Subject;
    if (Gap->K != Term::Arith || Operator{Gap->Mode} != Operator::Sub)
      return false;
    auto Remembers = [&](const Term *Size, const Term *Wanted) {
      return Size->K == Term::Initial && Size->isInput() &&
             llvm::any_of(Run.Mem.read(Size->A, Size->Of),
                          [&](const Alternative &New) {
                            return (New.When & Grows) &&
                                   New.Is->anyPart([&](const Term &T) {
                                     return &T == Wanted;
                                   });
                          });
    };
    return Remembers(Gap->A, Gap->B) || Remembers(Gap->B, Gap->A);
  });
  if (!RemembersSize ||
      (Run.Alg.isTested(Old) && Grows.implies(Run.Alg.equals(Old, 0))) ||
      llvm::any_of(Book.Effects,
                   [&](const Effect &E) {
                     return E.K != Effect::Use && E.On &&
                            (E.On == Old || Old->isReachedFrom(E.On));
                   }) ||
      isKept(Old))
    return;
  Candidate &C = add(Book.fieldOf(Cell) ? Defect::Kind::MemberOverwritten
                                        : Defect::Kind::Overwritten,
                     reportedAt(*R.Origin), Book.nameOf(Cell), R.Of);
  C.Acquisition = reportedAt(*R.Origin);
  addAcquisition(C.Fault, *R.Origin);
  addStep(C.Fault, Step::Kind::Repeats, C.Acquisition);
  R.IsLazy = R.IsReported = true;
}

void Judge::judgeHandle(Resource &R) {
  // Whoever it was lent to only borrowed it.
  if (succeeding(R.Reclaimed))
    R.Lent = {};
  judgeRegrowth(R);
  if (R.IsOverReleased)
    Out.Recovers.push_back(R.Of->Id);
  const Cond Lost = atEnd(R.owed() - Held.lookup(R.Handle));
  if (!Lost || R.IsLazy)
    return;
  // What is kept only through a view of it is meant to go with its context.
  if (!R.kind().IsMemory && R.Releases.empty() && R.Holder &&
      R.Holder->K == Term::Local && !Run.Result.is(R.Handle) &&
      (R.Live & Held.lookup(R.Handle)).meets(Run.Returns - Errors))
    return;
  // A test may expect the acquisition to fail.
  if (R.Releases.empty() && llvm::any_of(Book.Effects, [&](const Effect &E) {
        return E.K == Effect::TestFails &&
               (R.Acquired & Ends).barring(Unlikely).implies(E.When);
      }))
    return;
  R.IsReported = true;
  if (R.SkippedBy.At && !R.Released &&
      llvm::is_contained(Book.BorrowedReleases, R.SkippedBy.At)) {
    Out.Candidates.push_back(invertedFlag(R, F.Name));
    return;
  }

  // A handle that was taken out of its field is the taker's to release.
  const Field *Part =
      R.Holder && !R.IsTakenOut ? Book.fieldOf(R.Holder) : nullptr;
  const bool InPlace = R.Anchor && (Part || R.Overwrites.empty());
  const Trace &Origin = InPlace ? *R.Anchor : *R.Origin;
  Candidate &C = add(Defect::Kind::LostOnError, reportedAt(Origin),
                     Part && R.Anchor != R.Origin ? Part->Name : R.Name, R.Of);
  C.Acquisition = reportedAt(Origin);
  Defect &D = C.Fault;
  addAcquisition(D, *R.Origin);
  // If no path releases it or hands it on, a failure is beside the point.
  const bool IsNeverKept = R.Releases.empty() && !Held.lookup(R.Handle) &&
                           !R.Swept && !R.Excused && !R.Lent &&
                           Run.withoutFailure(Lost & Run.Returns) &&
                           !succeeding(Ends & R.Acquired);
  const Choices Path =
      IsNeverKept ? Choices::pathIn(Run.withoutFailure(Lost & Run.Returns))
                  : explainExit(C, Lost);

  const auto *Overwrite = llvm::find_if(R.Overwrites, [&](const auto &Store) {
    return Path.takes(Store.first) && !Store.second->IsImplicit;
  });
  const bool IsOverwritten =
      !R.IsTakenOut && Overwrite != R.Overwrites.end() &&
      (!R.Holder ||
       Run.Mem.read(R.Holder, Sort::Pointer).is(R.Handle) == Cond() ||
       !Path.takes(Run.Mem.read(R.Holder, Sort::Pointer).is(R.Handle)));
  if (IsOverwritten)
    addStep(D,
            reportedAt(*Overwrite->second) == C.Acquisition
                ? Step::Kind::Repeats
                : Step::Kind::Overwrites,
            reportedAt(*Overwrite->second));
  else
    addExit(D, Run, Path);
  if (F.is(Function::Constructor) && Part && Path.takes(Run.Throws) &&
      Book.variableOf(R.Holder) == subject())
    addStep(D, Step::Kind::Unbuilt, {F.Parent, F.Site});
  addSkippedRelease(D, R, Path);

  if (D.When == Defect::Trigger::Nothing) {
    const bool HasDestructor =
        Part && R.Holder->object()->K == Term::Local &&
        (Part->Parent->Records[Part->Record].Destructor != 0 ||
         Part->Parent->Records[Part->Record].Destroy != 0) &&
        R.Anchor != R.Origin;
    if (IsOverwritten)
      D.What =
          Part ? Defect::Kind::MemberOverwritten : Defect::Kind::Overwritten;
    else
      D.What = HasDestructor ? Defect::Kind::MemberNeverReleased
                             : Defect::Kind::Lost;
  }
  // A mapping can give the handle back.
  if (R.kind().Lifetime == model::Resource::Kind::Counted &&
      llvm::any_of(Book.Resources, [&](const Resource &Other) {
        return !Other.Handle && Path.takes(Other.Acquired);
      })) {
    C.Needs = Candidate::Proviso::UnlessRecovered;
    C.Key = R.Of->Id;
  }
  D.Known.Reach = extentOf(Lost, R.Acquired, R.Releases, R.Overwrites);
  fixLeak(D, R, Lost);
}

/// Offers to release the handle before the one exit that lacks that.
void Judge::fixLeak(Defect &D, const Resource &R, Cond Lost) {
  if (R.Origin->Inner || !R.Overwrites.empty() || !R.FirstHolder ||
      R.FirstHolder->K != Term::Local || R.Anchor || R.Excused || R.Lent)
    return;
  // The variable has to be the handle itself, and not an array of them or a
  // pointer that has moved along.
  const Slot &Named = *static_cast<const Slot *>(R.FirstHolder->Ref);
  if (!R.Of->canRelease(Named.Type) ||
      !Lost.implies(Run.Mem.read(R.FirstHolder, Sort::Pointer).is(R.Handle)))
    return;
  const Choices Path = Choices::pathIn(Lost);
  const auto Exit = llvm::find_if(Run.Departures, [&](const auto &Exit) {
    return Exit.K == MarkKind::Return && Path.takes(Exit.When) &&
           Lost.implies(Exit.When);
  });
  if (Exit == Run.Departures.end() || Exit->At.site().Line > Named.LastLine)
    return;

  // Every path to the exit has to hold the handle, unless the code goes on
  // with it whether or not the call succeeded.
  const Cond Without = (Exit->When - Lost).barring(Unlikely);
  const bool IsUnchecked = !Exit->When.dependsOn([&](const Variable &V) {
    return V.Subject->From && V.Subject->From->At == R.Origin->At;
  }) && !Without.barring(SetupFails) &&
                           !Without.meets(R.Acquired);
  const bool InLoop = llvm::any_of(Book.Resources, [&](const Resource &Other) {
    return &Other != &R && Other.Origin->At == R.Origin->At &&
           Other.FirstHolder == R.FirstHolder;
  });
  const bool ContextMayBeGone =
      llvm::any_of(Book.Effects, [&](const Effect &E) {
        return (E.K == Effect::Reset ||
                (E.K == Effect::Undo && E.Of->Resource.GivesContext)) &&
               E.When.meets(Lost);
      });
  if ((!Without || IsUnchecked) && !InLoop && !ContextMayBeGone)
    addFix(D, Exit->At, D.Remedy + "(" + R.Name.str() + ");");
}

void Judge::judgeCalleesLosses() {
  for (size_t Time = 0; Time < Book.Effects.size(); ++Time) {
    const Effect &E = Book.Effects[Time];
    if (E.K != Effect::Lost)
      continue;
    Cond GoesOn = workAfter(Time) | Run.Spins | Run.ZeroExits;
    if (F.is(Function::Main))
      GoesOn |= Run.Returns & Run.Alg.equals(Run.Result, 0);
    else
      GoesOn |= Run.Returns - Errors;
    if (E.When.meets(GoesOn))
      Out.Survives.insert(E.Fault);
    else if (F.is(Function::Main) || !E.When.meets(Ends))
      Out.Absorbs.insert(E.Fault);
  }
}

void Judge::judgeCycles() {
  llvm::SmallSetVector<const Term *, 4> Shared;
  for (const Memory::Cell &C : Run.Mem.cells())
    if (const Term *Object = C.Address->object();
        Object->K == Term::Heap && HeapMode{Object->Mode} == HeapMode::Shared)
      Shared.insert(Object);
  if (Shared.empty())
    return;
  const auto Outside = Run.reachable(/*SharedObjectsLive=*/false);

  auto ForEachOwned = [&](const Term *Object, auto Visit) {
    Run.Mem.forEachCell(Object, [&](const Memory::Cell &C) {
      const bool Owns = C.Address->K == Term::Field &&
                        C.Address->field().Of == Field::Kind::Owning;
      for (auto [Guard, T] : C.Holds)
        if (T->K == Term::Handle || (Owns && T->object()->K == Term::Heap))
          Visit(C, Guard, T->object());
    });
  };
  auto FindResource = [&](const Term *Start, Cond When) -> const Resource * {
    llvm::SmallSetVector<const Term *, 8> Objects;
    Objects.insert(Start);
    const Resource *Found = nullptr;
    for (size_t I = 0; I < Objects.size() && !Found; ++I)
      ForEachOwned(
          Objects[I], [&](const Memory::Cell &, Cond Guard, const Term *T) {
            if (T->K != Term::Handle)
              Objects.insert(T);
            else if (!Found && succeeding(When & Guard & Book.resource(T).Live))
              Found = &Book.resource(T);
          });
    return Found;
  };

  llvm::SmallPtrSet<const Term *, 8> Seen;
  llvm::SmallVector<const Memory::Cell *> Links;
  bool IsReturned = false;
  auto Follow = [&](auto &Self, const Term *Start, const Term *At,
                    Cond When) -> bool {
    When -= Book.Escaped.lookup(At);
    if (!IsReturned)
      When -= Outside.lookup(At);
    if (!succeeding(When))
      return false;
    if (At == Start && !Links.empty()) {
      const Resource *Kept = FindResource(Start, When);
      const Memory::Cell *Last = *llvm::max_element(
          Links, [](auto *L, auto *R) { return L->Time < R->Time; });
      if (!Kept || !Last->Writer)
        return false;
      const Trace *Closing = Last->Writer;
      while (!Closing->IsImplicit && Closing->Inner)
        Closing = Closing->Inner;
      Candidate &C = add(Defect::Kind::Cycle, Closing->At,
                         Book.nameOf(Last->Address), Kept->Of);
      Defect &D = C.Fault;
      if (IsReturned) {
        C.Needs = Candidate::Proviso::UnlessLinksUsed;
        for (const Memory::Cell *Link : Links)
          if (const Field *Part = Book.fieldOf(Link->Address))
            C.Links.push_back(Part);
      }
      if (Closing != Last->Writer)
        addStep(D, Step::Kind::Calls, Last->Writer->At);
      addAcquisition(D, *Kept->Origin);
      for (const Memory::Cell *Link : Links)
        if (Link->Writer && Link->Writer->At.location() != D.Where &&
            Link->Address->userField())
          addStep(D, Step::Kind::Holds, Link->Writer->At);
      return true;
    }
    if (Links.size() == MaxCycleLength || !Seen.insert(At).second)
      return false;
    bool Found = false;
    ForEachOwned(At, [&](const Memory::Cell &C, Cond Guard, const Term *T) {
      Links.push_back(&C);
      Found =
          Found || (T->K == Term::Heap && Self(Self, Start, T, When & Guard));
      Links.pop_back();
    });
    return Found;
  };
  for (const Term *Object : Shared) {
    // A cycle that the caller is given may yet be broken.
    for (const bool Returned : {false, true}) {
      Seen.clear();
      IsReturned = Returned;
      if (Follow(Follow, Object, Object, Run.Returns))
        break;
    }
  }
}

} // namespace cudaleak::flow
