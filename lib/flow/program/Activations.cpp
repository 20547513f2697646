// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Judges scopes that are left open, switches that are not restored, and calls
/// that need a context.

#include "flow/program/Judge.h"
#include "llvm/ADT/STLExtras.h"

namespace cudaleak::flow {

void Judge::judgeScope(Resource &R) {
  // An undo may first ask the toolkit whether the scope is still open.
  for (auto [When, Undo] : R.Releases)
    R.Excused |= When.forSome([](const Variable &V) {
      return V.Subject->K == Term::Initial && V.Subject->IsOpaque;
    });
  Cond Open = atEnd(R.owed() - Run.Spins);
  if (!Open)
    return;
  if (R.SkippedBy.WantsZero && !R.Released) {
    R.IsReported = true;
    Out.Candidates.push_back(invertedFlag(R, F.Name));
    return;
  }
  // A registration is keyed like a scope, but it is leaked, not left open.
  const bool IsScope = R.kind().Lifetime == model::Resource::Kind::Scope;
  const bool IsRoot = F.is(Function::Main | Function::TestBody);

  const bool IsClosedOnSuccess =
      llvm::any_of(Book.Resources, [&](const Resource &Twin) {
        return Twin.Origin->At == R.Origin->At && Twin.Of == R.Of &&
               succeeding(Twin.Released & Ends);
      });
  if (!IsClosedOnSuccess) {
    // It is never closed on success, so this may be the function's purpose.
    const Term *Key = R.Key.only() ? R.Key.only()->object() : nullptr;
    bool IsMistake = false;
    if (IsScope)
      IsMistake = IsRoot || (!F.is(Function::Constructor | Function::SetUp) &&
                             succeeding(workAfter(R.Time) & Open));
    else if (Key && (Key->K == Term::Heap || Key->K == Term::Handle))
      IsMistake = !Held.lookup(Key) && !Book.Escaped.lookup(Key) &&
                  (Key->K == Term::Heap || Book.resource(Key).Released);
    else
      IsMistake = IsRoot && !R.Origin->Inner && !(Key && comesFromCaller(Key));

    if (!IsMistake || Around.siblingUndoes(F, *R.Of)) {
      // A caller that is told of a failure does not expect to undo anything,
      // unless the function left it a record.
      const bool LeavesRecord = llvm::any_of(Run.Mem.cells(), [](auto &C) {
        return comesFromCaller(C.Address) && C.Address->userField();
      });
      if (F.is(Function::Constructor))
        Open &= Run.Throws;
      else if (IsScope && !F.is(Function::SetUp) && !LeavesRecord)
        Open = (Open & Errors) - (Open & Errors).barring(AnyFailure);
      else
        return;
      if (!Open)
        return;
      R.Live -= Open;
    } else {
      R.IsReported = true;
    }
  } else {
    R.IsReported = true;
  }

  const Place At = reportedAt(*R.Origin);
  Candidate &C = add(Defect::Kind::ScopeLeftOpen, At,
                     R.Key.only() ? Book.nameOf(R.Key.only()) : "", R.Of);
  addAcquisition(C.Fault, *R.Origin);
  const Choices Path = explainExit(C, Open);
  addExit(C.Fault, Run, Path);
  addSkippedRelease(C.Fault, R, Path);
  C.Fault.Known.Reach = extentOf(Open, R.Acquired, R.Releases);
  if (!IsScope)
    C.Fault.What = C.Fault.When == Defect::Trigger::Nothing
                       ? Defect::Kind::Lost
                       : Defect::Kind::LostOnError;
}

void Judge::judgeSwitch(const Family &Of) {
  const Term *Cell = Book.switchCell(Of);
  const Term *Old = Run.Alg.initial(Cell, Sort::Pointer);
  llvm::SmallVector<size_t> Switches;
  for (auto [Time, E] : llvm::enumerate(Book.Effects))
    if (E.K == Effect::Switch && E.Of->Id == Of.Id)
      Switches.push_back(Time);
  if (Switches.empty())
    return;

  Cond Away;
  for (auto [Guard, T] : Run.Mem.read(Cell, Sort::Pointer))
    if (T != Book.unsettled() &&
        !(T->K == Term::Symbol && T->IsOpaque && !T->From))
      Away |= Guard & Run.Alg.compare(Operator::NotEqual, T, Old);
  // No context is not a value that code restores.
  if (Of.Resource.GivesContext && Run.Alg.isTested(Old))
    Away -= Run.Alg.equals(Old, 0);

  Cond SavedForOthers;
  for (const Memory::Cell &C : Run.Mem.cells())
    if (C.Address != Cell && C.Address->object()->K != Term::Local)
      SavedForOthers |= C.Holds.is(Old);

  auto Restores = [&](size_t Time) {
    const Effect &E = Book.Effects[Time];
    return E.On == Old && succeeding(E.When);
  };
  const auto Restore = llvm::find_if(llvm::reverse(Switches), Restores);
  const bool IsRestored = Restore != Switches.rend();
  Cond Bad = atEnd((Away & Book.Saves.lookup(Old)) - Run.Spins);
  if (IsRestored) {
    // A restore under a flag of the caller's, or a switch after the restore,
    // leaves the new value on purpose.
    if (Book.Effects[*Restore].By.TestsTruth)
      Bad &= Errors;
    for (size_t Time : Switches)
      if (Time > *Restore && Book.Effects[Time].On != Old)
        Bad -= Book.Effects[Time].When;
  } else if (F.is(Function::Constructor)) {
    Bad &= Run.Throws & SavedForOthers;
  } else if (Book.Effects[Switches.front()].Mode != 0) {
    // An exchange is meant to be followed by another.
    Bad = (Bad & workAfter(Switches.front())) - SavedForOthers;
  } else {
    Bad = {};
  }
  if (!Bad) {
    if (F.is(Function::Destructor) && !IsRestored)
      judgeDestructorSwitch(Of, Away);
    // A function that works after its switch is no switching helper.
    else if (!F.is(Function::Constructor) && !SavedForOthers && !IsRestored)
      Run.Mem.write(Run.Mem.cell(Cell, Sort::Pointer), Book.unsettled(),
                    Away & workAfter(Switches.back()), nullptr);
    else if (IsRestored && !SavedForOthers)
      Run.Mem.write(Run.Mem.cell(Cell, Sort::Pointer), Old, Cond::always(),
                    nullptr);
    return;
  }

  const Choices Taken = clearestPath(Bad);
  const auto Last = llvm::find_if(llvm::reverse(Switches), [&](size_t Time) {
    return Book.Effects[Time].On != Old && Taken.takes(Book.Effects[Time].When);
  });
  if (Last == Switches.rend())
    return;
  const Trace &Origin = *Book.Effects[*Last].At;
  // A guard's destructor restores a value, even one that was lost sight of.
  for (const Trace *Call = &Origin; Call; Call = Call->Inner)
    if (Call->IsImplicit)
      return;
  const Place Skipped =
      IsRestored ? reportedAt(*Book.Effects[*Restore].At) : Place();
  Candidate &C =
      add(Defect::Kind::SwitchNotRestored, reportedAt(Origin), "", &Of);
  addAcquisition(C.Fault, Origin);
  addExit(C.Fault, Run, explainExit(C, Bad));
  addStep(C.Fault, Step::Kind::SkipsRelease, Skipped);
  llvm::SmallVector<std::pair<Cond, const Trace *>> Returns;
  for (const size_t Time : Switches)
    if (const Effect &E = Book.Effects[Time]; E.On == Old)
      Returns.emplace_back(E.When, E.At);
  C.Fault.Known.Reach = extentOf(Bad, Book.Effects[*Last].When, Returns);
  Run.Mem.write(Run.Mem.cell(Cell, Sort::Pointer), Book.unsettled(), Bad,
                nullptr);
}

void Judge::judgeDestructorSwitch(const Family &Of, Cond Away) {
  const Cond Bad = succeeding(Away & Run.Returns);
  if (!Bad)
    return;
  const Choices Path = Choices::pathIn(Bad);
  const auto Last = llvm::find_if(llvm::reverse(Book.Effects), [&](auto &E) {
    return E.K == Effect::Switch && E.Of->Id == Of.Id && Path.takes(E.When);
  });
  if (Last == Book.Effects.rend() || Last->At->IsImplicit)
    return;
  const Term *To = Last->On;
  // A destructor that only switches to a field is a guard that was told what to
  // restore. Making no context current restores nothing, but harms nothing.
  const bool DoesMore =
      std::any_of(Last.base(), Book.Effects.end(), [](auto &E) {
        return E.K == Effect::Work || (E.K == Effect::Release && E.Of);
      });
  if (To->K == Term::Const ? Of.Resource.GivesContext
                           : !To->isInput() || !DoesMore)
    return;
  Candidate &C =
      add(Defect::Kind::DestructorSwitches, Last->At->At, Book.nameOf(To), &Of);
  addAcquisition(C.Fault, *Last->At);
  addExit(C.Fault, Run, Path);
  C.Needs = Candidate::Proviso::UnlessSaved;
  C.Key = holderId(Book, To);
  Run.Mem.write(Run.Mem.cell(Book.switchCell(Of), Sort::Pointer),
                Book.unsettled(), Away, nullptr);
}

void Judge::noteContextUse() {
  Place Guard;
  for (const Resource &R : Book.Resources) {
    Out.MakesContext |= R.kind().GivesContext;
    if (R.kind().GivesContext && !R.Excused && !Guard)
      Guard = R.Origin->At;
  }
  Cond HasContext;
  for (const Effect &E : Book.Effects) {
    if (E.K == Effect::MakesContext) {
      HasContext |= E.When;
      Out.MakesContext = true;
    } else if (E.K == Effect::Switch && E.Of->Resource.GivesContext && !Guard) {
      // A context that comes with the call is none that siblings could share.
      const Term *From = E.On->root();
      if (From->K != Term::Param || From == subject())
        Guard = E.At->At;
    } else if (E.K == Effect::NeedsContext) {
      if (E.Mode != 0 || HasContext.meets(E.When))
        Out.ContextGuard = Guard;
      else if (!Out.LacksContext && Run.withoutFailure(E.When))
        Out.LacksContext = E.At;
    }
  }
}

} // namespace cudaleak::flow
