// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Judges classes that own handles, by playing the life of an object through:
/// it is filled and destroyed, or copied or moved and both are destroyed.

#include "flow/ownership/UnitJudge.h"
#include "llvm/ADT/STLExtras.h"

namespace cudaleak::flow {

/// The release or undo that makes the destructor's own class an owner, if any.
/// One that depends on a count, or on anything outside the object, does not.
static const Effect *owningEffect(const Summary &Destructor) {
  auto IsShared = [](const Variable &V) {
    return V.Otherwise == NoSurprise && V.Subject->anyPart([](const Term &T) {
      return T.K == Term::Symbol || T.global() ||
             (T.K == Term::Initial && T.A->object()->K != Term::Param &&
              T.A->object()->K != Term::Global && T.Of != Sort::Pointer &&
              T.A->object()->Of == Sort::Pointer && T.Of == Sort::Signed);
    });
  };
  const auto Found = llvm::find_if(Destructor.Effects, [&](const Effect &E) {
    if (E.K == Effect::Switch && !E.At->IsImplicit)
      return E.On->isInput() && E.On->K == Term::Initial &&
             E.On->A->object()->K == Term::Param &&
             llvm::none_of(Destructor.Effects, [](const Effect &Other) {
               return Other.K == Effect::Release;
             });
    if (!E.isCleanup() || !E.Of || E.Of->Resource.Optional ||
        ReleaseMode{E.Mode} != ReleaseMode::Now || E.At->IsImplicit ||
        E.When.dependsOn(IsShared))
      return false;
    if (E.K == Effect::Undo)
      return true;
    // A count that is kept beside the handle, behind a pointer, is shared.
    return E.On->root()->K == Term::Param &&
           llvm::none_of(Destructor.Stores, [](const Summary::Store &S) {
             return S.Address->object()->K == Term::Initial &&
                    llvm::any_of(S.New, [](const Alternative &A) {
                      return A.Is->K == Term::Offset;
                    });
           });
  });
  return Found == Destructor.Effects.end() ? nullptr : &*Found;
}

static Defect twoOwners(Defect::Kind What, Place At, const Record &Class,
                        const Effect &Release) {
  const Term *Part = Release.On ? Release.On->userField() : nullptr;
  Defect D = makeDefect(What, At, Class.Name, Part ? Part->field().Name : "",
                        Release.Of);
  addSteps(D, Step::Kind::Releases, Release.At);
  return D;
}

void UnitJudge::judgeOwner(const Record &Class) {
  const Function *Body = Class.Destructor && Class.Destroy
                             ? Whole.definition(U.Functions[Class.Destructor])
                             : nullptr;
  auto Touches = [&](uint32_t Method) {
    const Function *Own = Whole.definition(U.Functions[Method]);
    return Own && Whole.touchesToolkit(*Own);
  };
  if (!Body || !Body->is(Function::Reported) ||
      (!Touches(Class.Destructor) && llvm::none_of(Class.Methods, Touches)))
    return;
  const Report &Destroy = *Whole.report(U, Class.Destroy);
  const Summary *Destructor = Whole.report(*Body).Result.get();
  if (!Destroy.Result || !Destructor)
    return;
  judgeLives(Class, Destroy);

  const Effect *Release = owningEffect(*Destructor);
  if (!Release)
    return;
  if (Class.CopiesMembers) {
    Found.push_back(
        {twoOwners(Defect::Kind::Copyable, {&U, Class.Site}, Class, *Release)});
    addFix(Found.back().Fault, {&U, Class.ForbidCopies});
  } else if (Class.DefaultedMove &&
             (Release->K != Effect::Release ||
              Release->On->A->object()->K == Term::Param)) {
    Found.push_back({twoOwners(Defect::Kind::MoveLeavesTwoOwners,
                               {&U, Class.DefaultedMove}, Class, *Release)});
  }
  for (const uint32_t Member : {Class.CopyConstructor, Class.CopyAssignment,
                                Class.MoveConstructor, Class.MoveAssignment})
    judgeTransfer(Class, Destroy, Member);
}

/// Whether \p Key comes from the object's own fields, and not from an argument.
static bool isOfObject(const Value &Key) {
  return !Key.empty() && llvm::all_of(Key, [](const Alternative &A) {
    return A.Is->anyPart([](const Term &T) {
      return T.K == Term::Handle || (T.K == Term::Param && T.Imm == 0);
    });
  });
}

/// Destroys an object after each method that may put a handle in it.
void UnitJudge::judgeLives(const Record &Class, const Report &Destroy) {
  std::vector<Place> Borrowed;
  std::vector<std::pair<Guard, Candidate>> Skipped;
  for (const uint32_t Method : Class.Methods) {
    const Report *R = Whole.report(U, Method);
    if (!R || !R->Result || !R->Of->is(Function::HasThis) ||
        (R->Result->Resources.empty() && !R->Of->is(Function::Constructor)))
      continue;
    Execution Run(Whole, Whole.options());
    Run.Book.Subject = R->Of;
    llvm::SmallVector<Value> Args;
    for (size_t I = 0; I < R->Of->Params.size(); ++I)
      Args.push_back(Run.Alg.leaf(Term::Param, static_cast<int64_t>(I), nullptr,
                                  Sort::Signed));
    Run.play(*R->Of, *R->Result, Args);
    Run.Book.Misuses.clear();
    Run.play(*Destroy.Of, *Destroy.Result,
             Args[R->Of->is(Function::HasResultSlot) ? 1 : 0]);
    if (Run.gaveUp())
      continue;

    llvm::append_range(Borrowed, Run.Book.BorrowedReleases);
    // After a method, the state that the destructor tests is not all known.
    for (const Misuse &M : Run.Book.Misuses)
      if (M.K == Misuse::Mismatch && M.On->K == Term::Handle)
        if (std::optional<Candidate> C = judgeMisuse(M, Run, Class.Name))
          Found.push_back(std::move(*C));
    for (const Resource &Own : Run.Book.Resources) {
      if (Own.Released || Own.Excused || Own.Lent ||
          !Run.withoutFailure(Own.Live & Run.Running))
        continue;
      if (Own.SkippedBy.At)
        Skipped.emplace_back(Own.SkippedBy, invertedFlag(Own, Class.Name));
      // A registration or a reference has no handle, and so no field.
      if (!Own.Handle && Own.kind().Lifetime != model::Resource::Kind::Scope &&
          (R->Of->is(Function::Constructor) ||
           (Destroy.CleansUp && isOfObject(Own.Key))) &&
          !Class.IsImmortal && !Whole.siblingUndoes(*R->Of, *Own.Of) &&
          Own.Origin->Inner) {
        const Trace &Origin = *Own.Origin->Inner;
        Found.push_back(
            {makeDefect(Defect::Kind::MemberNeverReleased, reportedAt(Origin),
                        Class.Name, "", Own.Of)});
        addAcquisition(Found.back().Fault, Origin);
        addStep(Found.back().Fault, Step::Kind::TearsDown,
                {&U, U.Functions[Class.Destructor].Site});
      }
      // The destructor means to release the field, but not as it was built.
      if (R->Of->is(Function::Constructor) && Own.Anchor &&
          Own.Fields.size() == 1 && !Class.IsImmortal &&
          Destroy.treats(Own.Fields[0]->Id, Releases) &&
          Own.Fields[0]->Parent->Records[Own.Fields[0]->Record].Id ==
              Class.Id &&
          !Own.Holder->root()->IsInternal &&
          !Own.Holder->anyPart(
              [](const Term &T) { return T.K == Term::Initial; })) {
        Candidate &C = Found.emplace_back(
            Candidate{.Fault = makeDefect(Defect::Kind::MemberNeverReleased,
                                          reportedAt(*Own.Anchor), Class.Name,
                                          Own.Fields[0]->Name, Own.Of),
                      .Acquisition = reportedAt(*Own.Anchor)});
        addAcquisition(C.Fault, *Own.Anchor);
        addStep(C.Fault, Step::Kind::TearsDown,
                {&U, U.Functions[Class.Destructor].Site});
      }
    }
  }
  // A flag that the destructor wants set may just be one that nobody sets.
  for (auto &[By, C] : Skipped)
    if (By.WantsZero || llvm::is_contained(Borrowed, By.At))
      Found.push_back(std::move(C));
}

void UnitJudge::judgeTransfer(const Record &Class, const Report &Destroy,
                              uint32_t Member) {
  const Report *R = Whole.report(U, Member);
  if (!R || !R->Result || R->Of->is(Function::HasResultSlot))
    return;
  const bool IsMove =
      Member == Class.MoveConstructor || Member == Class.MoveAssignment;
  const bool IsAssignment = R->Of->is(Function::Assignment);
  const Place At{R->Of->Parent, R->Of->Site};

  Execution Run(Whole, Whole.options());
  Ledger &Book = Run.Book;
  const Term *To = Run.Alg.leaf(Term::Global, 1),
             *From = Run.Alg.leaf(Term::Global, 2);
  auto CleanupsSince = [&](size_t Time) {
    return llvm::to_vector(llvm::make_filter_range(
        llvm::drop_begin(Book.Effects, Time), [](const Effect &E) {
          return (E.K == Effect::Release || E.K == Effect::Undo) && E.Of;
        }));
  };

  // What the two own beforehand.
  if (IsAssignment)
    Run.play(*Destroy.Of, *Destroy.Result, Value(To), CallCheck);
  Run.play(*Destroy.Of, *Destroy.Result, Value(From), CallCheck);
  const auto Owned = CleanupsSince(0);
  const size_t Start = Book.Effects.size();
  Run.play(*R->Of, *R->Result, {To, From});
  std::vector<Memory::Cell> Written(Run.Mem.cells().begin(),
                                    Run.Mem.cells().end());
  const size_t Middle = Book.Effects.size();
  const bool Acquires = !Book.Resources.empty();
  Run.play(*Destroy.Of, *Destroy.Result, Value(To));
  const auto ByTarget = CleanupsSince(Middle);
  const size_t Last = Book.Effects.size();
  Run.play(*Destroy.Of, *Destroy.Result, Value(From));
  if (Run.gaveUp())
    return;

  // Both destructors release the source's handle, or undo its scope.
  auto Twice = [&]() -> std::optional<Effect> {
    for (const Misuse &M : Book.Misuses)
      if (M.K == Misuse::DoubleRelease && M.On->root() == From &&
          Run.withoutFailure(M.When - Run.Alg.equals(M.On, 0)))
        return Effect{.K = Effect::Release, .On = M.On, .Of = M.Of, .At = M.At};
    for (const Effect &First : ByTarget)
      for (const Effect &Second : CleanupsSince(Last))
        if (First.K == Effect::Undo && Second.K == Effect::Undo && !Acquires &&
            !IsAssignment && First.On == Second.On && First.Of == Second.Of &&
            Run.withoutFailure(First.When & Second.When))
          return Second;
    return std::nullopt;
  };
  if (const std::optional<Effect> Again = Twice()) {
    Found.push_back({IsMove ? twoOwners(Defect::Kind::MoveLeavesTwoOwners, At,
                                        Class, *Again)
                            : twoOwners(Defect::Kind::Copyable,
                                        {&U, Class.Site}, Class, *Again)});
    return;
  }

  for (const Effect &Before : Owned) {
    if (Before.K != Effect::Release || !Before.On->isInput() ||
        Before.On->K != Term::Initial)
      continue;
    // Two fields that hold the same handle need no second release.
    const bool IsKept = llvm::any_of(
        llvm::drop_begin(Book.Effects, Start), [&](const Effect &E) {
          return E.On && E.K != Effect::Use &&
                 (E.On == Before.On || Before.On->isReachedFrom(E.On));
        });
    const auto Overwrite = llvm::find_if(Written, [&](const Memory::Cell &C) {
      return C.Address == Before.On->A && C.Writer && C.Writer->Inner;
    });
    if (IsKept || Overwrite == Written.end() || !IsMove)
      continue;
    Defect D =
        makeDefect(Defect::Kind::MemberLostInMove, Overwrite->Writer->Inner->At,
                   R->Of->Name, Book.nameOf(Before.On), Before.Of);
    addSteps(D, Step::Kind::SkipsRelease, Before.At);
    Found.push_back({std::move(D)});
  }
}

} // namespace cudaleak::flow
