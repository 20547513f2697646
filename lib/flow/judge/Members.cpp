// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Judges the handles that outlive a function in a field or a static object.

#include "flow/judge/UnitJudge.h"
#include "llvm/ADT/STLExtras.h"

namespace cudaleak::flow {

static const Record &recordOf(const Field &F) {
  return F.Parent->Records[F.Record];
}

static const Record &recordOf(const Function &F) {
  return F.Parent->Records[F.Record];
}

/// Whether one of \p Candidates tears \p Part down.
bool UnitJudge::isReleased(const Field &Part, const Holding &H,
                           llvm::ArrayRef<const Report *> Candidates) {
  const Record &Owner = recordOf(Part);
  const Report *Destructor = Whole.report(*Part.Parent, Owner.Destructor);
  const bool DestructorCleansUp = Destructor && Destructor->CleansUp;
  return llvm::any_of(Candidates, [&](const Report *R) {
    const Function &F = *R->Of;
    const bool IsTeardown =
        F.is(Function::Destructor | Function::TearDown | Function::Deleter);
    uint8_t Ways = Releases | (H.IsDirect ? Frees : 0);
    if (IsTeardown || (R->CleansUp && R->Holdings.empty()))
      Ways |= Lends;
    // Whoever is given the handle may be its owner.
    if (!DestructorCleansUp && Owner.IsExternal && R->treats(Part.Id, Exposes))
      return true;
    const bool InFamily = recordOf(F).Id == Owner.Id ||
                          llvm::is_contained(recordOf(F).Bases, Owner.Id);
    if (!R->treats(Part.Id, Ways) &&
        !(InFamily && R->treats(recordOf(F).Id, Ways & ~Frees)))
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
              return User->Record != F.Record;
            }));
  });
}

/// Sets \p IsForgotten if the teardown of \p Part is visible in full, and
/// returns the function that it consists of, if there is one.
const Function *UnitJudge::forgetfulTeardown(const Field &Part,
                                             const Report &Acquirer,
                                             bool &IsForgotten) {
  const Record &Owner = recordOf(Part);
  const Unit &In = *Part.Parent;
  IsForgotten = false;
  if (Owner.IsImmortal || recordOf(*Acquirer.Of).IsImmortal)
    return nullptr;
  const bool AllVisible = llvm::all_of(Owner.Methods, [&](uint32_t Method) {
    return Whole.definition(In.Functions[Method]) != nullptr;
  });
  const bool IsClosed = AllVisible && (!Part.IsPublic || !Owner.IsExternal);
  if (Owner.Destructor != 0) {
    const Report *Destructor = Whole.report(In, Owner.Destructor);
    if (!Destructor || Destructor->GaveUp)
      return nullptr;
    // It may do nothing with the toolkit but hand the fields to other code.
    if (Destructor->treats(Part.Id, Releases | Lends | Frees) &&
        !Destructor->CleansUp)
      return nullptr;
    if (Destructor->treats(Owner.Id, Releases | Lends))
      return nullptr;
    IsForgotten = Destructor->CleansUp || IsClosed;
    return Destructor->Of;
  }

  // A function that releases another field, and fills none, is the teardown.
  for (const Field &Other : In.Fields) {
    if (Other.Record != Part.Record || &Other == &Part)
      continue;
    for (const Report *R : Treaters.lookup(Other.Id)) {
      if (recordOf(*R->Of).Id == Owner.Id && R->CleansUp &&
          R->treats(Other.Id, Releases) &&
          llvm::none_of(R->Treatments,
                        [](auto T) { return T.second & Fills; }) &&
          (!R->Of->is(Function::HasThis) || AllVisible)) {
        IsForgotten = true;
        return R->Of;
      }
    }
  }
  IsForgotten = AllVisible && !Part.IsPublic && !Owner.Methods.empty();
  return nullptr;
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

  // One of several fields that hold the handle is enough to release it.
  const Field *Forgotten = nullptr;
  const Function *Teardown = nullptr;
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
    if (isReleased(*Part, H, Candidates))
      return;
    bool IsForgotten = false;
    const Function *Own = forgetfulTeardown(*Part, Acquirer, IsForgotten);
    if (!IsForgotten)
      return;
    for (const Unit *Other : Whole.sharers(*Part)) {
      const std::vector<const Report *> Theirs = reportsOf(*Other);
      if (isReleased(*Part, H, Theirs) ||
          llvm::any_of(Other->Records, [&](const Record &R) {
            return R.Id == recordOf(*Part).Id && R.IsImmortal;
          }))
        return;
    }
    if (!Forgotten)
      std::tie(Forgotten, Teardown) = std::pair(Part, Own);
  }
  if (!Forgotten)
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
      H.IsDirect && Forgotten->StartsNull && H.Of->HasSimpleRelease &&
      !H.Origin->Inner && !Destructor->ContextGuard && !Owner.CopiesMembers &&
      !Owner.MoveConstructor && !Owner.MoveAssignment &&
      llvm::none_of(Treaters.lookup(Forgotten->Id), [&](const Report *R) {
        return R->treats(Forgotten->Id, Assigns | Releases);
      }))
    addFix(D, {Forgotten->Parent, Owner.DestructorEntry},
           "if (" + D.Subject + ") " + D.Remedy + "(" + D.Subject + ");");
}

void UnitJudge::judgeStatic(const Global &G) {
  const Report *Destructor =
      G.IsThreadLocal ? nullptr : Whole.report(U, G.Destructor);
  if (!Destructor || !Destructor->Result)
    return;
  const Summary &S = *Destructor->Result;
  // A flag that is set at exit keeps the destructor away from the toolkit.
  auto IsUnconditional = [&](Cond When) {
    return When && !When.dependsOn([&](const Variable &V) {
      return V.Subject->anyPart([&](const Term &T) {
        return (T.global() && T.global()->Id != G.Id) ||
               (T.K == Term::Initial && T.Of == Sort::Bool &&
                T.root()->K != Term::Global) ||
               (T.isSymbol(Term::Opaque));
      });
    });
  };
  const bool IsFatal = IsUnconditional(S.FatalCleanup) ||
                       llvm::any_of(S.Throws, [&](const Throw &T) {
                         return IsUnconditional(T.When);
                       });
  const auto Hazard = llvm::find_if(S.Effects, [&](const Effect &E) {
    if (E.K == Effect::Wait)
      return IsUnconditional(E.When) && Destructor->CleansUp;
    return E.K == Effect::Release && E.Of &&
           (IsFatal ||
            (E.Of->Resource.IsLibraryHandle && IsUnconditional(E.When)));
  });
  if (Hazard == S.Effects.end())
    return;

  // A local static that starts the runtime is destroyed before the runtime is.
  const Report *Initializer = Whole.report(U, G.Initializer);
  if (G.IsInFunction && Initializer && Whole.touchesToolkit(*Initializer->Of))
    return;
  const auto Users = Treaters.lookup(G.Id);
  const bool MainFills = Main && Main->treats(G.Id, Fills);
  if (llvm::none_of(
          Users, [&](auto *R) { return R->treats(G.Id, Fills | Assigns); }) ||
      llvm::any_of(Users, [&](const Report *R) {
        return !MainFills && R != Destructor && R->treats(G.Id, Releases) &&
               !R->treats(G.Id, Fills | Assigns);
      }))
    return;

  Defect D = makeDefect(Defect::Kind::ReleasedAtExit, {&U, G.Site}, G.Name,
                        G.Name, Hazard->Of);
  D.Callee = Hazard->At->innermost().At.callee();
  if (Hazard->K == Effect::Release && !Hazard->Of->Resource.IsLibraryHandle)
    D.When = Defect::Trigger::CallFails;
  addSteps(D,
           Hazard->K == Effect::Wait ? Step::Kind::Uses : Step::Kind::Releases,
           Hazard->At);
  Found.push_back({std::move(D)});
}

} // namespace cudaleak::flow
