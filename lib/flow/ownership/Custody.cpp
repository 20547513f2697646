// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Judges a slot against the destroyers and closers of its owner.

#include "flow/ownership/Custody.h"
#include "flow/ownership/Inquiry.h"

namespace cudaleak::flow {

using Conducts = llvm::SetVector<const Conduct *>;
using Kind = Custody::Kind;

namespace {

/// One slot, in the life of one of the structs on its path.
class Life {
public:
  Life(const Inquiry &Q, const Owner &Own, const Owner *Derived,
       const Conduct &Opener, const Conducts &Users)
      : Q(Q), Own(Own), Whole(Derived ? *Derived : Own), Opener(Opener),
        Users(Users) {
    for (const Conduct *Each : Users)
      if (Q.releases(*Each) && !onlyReplaces(*Each) &&
          !isOfOtherClass(*Each->Of))
        Releasers.push_back(Each);
    // One that makes the call itself explains more than its callers.
    if (const auto Direct = llvm::find_if(
            Releasers,
            [&](auto *Each) { return Q.releases(*Each)->IsByValue; });
        Direct != Releasers.end())
      std::iter_swap(Releasers.begin(), Direct);
  }

  /// Nothing if the struct has no teardown to be held to.
  std::optional<Custody> judge() const {
    std::optional<Custody> Verdict = atDestroy();
    if (!Verdict || Verdict->What == Kind::Released)
      if (std::optional<Custody> Earlier = atClose())
        Verdict = Earlier;
    if (!Verdict && !Releasers.empty())
      Verdict = releasedBy(*Releasers[0]);
    if (!Verdict)
      Verdict = withoutTeardown();
    if (Verdict)
      Verdict->Of = &Whole;
    return Verdict;
  }

private:
  bool hasDestructor() const { return Whole.Destructor || Own.Destructor; }
  bool isClass() const { return hasDestructor() || Whole.Of->Destroy != 0; }

  bool isInFamily(const Function &F) const {
    const Record &Its = recordOf(F);
    return F.is(Function::HasThis) &&
           (Its.Id == Own.Of->Id || llvm::is_contained(Its.Bases, Own.Of->Id));
  }

  /// Whether \p F belongs to a class that the opener's objects cannot be of.
  bool isOfOtherClass(const Function &F) const {
    const Record &Its = recordOf(F);
    return &Whole != &Own && isInFamily(F) && Its.Id != Whole.Of->Id &&
           !llvm::is_contained(Its.Bases, Whole.Of->Id) &&
           !llvm::is_contained(Whole.Of->Bases, Its.Id);
  }

  /// Ex) void resize(size_t N) { cudaFree(Data); cudaMalloc(&Data, N); }
  bool onlyReplaces(const Conduct &R) const {
    return !R.Of->is(Function::Destructor | Function::Teardown) &&
           (Q.fills(R) || &R == &Opener ||
            R.Of->is(Function::Constructor | Function::Assignment));
  }

  Custody releasedBy(const Conduct &R) const {
    return Q.released(R, Q.releases(R));
  }

  /// Whether this file, which alone has the class, opens and drops objects and
  /// never calls \p Closer.
  bool isNeverCalled(const Function &Closer) const {
    CallGraph &Calls = Q.Index.calls();
    return !Whole.Of->IsExternal && Whole.Of->Objects.HasOther &&
           !Closer.is(Function::Virtual | Function::Destructor |
                      Function::Teardown) &&
           Calls.users(Closer).empty() && !Calls.users(*Opener.Of).empty();
  }

  /// Whether a method such as `close()` can be called by the object's owner.
  bool isForOwners(const Function &F) const {
    return !isInFamily(F) ||
           F.is(Function::Public | Function::Virtual | Function::Destructor |
                Function::Teardown) ||
           llvm::any_of(Q.Index.calls().users(F), [&](const Function *User) {
             return !isInFamily(*User);
           });
  }

  /// Whether \p Releaser runs whenever an object ends, although it is not its
  /// destroyer.
  bool isPartOfTeardown(const Conduct &Releaser) const {
    const Function &F = *Releaser.Of;
    const Access &Deed = *Q.releases(Releaser);
    if (F.is(Function::Teardown | Function::Deleter) ||
        (F.is(Function::Destructor) &&
         !llvm::is_contained(Whole.Destroyers, &Releaser)))
      return true;
    // Ex) cudaFree(Frame.pixels());
    if (isClass())
      return !isInFamily(F) && Deed.IsByValue;
    // A teardown in steps. Were the destroyer to release it too, that would be
    // twice.
    return !Q.clears(Releaser) &&
           !llvm::is_contained(Whole.Destroyers, &Releaser);
  }

  /// A function that sees to the handle before it calls \p Callee, or null.
  const Conduct *goesBefore(const Conduct &Callee) const {
    for (const Conduct *Each : Users) {
      const bool TakesIt =
          llvm::is_contained(Releasers, Each) || Q.passesOn(*Each, Lends);
      if (TakesIt &&
          llvm::is_contained(Q.Index.calls().callees(*Each->Of), Callee.Of))
        return Each;
    }
    return nullptr;
  }

  /// Why a teardown that is not seen to release the handle may do so.
  std::optional<Custody> doubtAbout(const Conduct &Teardown) const {
    if (Teardown.GaveUp)
      return Q.unknown(Reason::ComplexTeardown, &Teardown);
    if (const Access *Deed = Q.passesOn(Teardown))
      return Q.unknown(Deed->Record || !Q.isOn(*Deed) ? Reason::ObjectEscapes
                                                      : Reason::FieldEscapes,
                       &Teardown, Deed);
    // Ex) delete Inner;, whose own teardown is judged where it is filled.
    if (const Access *Deed = Q.H.NumInner == 0
                                 ? nullptr
                                 : Teardown.find(Frees, [&](const Access &A) {
                                     return Q.encloses(A);
                                   }))
      return Q.unknown(Reason::StaysInCallee, &Teardown, Deed);
    if (const Conduct *Caller = goesBefore(Teardown))
      return Q.releases(*Caller)
                 ? releasedBy(*Caller)
                 : Q.unknown(Reason::FieldEscapes, Caller, Q.passesOn(*Caller));
    return std::nullopt;
  }

  /// Why code that is no teardown may be the one to release the handle.
  std::optional<Custody> otherOwner(bool HasTeardown) const {
    if (const Function *Missing = Whole.Missing ? Whole.Missing : Own.Missing) {
      Custody Result = Q.unknown(Reason::MethodWithoutBody);
      return Result.Shown = Missing, Result;
    }
    for (const Conduct *Each : Users) {
      const bool IsLikeTeardown =
          Each->CleansUp &&
          !Each->find(Fills, [](const Access &) { return true; });
      if (Each->GaveUp &&
          Q.Index.calls().involvement(*Each->Of) == Involvement::Lifetimes)
        return Q.unknown(Reason::ComplexTeardown, Each);
      if (const Access *Deed =
              Q.passesOn(*Each, IsLikeTeardown ? Lends | Shares : Shares);
          Deed && !onlyReplaces(*Each) &&
          (IsLikeTeardown || !HasTeardown || Deed->To) &&
          (Deed->Record == 0 || IsLikeTeardown))
        return Q.unknown(Reason::FieldEscapes, Each, Deed);
    }
    return std::nullopt;
  }

  /// The order "open, destroy".
  std::optional<Custody> atDestroy() const {
    if (Whole.Destructor && Whole.Destroyers.empty()) {
      Custody Result = Q.unknown(Reason::MethodWithoutBody);
      return Result.Shown = Whole.Destructor, Result;
    }
    std::optional<Custody> Verdict;
    for (const Conduct *Destroyer : Whole.Destroyers) {
      const std::optional<Custody> Found = atDestroy(*Destroyer);
      if (Found && Found->isFault())
        return Found;
      if (Found && (!Verdict || Found->What == Kind::Released))
        Verdict = Found;
    }
    return Verdict;
  }

  std::optional<Custody> atDestroy(const Conduct &Destroyer) const {
    if (Q.releases(Destroyer))
      return releasedBy(Destroyer);
    if (const auto Step = llvm::find_if(
            Releasers, [&](auto *Each) { return isPartOfTeardown(*Each); });
        Step != Releasers.end())
      return releasedBy(**Step);
    if (std::optional<Custody> Doubt = doubtAbout(Destroyer))
      return Doubt;
    // One that releases nothing may leave all to a closer.
    const bool CleansUp = isClass()
                              ? Q.releasesOther(Destroyer) && hasDestructor()
                              : Destroyer.findIn(Releases, *Own.Of) != nullptr;
    if (!CleansUp) {
      if (llvm::any_of(Releasers,
                       [&](auto *Each) {
                         return isForOwners(*Each->Of) &&
                                !(isInFamily(*Each->Of) &&
                                  isNeverCalled(*Each->Of));
                       }) ||
          (!hasDestructor() && isClass()))
        return std::nullopt;
      if (std::optional<Custody> Other = otherOwner(/*HasTeardown=*/true))
        return Other;
    }
    if (const auto Move = llvm::find_if(
            Releasers,
            [&](auto *Each) { return Q.releases(*Each)->To != nullptr; });
        Move != Releasers.end())
      return releasedBy(**Move);
    return Q.forgotten(&Destroyer);
  }

  bool isCloser(const Conduct &R) const {
    return &R != &Opener && !R.findIn(Fills | Renews | Assigns, *Own.Of) &&
           !isOfOtherClass(*R.Of) &&
           !R.Of->is(Function::Constructor | Function::Assignment |
                     Function::Destructor) &&
           !llvm::is_contained(Whole.Destroyers, &R);
  }

  /// Whether a closer that empties the slot, and releases nothing, means to end
  /// its use.
  bool dropsIt(const Conduct &Closer, bool IsInTable) const {
    // Ex) void drop(int Client) { Streams.erase(Client); }, where the
    // destructor releases those that are left.
    if (Q.S.Hops > 0 ||
        (!Q.S.Path.empty() && Q.S.Path.back()->Of == Field::Kind::OfPair))
      return !Closer.CleansUp &&
             llvm::any_of(Whole.Destroyers,
                          [&](auto *Each) { return Q.releases(*Each); }) &&
             isInFamily(*Closer.Of) && Q.clears(Closer)->At;
    // Otherwise it may prepare a new object, or give the handle up to its
    // caller.
    return Releasers.empty() &&
           (IsInTable ||
            (Q.IsSealed && isInFamily(*Closer.Of) && isForOwners(*Closer.Of)));
  }

  /// The order "open, close, destroy".
  std::optional<Custody> atClose() const {
    const std::vector<const Conduct *> Table =
        tableSiblings(Q.Index, *Opener.Of);
    Conducts Closers(llvm::from_range, llvm::concat<const Conduct *const>(
                                           Whole.Members, Own.Members, Table));
    // In another instantiation of a template, the field holds another resource.
    Closers.remove_if([&](const Conduct *Each) {
      return !isCloser(*Each) || Q.releases(*Each) || Q.misfits(*Each);
    });
    const bool IsInSteps = llvm::any_of(Releasers, [&](const Conduct *Each) {
      return !llvm::is_contained(Whole.Destroyers, Each) &&
             isPartOfTeardown(*Each) && !Each->Of->is(Function::Destructor);
    });

    std::optional<Custody> Verdict;
    size_t Most = 0;
    for (const Conduct *Each : Closers) {
      const bool IsInTable = llvm::is_contained(Table, Each);
      const size_t Siblings =
          llvm::count_if(Each->Accesses, [&](const Access &A) {
            return (A.How & (Releases | Undoes)) && A.Resource &&
                   A.Of.field() && A.Of.leadsThrough(Own.Of->Id);
          });
      const bool Clears =
          Q.clears(*Each) && !Q.H.IsKeyed && !IsInSteps &&
          !Each->find(MovesOut,
                      [&](const Access &A) { return Q.encloses(A); }) &&
          (Siblings > 0 || dropsIt(*Each, IsInTable));
      const bool EndsUse =
          Releasers.empty() &&
          (Siblings > 0 ||
           (IsInTable && Each->findIn(flow::Clears | Frees, *Own.Of)));
      if (!Clears && !EndsUse)
        continue;
      if (std::optional<Custody> Doubt = doubtAbout(*Each)) {
        if (Releasers.empty())
          return Doubt;
        continue;
      }
      if (Clears && !Releasers.empty())
        return Q.cleared(*Each);
      if (!Verdict || Siblings > Most) {
        Verdict = Q.forgotten(Each);
        Most = Siblings;
      }
    }
    if (std::optional<Custody> Other = Verdict && Most == 0
                                           ? otherOwner(/*HasTeardown=*/true)
                                           : std::nullopt)
      return Other;
    if (Verdict && Own.Missing && Verdict->By->Of->is(Function::HasThis))
      return otherOwner(/*HasTeardown=*/true);
    return Verdict;
  }

  /// For an object that just ends, and that fills the slot itself.
  std::optional<Custody> withoutTeardown() const {
    const bool FillsItself =
        Q.H.IsInSubject && Opener.Of->is(Function::HasThis) &&
        (Q.IsSealed || Opener.Of->is(Function::Constructor)) &&
        (recordOf(*Opener.Of).Id == Whole.Of->Id);
    // Ex) A private struct that an entry of a table fills, and that no other
    // entry releases.
    if (!FillsItself &&
        (Own.Of->IsExternal || tableSiblings(Q.Index, *Opener.Of).empty()))
      return std::nullopt;
    if (std::optional<Custody> Other = otherOwner(/*HasTeardown=*/false))
      return Other;
    return Q.forgotten(nullptr);
  }

  const Inquiry &Q;
  /// The struct that has the field, and the class of the object, which may
  /// derive from it.
  const Owner &Own, &Whole;
  const Conduct &Opener;
  const Conducts &Users;
  /// Those that release the handle or move it out, and do not just make room.
  std::vector<const Conduct *> Releasers;
};

} // namespace

/// The release to blame, if a slot is only ever released by functions that do
/// not fit it.
static std::optional<Custody> onlyMisfit(const Inquiry &Q,
                                         const Conducts &Users) {
  std::optional<Custody> Wrong;
  for (const Conduct *Each : Users) {
    if (const Access *Right = Q.releases(*Each);
        Right && Right->How != MovesOut)
      return std::nullopt;
    if (const Access *Deed = Q.misfits(*Each);
        Deed && !Q.fills(*Each) &&
        (!Wrong || (Wrong->Deed->At->Inner && !Deed->At->Inner)))
      Wrong = {Kind::Misfit, &Q.S, Each, Deed};
  }
  // Ex) A field that holds pinned or device memory, as a flag says.
  auto MayStoreOtherKind = [&](const Conduct *Each) {
    return Each->find(Assigns | Lends | Fills, [&](const Access &A) {
      return Q.isOn(A) &&
             (A.How != Fills || (Wrong->Deed->Resource &&
                                 Wrong->Deed->Resource->accepts(*A.Resource)));
    });
  };
  return Wrong && llvm::none_of(Users, MayStoreOtherKind) ? Wrong
                                                          : std::nullopt;
}

/// Whether a release that does not fit is all that there is for a handle of
/// this kind, and may be right for all that.
static const Conduct *looseRelease(const Inquiry &Q, const Conducts &Users) {
  const auto Found = llvm::find_if(Users, [&](const Conduct *Each) {
    return !Q.fills(*Each) &&
           Each->find(Releases | Frees, [&](const Access &A) {
             return Q.isOn(A) && (A.Why || Q.H.IsVague || !A.Resource) &&
                    !Q.H.IsKeyed;
           });
  });
  return Found == Users.end() ? nullptr : *Found;
}

static Custody custodyOfSlot(const Accesses &Index, const Holding &H,
                             const Slot &S, const Conduct &Opener) {
  Inquiry Q(Index, H, S);
  if (S.Root)
    return custodyOfGlobal(Q, Opener);
  const Field &Last = *S.field();
  // The steps that a callee has named are judged with that callee.
  const auto Named = llvm::to_vector(llvm::make_filter_range(
      llvm::ArrayRef(S.Path).drop_back(H.NumInner),
      [](const Field *Part) { return Part->Of == Field::Kind::User; }));

  Conducts Users;
  for (const Field *Part : S.Path) {
    if (Part->Of != Field::Kind::User)
      continue;
    if (llvm::is_contained(Named, Part) && !Index.knowsUsers(*Part)) {
      if (H.NumInner > 0 || (Part == &Last && !H.IsKeyed))
        return Q.unknown(H.NumInner > 0 ? Reason::StaysInCallee
                                        : Reason::NoTeardown);
      Users.insert_range(Index.owner(recordOf(*Part), *Part->Parent).Members);
      continue;
    }
    Users.insert_range(llvm::is_contained(Named, Part)
                           ? Index.everywhere(*Part)
                           : Index.local(Part->Id).vec());
    if (llvm::is_contained(Named, Part))
      Users.insert_range(Index.owner(recordOf(*Part), *Part->Parent).Members);
  }
  const Record &Openers = recordOf(*Opener.Of);
  const Owner *Derived = H.IsInSubject && Opener.Of->is(Function::HasThis)
                             ? &Index.owner(Openers, Index.unit())
                             : nullptr;
  if (Derived)
    Users.insert_range(Derived->Members);
  if (H.IsKeyed)
    Users.insert_range(Index.conducts(Index.unit()));
  Users.insert_range(tableSiblings(Index, *Opener.Of));

  if (H.IsPooled && llvm::none_of(Users, [&](const Conduct *Each) {
        return Each->does(Assigns, Last.Id);
      }))
    return Q.unknown(Reason::NoTeardown);
  if (H.Slots.size() == 1 && H.NumInner == 0 && !H.IsVague)
    if (const std::optional<Custody> Wrong = onlyMisfit(Q, Users))
      return *Wrong;

  std::optional<Custody> Verdict;
  for (const Field *Part : Named) {
    const Owner &Own = Index.owner(recordOf(*Part), *Part->Parent);
    const Owner *Whole =
        Derived && llvm::is_contained(Openers.Bases, Own.Of->Id) ? Derived
                                                                 : nullptr;
    Q.IsSealed = (!Part->IsPublic || !Own.Of->IsExternal) && !Own.Missing;
    const std::optional<Custody> Found =
        Life(Q, Own, Whole, Opener, Users).judge();
    if (Found && !Found->isFault())
      return *Found;
    if (!Found || Verdict)
      continue;
    Verdict = Found;
    std::vector<const Unit *> Units = Index.otherUsers(*Part);
    Units.push_back(&Index.unit());
    const bool CleansUp = Found->By && Q.releasesOther(*Found->By);
    if (Found->What == Kind::Forgotten &&
        !(Found->By && !Found->By->Of->is(Function::Destructor)) &&
        (isImmortal(*Own.Of, Units, CleansUp) ||
         (Whole && isImmortal(Openers, Units, CleansUp))))
      return Q.unknown(Reason::Immortal);
    // A struct inside it may be torn down apart, by whoever can reach it.
    if (!S.IsBehindPointer || !Part->IsPublic)
      break;
  }
  if (const Conduct *Loose = Verdict && Verdict->What == Kind::Forgotten
                                 ? looseRelease(Q, Users)
                                 : nullptr;
      Loose && !Q.releases(*Loose)) {
    Custody Result =
        Q.unknown(Reason::MisfitRelease, Verdict->By ? Verdict->By : Loose);
    Result.Of =
        llvm::none_of(Users,
                      [&](const Conduct *Each) { return Q.releases(*Each); })
            ? Verdict->Of
            : nullptr;
    Result.Shown = Loose->Of;
    return Result;
  }
  return Verdict.value_or(Q.unknown(Reason::NoTeardown));
}

Custody custodyOf(const Accesses &Index, const Holding &H,
                  const Conduct &Opener) {
  if (Index.any(H.Of->Id, Recovers))
    return {.In = H.Slots.data(), .Why = Reason::Recovered};
  // A struct with no teardown may be just a view, or a record of the handle.
  std::optional<Custody> Fault, View;
  for (const Slot &S : H.Slots) {
    const Custody Found = custodyOfSlot(Index, H, S, Opener);
    if (!Found.isFault() && Found.Why != Reason::NoTeardown)
      return Found;
    std::optional<Custody> &Kept = Found.isFault() ? Fault : View;
    Kept = Kept ? Kept : Found;
  }
  return Fault && (!View || Fault->By) ? *Fault : *View;
}

} // namespace cudaleak::flow
