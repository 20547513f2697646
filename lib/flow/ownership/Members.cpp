// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Judges the handles that outlive a function in a field or a thread's
/// variable.

#include "flow/ownership/UnitJudge.h"
#include "llvm/ADT/STLExtras.h"

namespace cudaleak::flow {

static bool fillsAny(const Report &R) {
  return llvm::any_of(R.Treatments, [](auto T) { return T.second & Fills; });
}

/// Whether one of \p Candidates tears \p Part down, or may leave that to
/// others.
bool UnitJudge::isReleased(const Field &Part, const Holding &H,
                           llvm::ArrayRef<const Report *> Candidates,
                           const Function *Teardown) {
  const Record &Owner = recordOf(Part);
  const bool OwnerCleansUp = Teardown && Whole.report(*Teardown).CleansUp;
  const bool DestructorCleansUp = OwnerCleansUp && Owner.Destructor != 0;
  return llvm::any_of(Candidates, [&](const Report *R) {
    const Function &F = *R->Of;
    const bool IsTeardown =
        F.is(Function::Destructor | Function::TearDown | Function::Deleter) ||
        &F == Teardown;
    uint16_t Ways = Releases | (H.IsDirect ? Frees : 0);
    if (IsTeardown || (R->CleansUp && !fillsAny(*R) &&
                       (!OwnerCleansUp || (recordOf(F).Id == Owner.Id &&
                                           !F.is(Function::HasThis)))))
      Ways |= Lends | Shares;
    // An owner that releases its other handles only lends this one.
    if (!OwnerCleansUp)
      Ways |= Shares;
    // Whoever is given the handle may be its owner.
    if (!OwnerCleansUp && Owner.IsExternal &&
        !(Teardown && Teardown->is(Function::Destructor)) &&
        R->treats(Part.Id, Exposes))
      return true;
    const bool InFamily = recordOf(F).Id == Owner.Id ||
                          llvm::is_contained(recordOf(F).Bases, Owner.Id);
    if (!R->treats(Part.Id, Ways) &&
        !(InFamily && R->treats(recordOf(F).Id,
                                Ways & (OwnerCleansUp ? Releases : ~Frees))))
      return false;
    if (IsTeardown)
      return true;
    // To release a handle in order to replace it is no teardown.
    if (R->treats(Part.Id, Fills) ||
        F.is(Function::Constructor | Function::Assignment))
      return false;
    if (!F.is(Function::HasThis) || !InFamily)
      return true;
    // A method such as close() counts if an owner can be calling it.
    return F.is(Function::Public) &&
           (Owner.IsExternal || !DestructorCleansUp ||
            llvm::any_of(Whole.users(F), [&](const Function *User) {
              return User->Record != F.Record || !User->is(Function::HasThis);
            }));
  });
}

/// A function that frees a struct, or releases one of its fields and fills
/// none.
const Function *UnitJudge::freeFunction(const Record &Owner, const Unit &In) {
  llvm::SmallVector<std::pair<int64_t, const Function *>> Candidates;
  for (const Field &Part : In.Fields) {
    if (recordOf(Part).Id != Owner.Id)
      continue;
    // The struct may be reached in any way, if all its users are visible.
    for (const Report *R : Treaters.lookup(Part.Id))
      if (!Owner.IsExternal && R->CleansUp && R->treats(Part.Id, Releases) &&
          !fillsAny(*R))
        Candidates.emplace_back(0, R->Of);
  }
  std::vector<const Unit *> Units = Whole.sharers(Owner, In);
  Units.insert(Units.begin(), &U);
  for (const Unit *Each : Units) {
    for (const Function &F : Each->Functions) {
      if (!F.is(Function::HasBody) || F.is(Function::HasThis) ||
          recordOf(F).Id != Owner.Id)
        continue;
      const Report &R = Whole.report(F);
      const auto Released =
          llvm::count_if(Each->Fields, [&](const Field &Part) {
            return recordOf(Part).Id == Owner.Id && R.treats(Part.Id, Releases);
          });
      if (((R.CleansUp && Released > 0) || R.treats(Owner.Id, Frees)) &&
          !R.GaveUp && !R.treats(Owner.Id, Lends | Shares) && !fillsAny(R))
        Candidates.emplace_back(Released, &F);
    }
  }
  return Candidates.empty()
             ? nullptr
             : llvm::max_element(Candidates, llvm::less_first())->second;
}

/// Nothing, unless all of the teardown of \p Part is visible. Then it is the
/// function that stands for the teardown, or null if that is implicit.
std::optional<const Function *> UnitJudge::teardown(const Field &Part,
                                                    const Holding &H,
                                                    const Function &Acquirer) {
  if (recordOf(Part).IsImmortal ||
      (H.IsInSubject && recordOf(Acquirer).IsImmortal))
    return std::nullopt;
  // The field's own struct, then the one that the acquirer found it in.
  llvm::SmallVector<std::pair<const Record *, const Unit *>, 2> Owners{
      {&recordOf(Part), Part.Parent}};
  if (H.IsInSubject && Acquirer.Record != 0)
    Owners.emplace_back(&recordOf(Acquirer), Acquirer.Parent);
  const bool IsHidden = !Part.IsPublic || !recordOf(Part).IsExternal;
  bool AllVisible = true;
  for (auto [Owner, In] : Owners) {
    AllVisible &= llvm::all_of(Owner->Methods, [&](uint32_t Method) {
      const Function &F = In->Functions[Method];
      return F.is(Function::Constructor) || Whole.definition(F) != nullptr;
    });
    if (Owner->Destructor != 0) {
      const Report *Destructor = Whole.report(*In, Owner->Destructor);
      // It may do nothing but hand the object or the field to other code.
      if (!Destructor || Destructor->GaveUp ||
          Destructor->treats(Owner->Id, Releases | Lends | Shares) ||
          Destructor->treats(Part.Id, Releases | Lends | Shares))
        return std::nullopt;
      if ((Destructor->CleansUp && (IsHidden || Owner == &recordOf(Part))) ||
          (AllVisible && IsHidden))
        return Destructor->Of;
      return std::nullopt;
    }
    if (const Function *Free = freeFunction(*Owner, *In);
        Free && (AllVisible || !Free->is(Function::HasThis)) &&
        (IsHidden || Owner == &recordOf(Part)))
      return Free;
  }
  if (AllVisible && IsHidden && H.IsInSubject && Acquirer.is(Function::HasThis))
    return nullptr;
  return std::nullopt;
}

static bool fits(const FieldRelease &Release, const Family &Of) {
  return Release.Of ? llvm::is_contained(Release.Of->Accepts, Of.Id)
                    : !Of.Resource.IsMemory;
}

/// Finds a field that is only ever released by functions that do not fit it.
bool UnitJudge::judgeFieldMismatch(const Field &Part, const Holding &H,
                                   llvm::ArrayRef<const Report *> Candidates) {
  const FieldRelease *Wrong = nullptr;
  for (const Report *R : Candidates)
    for (const FieldRelease &Release : R->FieldReleases)
      if (Release.Field == Part.Id && Release.IsDirect == H.IsDirect) {
        if (fits(Release, *H.Of))
          return false;
        if (R->treats(Part.Id, Fills))
          continue;
        if (!Wrong || (Wrong->At->Inner && !Release.At->Inner))
          Wrong = &Release;
      }
  // The field may hold several kinds of thing, each with its own release.
  if (!Wrong || llvm::any_of(Candidates, [&](const Report *R) {
        return R->treats(Part.Id, Assigns | Lends) ||
               llvm::any_of(R->Holdings, [&](const Holding &Other) {
                 return llvm::is_contained(Other.Fields, &Part) &&
                        fits(*Wrong, *Other.Of);
               });
      }))
    return false;
  Defect D = makeDefect(Defect::Kind::WrongRelease, reportedAt(*Wrong->At),
                        recordOf(Part).Name, Part.Name, H.Of);
  D.Callee = Wrong->At->innermost().At.callee();
  addAcquisition(D, *H.Origin);
  if (!Wrong->At->firstExplicit().Inner &&
      H.Of->canReplace(reportedAt(*Wrong->At).patch()))
    addFix(D, reportedAt(*Wrong->At), D.Remedy);
  Found.push_back(
      {.Fault = std::move(D), .Acquisition = reportedAt(*H.Origin)});
  return true;
}

void UnitJudge::judgeHolding(const Holding &H, const Report &Acquirer) {
  const Place At = reportedAt(*H.Origin);
  auto Add = [&](Defect::Kind What, llvm::StringRef Scope,
                 llvm::StringRef Subject) -> Defect & {
    Found.push_back({.Fault = makeDefect(What, At, Scope, Subject, H.Of),
                     .Acquisition = At});
    addAcquisition(Found.back().Fault, *H.Origin);
    return Found.back().Fault;
  };

  if (const Global *G = H.ThreadLocal) {
    const Report *Destructor = Whole.report(U, 0);
    for (const Global &Own : U.Globals)
      if (Own.Id == G->Id)
        Destructor = Whole.report(U, Own.Destructor);
    auto Empties = [&](const Report *R) {
      return R->treats(G->Id, Releases | Lends) && !R->treats(G->Id, Fills);
    };
    const bool IsOwn =
        llvm::any_of(U.Globals, [&](auto &Own) { return &Own == G; });
    if (!IsOwn || (Destructor && Empties(Destructor)) ||
        llvm::any_of(Treaters.lookup(G->Id), Empties))
      return;
    Defect &D =
        H.Fields.empty()
            ? Add(Defect::Kind::LostWithThread, Acquirer.Of->Name, G->Name)
            : Add(Defect::Kind::MemberNeverReleased,
                  recordOf(*H.Fields[0]).Name, H.Fields[0]->Name);
    addStep(D, Step::Kind::Holds, {&U, G->Site});
    return;
  }

  if (isRecovered(H.Of->Id))
    return;

  // One of several fields that hold the handle is enough to release it.
  const Field *Forgotten = nullptr;
  const Function *Teardown = nullptr;
  bool HasView = false;
  for (const Field *Part : H.Fields) {
    std::vector<const Report *> Candidates;
    llvm::append_range(Candidates, Treaters.lookup(Part->Id));
    llvm::append_range(Candidates, Treaters.lookup(recordOf(*Part).Id));
    llvm::append_range(Candidates, Treaters.lookup(recordOf(*Acquirer.Of).Id));
    for (const uint32_t Method : recordOf(*Part).Methods)
      if (const Report *R = Whole.report(*Part->Parent, Method))
        Candidates.push_back(R);
    for (auto [In, Owner] : {std::pair(Part->Parent, &recordOf(*Part)),
                             std::pair(&U, &recordOf(*Acquirer.Of))})
      if (const Report *R = Whole.report(*In, Owner->Destroy))
        Candidates.push_back(R);
    const std::optional<const Function *> Own =
        teardown(*Part, H, *Acquirer.Of);
    const Function *Its = Own.value_or(nullptr);
    if (Its)
      Candidates.push_back(&Whole.report(*Its));
    // Other files are read only if this one has no release that fits.
    if (H.Fields.size() == 1 && llvm::none_of(Candidates, [&](const Report *R) {
          return llvm::any_of(R->FieldReleases, [&](const FieldRelease &Each) {
            return Each.Field == Part->Id && Each.IsDirect == H.IsDirect &&
                   fits(Each, *H.Of);
          });
        })) {
      std::vector<const Report *> All = treatersOf(*Part);
      llvm::append_range(All, Candidates);
      if (judgeFieldMismatch(*Part, H, All))
        return;
    }
    // A view or a record of the handle owns nothing, unless it is released.
    const bool IsView = !Own && recordOf(*Part).Destructor == 0;
    if ((!Own && !IsView) || isReleased(*Part, H, Candidates, Its))
      return;
    for (const Unit *Other : Whole.sharers(*Part)) {
      if (isReleased(*Part, H, Whole.reports(*Other), Its) ||
          llvm::any_of(Other->Records, [&](const Record &R) {
            return R.Id == recordOf(*Part).Id && R.IsImmortal;
          }))
        return;
    }
    HasView |= IsView;
    if (!Forgotten && !IsView)
      std::tie(Forgotten, Teardown) = std::pair(Part, Its);
  }
  if (!Forgotten || (HasView && !Teardown))
    return;

  const Record &Owner = recordOf(*Forgotten);
  Defect &D =
      Add(Defect::Kind::MemberNeverReleased, Owner.Name, Forgotten->Name);
  addStep(D, Step::Kind::TearsDown,
          Teardown ? Place{Teardown->Parent, Teardown->Site}
                   : Place{Forgotten->Parent, Owner.Site});

  // The fix is certain if the field holds null or a handle of its own, and the
  // destructor sets nothing up for its releases.
  const Report *Destructor = Teardown ? &Whole.report(*Teardown) : nullptr;
  if (Teardown && Teardown->is(Function::Destructor) && Owner.DestructorEntry &&
      H.IsDirect && Forgotten->StartsNull &&
      H.Of->canRelease(Forgotten->Type) && !H.Origin->Inner &&
      !Destructor->ContextGuard && !Owner.CopiesMembers &&
      !Owner.MoveConstructor && !Owner.MoveAssignment &&
      llvm::none_of(Treaters.lookup(Forgotten->Id), [&](const Report *R) {
        return R->treats(Forgotten->Id, Assigns | Releases);
      }))
    addFix(D, {Forgotten->Parent, Owner.DestructorEntry},
           "if (" + D.Subject + ") " + D.Remedy + "(" + D.Subject + ");");
}

/// The functions of any unit that treat \p Part.
std::vector<const Report *> UnitJudge::treatersOf(const Field &Part) {
  std::vector<const Report *> Result;
  llvm::append_range(Result, Treaters.lookup(Part.Id));
  for (const Unit *Other : Whole.sharers(Part))
    if (Other != &U)
      llvm::copy_if(Whole.reports(*Other), std::back_inserter(Result),
                    [&](auto *R) { return R->Treatments.contains(Part.Id); });
  return Result;
}

} // namespace cudaleak::flow
