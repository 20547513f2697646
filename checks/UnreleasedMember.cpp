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
  const Field &Part = *Verdict.In->field();
  const Record &Owner = recordOf(Part);
  return Verdict.By && Verdict.By->Of->is(Function::Destructor) &&
         recordOf(*Verdict.By->Of).Id == Owner.Id &&
         Verdict.In->Path.size() == 1 && Owner.DestructorEntry && H.IsPlain &&
         !H.IsKeyed && Part.StartsNull && H.Of->canRelease(Part.Type) &&
         !H.Origin->Inner && !contextUseOf(*Verdict.By).Guard &&
         !Owner.CopiesMembers && !Owner.MoveConstructor &&
         !Owner.MoveAssignment && !Index.any(Part.Id, Assigns | Empties);
}

/// Ex) void shutDown() { cudaFree(Table); Table = Workspace = nullptr; }
void checkGlobal(const Holding &H, const Custody &Verdict, Drafts &Out) {
  Draft &D = addHolding(Out, H, *Verdict.In, Blame::OwnerForgets);
  D.note(placeOf(*Verdict.Shown),
         "this releases other handles that are made with it, and not this one");
  D.say(D.resource() + " is not released by " + quoted(Verdict.Shown->Name),
        "call " + D.remedy() + " there");
}

void checkHolding(const SlotFacts &In, const Holding &H, const Custody &Verdict,
                  Drafts &Out) {
  const Field &Part = *Verdict.In->field();
  Draft &D = addHolding(Out, H, *Verdict.In, Blame::OwnerForgets);
  if (Verdict.What == Custody::Kind::Cleared) {
    const Place At = Verdict.Deed->At ? reportedAt(*Verdict.Deed->At) : Place();
    D.note(At ? At : placeOf(*Verdict.Shown),
           "it is dropped here, so no later teardown can release it");
    return D.say(D.resource() + " is dropped by " +
                     quoted(Verdict.Shown->Name, "a lambda") +
                     " without being released",
                 "call " + D.remedy() + " before it is dropped");
  }
  sayForgotten(D);
  if (H.root())
    return;
  D.note(Verdict.Shown ? placeOf(*Verdict.Shown)
                       : Place{Verdict.Of->In, Verdict.Of->Of->Site},
         DoesNotRelease);
  if (canReleaseInDestructor(In.Index, H, Verdict))
    D.offerFix({Part.Parent, recordOf(Part).DestructorEntry},
               "if (" + Part.Name + ") " + H.Of->Resource.Release + "(" +
                   Part.Name + ");");
}

/// Whether a public method always finds the field full: every constructor fills
/// it, and only the destructor empties it.
bool isAlwaysFull(const Accesses &Index, const Function &Filler,
                  const Field &Part, llvm::ArrayRef<const Conduct *> Users) {
  auto IsCloser = [&](const Conduct *R) {
    return R->does(Empties, Part.Id) && !R->does(Fills, Part.Id) &&
           R->Of->is(Function::Public) && !R->Of->is(Function::Destructor);
  };
  auto Constructors =
      llvm::make_filter_range(recordOf(Filler).Methods, [&](uint32_t Method) {
        return Filler.Parent->Functions[Method].is(Function::Constructor);
      });
  auto FillsIt = [&](uint32_t Method) {
    const Conduct *R = Index.conduct(*Filler.Parent, Method);
    return R && R->does(Fills, Part.Id);
  };
  return Filler.is(Function::HasThis) && Filler.is(Function::Public) &&
         llvm::none_of(Users, IsCloser) && !Constructors.empty() &&
         llvm::all_of(Constructors, FillsIt);
}

/// The part of \p Origin, an acquisition of \p Filler, that starts where the
/// field is named.
const Trace *namingCall(const Accesses &Index, const Conduct &Filler,
                        const Trace *Origin) {
  for (const Conduct *Each : Index.conducts(*Filler.Of->Parent))
    for (const Holding &H : Each->Holdings)
      for (const Trace *T = Origin; T; T = T->Inner)
        if (T == H.Origin && H.NumInner == 0)
          return T;
  return Origin;
}

/// Reports a field that is filled again, if the code shows that it holds a
/// handle by then.
void checkRefill(const SlotFacts &In, const Refill &Again, Drafts &Out) {
  const Field &Part = *Again.Part;
  const Function &Filler = *In.Own.Of;
  llvm::SmallVector<uint64_t> Renewed;
  // A member that looks after itself shows nothing. Ex) Counters.resize(Size);
  for (const Access &A : In.Own.Accesses)
    if (const Field *Other = A.How == Renews ? A.Of.field() : nullptr;
        Other && (A.IsByValue || recordOf(*Other).Id == recordOf(Part).Id))
      Renewed.push_back(Other->Id);
  if (Renewed.empty() && !Again.IsTested && !Filler.is(Function::HasThis))
    return;

  const std::vector<const Conduct *> Users = In.Index.everywhere(Part);
  const bool IsAlwaysFull = isAlwaysFull(In.Index, Filler, Part, Users);
  auto RunsFirst = [&](const Conduct &R) {
    // Ex) `create` fills Input and Output. `resize` frees Input, and fills
    // both.
    const bool FillsRenewedField = llvm::any_of(Renewed, [&](uint64_t Id) {
      return R.does(Fills, Id) && !R.does(Renews, Id);
    });
    return &R != &In.Own &&
           (Again.IsFull || (Again.IsTested && !Again.IsByCallee) ||
            FillsRenewedField ||
            (IsAlwaysFull && R.Of->is(Function::Constructor)));
  };
  const Trace *First = nullptr;
  const Conduct *FirstFiller = nullptr;
  for (const Conduct *R : Users) {
    const Access *Fill = R->find(Fills, [&](const Access &A) {
      return A.Of.field() && A.Of.field()->Id == Part.Id && A.Of.Hops == 0 &&
             A.Resource->Id == Again.Of->Id;
    });
    if (!First && Fill && RunsFirst(*R))
      std::tie(First, FirstFiller) =
          std::pair(namingCall(In.Index, *R, Fill->At), R);
  }
  // A field that nothing releases is not owned, or is reported for that.
  if (!First ||
      llvm::none_of(
          Users, [&](const Conduct *R) { return R->does(Empties, Part.Id); }) ||
      (Again.IsByCallee && !Again.IsFull &&
       !FirstFiller->Of->is(Function::Constructor)))
    return;
  // Of several functions that may have filled it, it is not known which did.
  const bool IsFirstKnown = FirstFiller->Of->is(Function::Constructor) &&
                            FirstFiller->Of->Parent == Filler.Parent;
  const Place Second = reportedAt(*Again.Origin);
  const Trace &Lost = IsFirstKnown ? *First : *Again.Origin;
  Draft &D = Out.add(reportedAt(Lost), Part.Name, Again.Of);
  D.blames(reportedAt(Lost), Blame::OwnerOverwrites);
  if (!IsFirstKnown)
    D.note(reportedAt(*First), "the field gets the handle that is lost here");
  D.noteAcquisition(Lost);
  if (IsFirstKnown)
    D.note(Second, "it is overwritten here");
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

void checkLife(const ClassFacts &In, const Life &Played, Drafts &Out) {
  for (const Acquisition &R : Played.Run->Book.Acquisitions) {
    if (!Played.outlives(R) || isCalleesFault(In.Index.calls(), nullptr, R) ||
        !isObjectsRegistration(In, Played, R))
      continue;
    Draft &D = Out.add(reportedAt(*R.Origin->Inner), "", R.Of);
    D.blames(Place(), Blame::OwnerForgets);
    D.noteAcquisition(*R.Origin->Inner);
    D.note(placeOf(In.Index.unit().Functions[In.Story.Class->Destructor]),
           DoesNotRelease);
    sayForgotten(D);
  }
}

/// Ex) Event &operator=(Event &&Other) { Handle = std::exchange(Other.Handle,
/// nullptr); }
void checkAssignment(const Transfer &Played, Drafts &Out) {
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
    D.say((Played.IsMove ? "move" : "copy") +
              (" assignment overwrites " + D.resource()) +
              " without releasing it",
          Played.IsMove
              ? "release the old handle first, or swap it into the source"
              : "release the old handle first");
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
      if (!Verdict.isFault() || Verdict.What == Custody::Kind::Misfit ||
          H.Appended)
        continue;
      else if (H.root() && !H.root()->IsThreadLocal)
        checkGlobal(H, Verdict, Out);
      else if (Verdict.In->field())
        checkHolding(In, H, Verdict, Out);
    for (const Remnant &Left : In.Remnants) {
      if (Left.NeedsFailure)
        continue;
      Draft &D = addHolding(Out, *Left.Of, Left.Of->Slots[0],
                            Left.IsOverwritten ? Blame::OwnerOverwrites
                                               : Blame::OwnerForgets);
      noteClient(D, Left);
      Left.IsOverwritten ? sayOverwritten(D) : sayForgotten(D);
    }
    for (const Refill &Again : In.Own.Refills)
      checkRefill(In, Again, Out);
  }

  void checkClass(const ClassFacts &In, Drafts &Out) const override {
    if (!isImmortal(*In.Story.Class, {}, In.Story.Destroy->CleansUp))
      for (const Life &Played : In.Story.Lives)
        checkLife(In, Played, Out);
    // One that leaves two owners has a worse fault.
    for (const Transfer &Played : In.Story.Transfers)
      if (!Played.doneTwice())
        checkAssignment(Played, Out);
  }
};

} // namespace

CUDALEAK_REGISTER_CHECK(UnreleasedMember)

} // namespace cudaleak::checks
