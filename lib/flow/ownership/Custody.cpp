// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Looks for the function that releases a field, or that may.

#include "flow/ownership/Custody.h"
#include "flow/ownership/Teardown.h"

namespace cudaleak::flow {

using Conducts = std::vector<const Conduct *>;

static Custody unknown(Reason Why, const Field *Part,
                       const Function *By = nullptr) {
  return {Custody::Kind::Unknown, Part, By, Why};
}

static const FieldRelease *fittingRelease(const Conduct &In, const Field &Part,
                                          const Holding &H) {
  const auto Found =
      llvm::find_if(In.FieldReleases, [&](const FieldRelease &Each) {
        return Each.isOf(Part, H) && Each.fits(*H.Of);
      });
  return Found == In.FieldReleases.end() ? nullptr : &*Found;
}

namespace {

/// Decides which functions acquit one field.
class Acquittal {
public:
  Acquittal(const Accesses &Index, const Field &Part, const Holding &H,
            const Function *Teardown)
      : Index(Index), Part(Part), Owner(recordOf(Part)), H(H),
        Teardown(Teardown),
        OwnerCleansUp(Teardown && Index.conduct(*Teardown).CleansUp) {}

  /// A function that does release the field explains more than one that may,
  /// and one that makes the call itself more than its callers.
  std::optional<Custody> among(const auto &Candidates) const {
    auto Rank = [](const Custody &C) {
      return !C.Release ? 0 : C.Release->At->Inner ? 1 : 2;
    };
    std::optional<Custody> Best;
    for (const Conduct *Each : Candidates)
      if (const std::optional<Custody> Found = by(*Each);
          Found && (!Best || Rank(*Found) > Rank(*Best)))
        Best = Found;
    return Best;
  }

private:
  bool isTeardown(const Function &F) const {
    return F.is(Function::Destructor | Function::Teardown |
                Function::Deleter) ||
           &F == Teardown;
  }

  bool isInFamily(const Function &F) const {
    return recordOf(F).Id == Owner.Id ||
           llvm::is_contained(recordOf(F).Bases, Owner.Id);
  }

  /// The treatments that count as a release, if \p R does them.
  uint16_t waysToRelease(const Conduct &R) const {
    uint16_t Ways = Releases | (H.IsDirect ? Frees : 0);
    // Ex) void closeSession(Session *S) { cudaFree(S->Input);
    // pool_put(S->Output); }
    const bool IsLikeTeardown =
        R.CleansUp && !R.fillsAny() &&
        (!OwnerCleansUp ||
         (recordOf(*R.Of).Id == Owner.Id && !R.Of->is(Function::HasThis)));
    if (isTeardown(*R.Of) || IsLikeTeardown)
      Ways |= Lends | Shares;
    // An owner that releases its other handles only lends this one.
    return OwnerCleansUp ? Ways : Ways | Shares;
  }

  /// Ex) cudaStream_t stream() const { return Stream; }, in a header's class
  /// with no destructor.
  bool givesItToPossibleOwner(const Conduct &R) const {
    return !OwnerCleansUp && Owner.IsExternal &&
           !(Teardown && Teardown->is(Function::Destructor)) &&
           R.treats(Part.Id, Exposes);
  }

  /// Ex) void resize(size_t N) { cudaFree(Data); cudaMalloc(&Data, N); }
  bool onlyReplaces(const Conduct &R) const {
    return R.treats(Part.Id, Fills) ||
           R.Of->is(Function::Constructor | Function::Assignment);
  }

  /// Whether a method such as `close()` can be called by the object's owner.
  bool isForOwners(const Function &Method) const {
    const bool DestructorCleansUp = OwnerCleansUp && Owner.Destructor != 0;
    return Method.is(Function::Public) &&
           (Owner.IsExternal || !DestructorCleansUp ||
            llvm::any_of(Index.calls().users(Method),
                         [&](const Function *User) {
                           return User->Record != Method.Record ||
                                  !User->is(Function::HasThis);
                         }));
  }

  std::optional<Custody> by(const Conduct &R) const {
    const Function &F = *R.Of;
    const uint16_t Ways = waysToRelease(R);
    const bool TakesField = R.treats(Part.Id, Ways);
    const bool TakesObject =
        isInFamily(F) &&
        R.treats(recordOf(F).Id, Ways & (OwnerCleansUp ? Releases : ~Frees));
    const bool Counts =
        (TakesField || TakesObject) &&
        (isTeardown(F) ||
         (!onlyReplaces(R) &&
          (!F.is(Function::HasThis) || !isInFamily(F) || isForOwners(F))));
    if (!Counts)
      return givesItToPossibleOwner(R)
                 ? std::optional(unknown(Reason::FieldExposed, &Part, &F))
                 : std::nullopt;
    if (const FieldRelease *Release = fittingRelease(R, Part, H))
      return Custody{Custody::Kind::Released, &Part, &F, {}, Release};
    return unknown(!TakesField ? Reason::ObjectEscapes
                   : R.treats(Part.Id, Releases | Frees)
                       ? Reason::FieldMayBeReleased
                       : Reason::FieldEscapes,
                   &Part, &F);
  }

  const Accesses &Index;
  const Field &Part;
  const Record &Owner;
  const Holding &H;
  const Function *const Teardown;
  const bool OwnerCleansUp;
};

} // namespace

/// The release to blame, if a field is only ever released by functions that do
/// not fit it.
static const FieldRelease *onlyMisfit(const Field &Part, const Holding &H,
                                      const Conducts &Users) {
  const FieldRelease *Wrong = nullptr;
  for (const Conduct *R : Users) {
    if (fittingRelease(*R, Part, H))
      return nullptr;
    for (const FieldRelease &Release : R->FieldReleases)
      if (Release.isOf(Part, H) && !R->treats(Part.Id, Fills) &&
          (!Wrong || (Wrong->At->Inner && !Release.At->Inner)))
        Wrong = &Release;
  }
  // Ex) A field that holds pinned or device memory, as a flag says.
  auto MayStoreOtherKind = [&](const Conduct *R) {
    return R->treats(Part.Id, Assigns | Lends) ||
           llvm::any_of(R->Holdings, [&](const Holding &Other) {
             return llvm::is_contained(Other.Fields, &Part) &&
                    Wrong->fits(*Other.Of);
           });
  };
  return Wrong && llvm::none_of(Users, MayStoreOtherKind) ? Wrong : nullptr;
}

/// The functions that may release a field, and that can be had without
/// analysing other units as a whole.
static Conducts nearbyUsers(const Accesses &Index, const Field &Part,
                            const Function &Acquirer,
                            const Function *Teardown) {
  Conducts Result;
  for (const uint64_t Slot :
       {Part.Id, recordOf(Part).Id, recordOf(Acquirer).Id})
    llvm::append_range(Result, Index.local(Slot));
  for (const uint32_t Method : recordOf(Part).Methods)
    Result.push_back(Index.conduct(*Part.Parent, Method));
  Result.push_back(Index.conduct(*Part.Parent, recordOf(Part).Destroy));
  Result.push_back(Index.conduct(Index.unit(), recordOf(Acquirer).Destroy));
  llvm::erase(Result, nullptr);
  if (Teardown)
    Result.push_back(&Index.conduct(*Teardown));
  return Result;
}

static Custody custodyOfThread(const Accesses &Index, const Holding &H) {
  const Global &G = *H.ThreadLocal;
  const Field *Part = H.Fields.empty() ? nullptr : H.Fields[0];
  if (G.Parent != &Index.unit())
    return unknown(Reason::OtherUnit, Part);
  Conducts Users = Index.local(G.Id);
  if (const Conduct *Destructor = Index.conduct(Index.unit(), G.Destructor))
    Users.push_back(Destructor);
  for (const Conduct *R : Users)
    if (R->treats(G.Id, Releases | Lends) && !R->treats(G.Id, Fills))
      return {Custody::Kind::Released, Part, R->Of};
  return {Custody::Kind::Forgotten, Part};
}

/// Looks in the other units that use a field.
static std::optional<Custody> custodyElsewhere(const Accesses &Index,
                                               const Field &Part,
                                               const Acquittal &Search) {
  for (const Unit *Other : Index.otherUsers(Part)) {
    if (const std::optional<Custody> Found =
            Search.among(Index.conducts(*Other)))
      return Found;
    if (llvm::any_of(Other->Records, [&](const Record &R) {
          return R.Id == recordOf(Part).Id && R.IsImmortal;
        }))
      return unknown(Reason::Immortal, &Part);
  }
  return std::nullopt;
}

Custody custodyOf(const Accesses &Index, const Holding &H,
                  const Function &Acquirer) {
  if (H.ThreadLocal)
    return custodyOfThread(Index, H);
  assert(!H.Fields.empty());
  if (Index.any(H.Of->Id, Recovers))
    return unknown(Reason::Recovered, H.Fields[0]);

  // One of several fields that hold the handle is enough to release it.
  std::optional<Custody> Forgotten, View;
  for (const Field *Part : H.Fields) {
    const Teardown Own = teardownOf(Index, *Part, H, Acquirer);
    const Function *Known = Own.Doubt ? nullptr : Own.By;
    const Conducts Nearby = nearbyUsers(Index, *Part, Acquirer, Known);
    // Other files are read only if this one has no release that fits.
    if (H.Fields.size() == 1 && llvm::none_of(Nearby, [&](const Conduct *R) {
          return fittingRelease(*R, *Part, H);
        })) {
      Conducts All = Index.everywhere(*Part);
      llvm::append_range(All, Nearby);
      if (const FieldRelease *Wrong = onlyMisfit(*Part, H, All))
        return {.What = Custody::Kind::Misfit, .Part = Part, .Release = Wrong};
    }

    const Acquittal Search(Index, *Part, H, Known);
    const std::optional<Custody> Found = Search.among(Nearby);
    if (Found && (Found->What == Custody::Kind::Released || !Own.Doubt ||
                  recordOf(*Part).Destructor == 0))
      return *Found;
    if (Own.Doubt && recordOf(*Part).Destructor != 0)
      return unknown(*Own.Doubt, Part, Own.By);
    if (const std::optional<Custody> Elsewhere =
            custodyElsewhere(Index, *Part, Search))
      return *Elsewhere;
    // A struct with no teardown may be just a view, or a record of the handle.
    if (Own.Doubt && !View)
      View = unknown(*Own.Doubt, Part, Own.By);
    if (!Own.Doubt && !Forgotten)
      Forgotten = {Custody::Kind::Forgotten, Part, Known};
  }
  return Forgotten && (!View || Forgotten->By) ? *Forgotten : *View;
}

} // namespace cudaleak::flow
