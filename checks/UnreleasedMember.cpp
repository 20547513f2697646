// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Reports a handle in a field that is never released, or is overwritten.

#include "checks/support/Check.h"
#include "checks/support/ContextUse.h"

namespace cudaleak::checks {

namespace {

constexpr llvm::StringLiteral DoesNotRelease =
    "teardown here does not release it";

void sayForgotten(Draft &D) {
  D.say(D.resource() + " is not released when its object is torn down",
        "call " + D.remedy() + " in the teardown, or make the field an owner");
}

void sayOverwritten(Draft &D) {
  D.say(D.resource() + " is overwritten while it still holds a handle",
        "call " + D.remedy() + " before the field is filled again");
}

/// Whether `if (Field) release(Field);` is certainly right at the start of the
/// destructor: the field holds null or a handle of its own, no copy shares it,
/// and the destructor sets nothing up for its releases.
bool canReleaseInDestructor(const Accesses &Index, const Holding &H,
                            const Custody &Verdict) {
  const Field &Part = *Verdict.Part;
  const Record &Owner = recordOf(Part);
  return Verdict.By && Verdict.By->is(Function::Destructor) &&
         Owner.DestructorEntry && H.IsDirect && Part.StartsNull &&
         H.Of->canRelease(Part.Type) && !H.Origin->Inner &&
         !contextUseOf(Index.conduct(*Verdict.By)).Guard &&
         !Owner.CopiesMembers && !Owner.MoveConstructor &&
         !Owner.MoveAssignment && !Index.any(Part.Id, Assigns | Releases);
}

void checkHolding(const SlotFacts &In, const Holding &H, const Custody &Verdict,
                  Drafts &Out) {
  const Field &Part = *Verdict.Part;
  const Record &Owner = recordOf(Part);
  Draft &D = addHolding(Out, H, Owner.Name, Part.Name, Blame::OwnerForgets);
  sayForgotten(D);
  if (H.ThreadLocal)
    return;
  D.note(Verdict.By ? placeOf(*Verdict.By) : Place{Part.Parent, Owner.Site},
         DoesNotRelease);
  if (canReleaseInDestructor(In.Index, H, Verdict))
    D.offerFix({Part.Parent, Owner.DestructorEntry},
               "if (" + Part.Name + ") " + H.Of->Resource.Release + "(" +
                   Part.Name + ");");
}

/// Whether a public method always finds the field full: every constructor fills
/// it, and only the destructor empties it.
bool isAlwaysFull(const Accesses &Index, const Function &Filler,
                  const Field &Part, llvm::ArrayRef<const Conduct *> Users) {
  auto Empties = [&](const Conduct *R) {
    return R->treats(Part.Id, Releases) && !R->treats(Part.Id, Fills) &&
           !R->Of->is(Function::Destructor);
  };
  auto FillsIfConstructor = [&](uint32_t Method) {
    if (!Filler.Parent->Functions[Method].is(Function::Constructor))
      return true;
    const Conduct *R = Index.conduct(*Filler.Parent, Method);
    return R && R->treats(Part.Id, Fills);
  };
  return Filler.is(Function::HasThis) && Filler.is(Function::Public) &&
         llvm::none_of(Users, Empties) &&
         llvm::all_of(recordOf(Filler).Methods, FillsIfConstructor);
}

/// Reports a field that is filled again, if the code shows that it holds a
/// handle by then.
void checkRefill(const SlotFacts &In, const Refill &Again, Drafts &Out) {
  const Field &Part = *Again.Part;
  const Function &Filler = *In.Own.Of;
  llvm::SmallVector<uint64_t> Renewed;
  for (auto [Id, How] : In.Own.Treatments)
    if (How & Renews)
      Renewed.push_back(Id);
  if (Renewed.empty() && !Again.IsTested && !Filler.is(Function::HasThis))
    return;

  const std::vector<const Conduct *> Users = In.Index.everywhere(Part);
  const bool IsAlwaysFull = isAlwaysFull(In.Index, Filler, Part, Users);
  auto RunsFirst = [&](const Conduct &R) {
    // Ex) `create` fills Input and Output. `resize` frees Input, and fills
    // both.
    const bool FillsRenewedField = llvm::any_of(Renewed, [&](uint64_t Id) {
      return R.treats(Id, Fills) && !R.treats(Id, Renews);
    });
    return &R != &In.Own && (Again.IsTested || FillsRenewedField ||
                             (IsAlwaysFull && R.Of->is(Function::Constructor)));
  };
  const Holding *First = nullptr;
  for (const Conduct *R : Users)
    for (const Holding &H : R->Holdings)
      if (!First && H.IsDirect && H.Of->Id == Again.Of->Id &&
          H.Fields.back()->Id == Part.Id && RunsFirst(*R))
        First = &H;
  // A field that nothing releases is not owned, or is reported for that.
  if (!First || llvm::none_of(Users, [&](const Conduct *R) {
        return R->treats(Part.Id, Releases);
      }))
    return;
  Draft &D = Out.add(reportedAt(*Again.Origin), Part.Name, Again.Of);
  D.blames(reportedAt(*Again.Origin), Blame::OwnerOverwrites);
  D.note(reportedAt(*First->Origin),
         "the field gets the handle that is lost here");
  D.noteAcquisition(*Again.Origin);
  D.restsOn(Part);
  sayOverwritten(D);
}

/// A registration has no handle, and so no field to judge.
/// Ex) Frame(size_t N) : Pixels(new char[N]) { cudaHostRegister(Pixels, N, 0);
/// }
bool isObjectsRegistration(const ClassFacts &In, const Life &Played,
                           const Acquisition &R) {
  const bool IsKeyedByObject =
      !R.Key.empty() && llvm::all_of(R.Key, [](const Alternative &A) {
        return A.Is->anyPart([](const Term &T) {
          return T.K == Term::Handle || (T.K == Term::Param && T.Imm == 0);
        });
      });
  return !R.Handle && !R.isScope() && R.Origin->Inner &&
         (Played.Method->is(Function::Constructor) ||
          (In.Story.Destroy->CleansUp && IsKeyedByObject)) &&
         !siblingCloses(In.Index.calls(), *Played.Method, *R.Of);
}

/// Whether the destructor means to release the field, but does not as the
/// constructor leaves the object. Ex) ~Plan() { if (IsReady)
/// cufftDestroy(Handle); }
bool isReleasedOnlyInOtherState(const ClassFacts &In, const Life &Played,
                                const Acquisition &R) {
  return Played.Method->is(Function::Constructor) && R.Anchor &&
         R.Fields.size() == 1 &&
         In.Story.Destroy->treats(R.Fields[0]->Id, Releases) &&
         recordOf(*R.Fields[0]).Id == In.Story.Class->Id &&
         !R.Holder->root()->IsInternal &&
         !R.Holder->anyPart([](const Term &T) { return T.K == Term::Initial; });
}

void checkLife(const ClassFacts &In, const Life &Played, Drafts &Out) {
  for (const Acquisition &R : Played.Run->Book.Acquisitions) {
    if (!Played.outlives(R) || isCalleesFault(In.Index.calls(), nullptr, R))
      continue;
    const bool IsRegistration = isObjectsRegistration(In, Played, R);
    if (!IsRegistration && !isReleasedOnlyInOtherState(In, Played, R))
      continue;
    const Trace &Origin = IsRegistration ? *R.Origin->Inner : *R.Anchor;
    Draft &D = Out.add(reportedAt(Origin),
                       IsRegistration ? "" : R.Fields[0]->Name, R.Of);
    D.blames(IsRegistration ? Place() : reportedAt(Origin),
             Blame::OwnerForgets);
    D.noteAcquisition(Origin);
    D.note(placeOf(In.Index.unit().Functions[In.Story.Class->Destructor]),
           DoesNotRelease);
    sayForgotten(D);
  }
}

/// Ex) Event &operator=(Event &&Other) { Handle = std::exchange(Other.Handle,
/// nullptr); }
void checkMove(const Transfer &Played, Drafts &Out) {
  for (const Effect &Before : Played.Owned) {
    if (Before.K != Effect::Release || !Before.Of ||
        Before.On->K != Term::Initial || !Before.On->isInput())
      continue;
    const bool IsKept =
        llvm::any_of(llvm::concat<const Effect>(
                         Played.ByMember, Played.ByTarget, Played.BySource),
                     [&](const Effect &E) { return E.disposesOf(Before.On); });
    const auto Overwrite =
        llvm::find_if(Played.Written, [&](const Memory::Cell &C) {
          return C.Address == Before.On->A && C.Writer && C.Writer->Inner;
        });
    if (IsKept || Overwrite == Played.Written.end())
      continue;
    Draft &D = Out.addIn(Played.Member->Name, Overwrite->Writer->Inner->At,
                         Played.Run->nameOf(Before.On), Before.Of);
    D.noteCalls(Before.At, [](Place) { return "this release is skipped"; });
    D.say("move assignment overwrites " + D.resource() +
              " without releasing it",
          "release the old handle first, or swap it into the source");
  }
}

class UnreleasedMember : public Check {
  llvm::StringRef name() const override { return "cudaleak-unreleased-member"; }

  void checkFunction(const FunctionFacts &In, Drafts &Out) const override {
    for (const Loss &L : In.Run.Losses)
      if (L.What == Loss::Kind::Predecessor && In.Run.Names.fieldOf(L.Cell))
        sayOverwritten(
            addDroppedPredecessor(Out, In.Run, L, Blame::OwnerOverwrites));
    for (const Leak &L : In.Leaks) {
      if (L.NeedsFailure || L.IsBehindFlag || !L.isOwnersFault())
        continue;
      if (L.Overwrite)
        sayOverwritten(addLeak(Out, In.Run, L, Blame::OwnerOverwrites).D);
      else
        sayForgotten(addLeak(Out, In.Run, L, Blame::OwnerForgets).D);
    }
  }

  void checkSlots(const SlotFacts &In, Drafts &Out) const override {
    for (auto [H, Verdict] : llvm::zip_equal(In.Own.Holdings, In.Custodies))
      if (Verdict.What == Custody::Kind::Forgotten && Verdict.Part)
        checkHolding(In, H, Verdict, Out);
    for (const Refill &Again : In.Own.Refills)
      checkRefill(In, Again, Out);
  }

  void checkClass(const ClassFacts &In, Drafts &Out) const override {
    if (!In.Story.Class->IsImmortal)
      for (const Life &Played : In.Story.Lives)
        checkLife(In, Played, Out);
    // A move that leaves two owners has a worse fault.
    for (const Transfer &Played : In.Story.Transfers)
      if (Played.IsMove && !Played.doneTwice())
        checkMove(Played, Out);
  }
};

} // namespace

CUDALEAK_REGISTER_CHECK(UnreleasedMember)

} // namespace cudaleak::checks
