// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Exempts some losses, and chooses a path for each of the others.

#include "checks/support/Leaks.h"

namespace cudaleak::checks {

/// How many calls are looked through, for one that opens or closes a scope.
static constexpr unsigned MaxScopeDepth = 3;

/// Whether the text of a function or of its callees opens such a scope.
static bool opens(CallGraph &Calls, const Function &F, const Family &Of,
                  unsigned Depth = MaxScopeDepth) {
  return llvm::any_of(F.Code,
                      [&](const Instr &I) {
                        const auto Activate = I.get<op::Activate>();
                        return Activate &&
                               F.Parent->Families[Activate->Family].Id == Of.Id;
                      }) ||
         (Depth > 0 &&
          llvm::any_of(Calls.callees(F), [&](const Function *Callee) {
            return Calls.involvement(*Callee) == Involvement::Lifetimes &&
                   opens(Calls, *Callee, Of, Depth - 1);
          }));
}

static bool calls(CallGraph &Calls, const Function &Caller, const Function &F,
                  unsigned Depth = MaxScopeDepth) {
  return Depth > 0 && llvm::any_of(Calls.users(F), [&](const Function *User) {
           return User == &Caller || calls(Calls, Caller, *User, Depth - 1);
         });
}

/// Whether \p Closer, or a function that closes by calling it, may close what
/// \p F leaves open. One that every caller pairs with an opening of its own is
/// spoken for.
static bool mayCloseFor(CallGraph &Calls, const Function &Closer,
                        const Function &F, const Family &Of, unsigned Depth) {
  if (llvm::is_contained(Calls.users(F), &Closer))
    return true;
  const llvm::ArrayRef<const Function *> Users = Calls.users(Closer);
  const bool IsSibling =
      Closer.is(Function::HasThis)
          ? F.is(Function::HasThis) &&
                (recordOf(Closer).Id == recordOf(F).Id ||
                 llvm::is_contained(recordOf(F).Bases, recordOf(Closer).Id))
          // A helper that the function itself calls on some path is not its
          // sibling.
          : !F.is(Function::HasThis) && !llvm::is_contained(Users, &F);
  if (Users.empty() || Depth == 0)
    return IsSibling;
  return llvm::any_of(Users, [&](const Function *User) {
    return User != &F && (calls(Calls, *User, F) ||
                          (!opens(Calls, *User, Of) &&
                           mayCloseFor(Calls, *User, F, Of, Depth - 1)));
  });
}

bool siblingCloses(CallGraph &Calls, const Function &F, const Family &Of) {
  llvm::SmallSetVector<const Unit *, 2> Units;
  Units.insert(F.Parent);
  for (const uint32_t Index : F.is(Function::HasThis)
                                  ? recordOf(F).Methods
                                  : std::vector<uint32_t>()) {
    const Function &Method = F.Parent->Functions[Index];
    if (const Function *Body = Calls.definition(Method))
      Units.insert(Body->Parent);
    else if (!Method.is(Function::Constructor | Function::Const))
      return true;
  }
  return llvm::any_of(Units, [&](const Unit *In) {
    return llvm::any_of(Calls.closers(*In), [&](const CallGraph::Closer &Each) {
      return Each.Of->accepts(Of) &&
             mayCloseFor(Calls, *Each.F, F, Of, MaxScopeDepth);
    });
  });
}

bool isCalleesFault(CallGraph &Calls, const Function *Caller,
                    const Acquisition &R) {
  return llvm::any_of(R.LeftOpenBy, [&](const Function *F) {
    return F != Caller && !siblingCloses(Calls, *F, *R.Of);
  });
}

/// Ex) CUmodule M; cuModuleLoad(&M, Path); cuModuleGetFunction(&Kernel, M,
/// Name);
static bool isKeptThroughView(const Execution &Run, const Acquisition &R) {
  return !R.kind().IsMemory && R.Releases.empty() && R.Holder &&
         R.Holder->K == Term::Local && !Run.Result.is(R.Handle) &&
         (R.Live & Run.Held.lookup(R.Handle))
             .meets(Run.Returns - Run.exits().error());
}

/// Ex) EXPECT_NE(cudaMalloc(&P, SIZE_MAX), cudaSuccess);
static bool isAcquiredOnlyIfTestFails(const Execution &Run,
                                      const Acquisition &R) {
  return R.Releases.empty() &&
         llvm::any_of(Run.Book.Effects, [&](const Effect &E) {
           return E.failsTest() && (R.Acquired & Run.exits().all())
                                       .assumingNo(Unlikely)
                                       .implies(E.When);
         });
}

static std::optional<Reason> exemptionOf(const Execution &Run, CallGraph &Calls,
                                         const Acquisition &R) {
  if (R.IsLazy)
    return Reason::OnDemand;
  if (!R.Handle)
    return isCalleesFault(Calls, &Run.F, R)
               ? std::optional(Reason::StaysInCallee)
               : std::nullopt;
  if (isKeptThroughView(Run, R))
    return Reason::KeptThroughView;
  if (isAcquiredOnlyIfTestFails(Run, R))
    return Reason::ExpectedToFail;
  return std::nullopt;
}

/// Ex) int tryOut() { cudaMalloc(&P, N); return -1; }
static bool isNeverKept(const Execution &Run, const Acquisition &R, Cond Lost) {
  return R.Releases.empty() && !Run.Held.lookup(R.Handle) && !R.Swept &&
         !R.givenUp() && !R.lent() && Run.withoutFailure(Lost & Run.Returns) &&
         !Run.exits().succeeding(Run.exits().all() & R.Acquired);
}

static const Trace *overwriteOn(const Choices &Path, const Execution &Run,
                                const Acquisition &R) {
  const auto *Store = llvm::find_if(R.Overwrites, [&](const Step &S) {
    return Path.takes(S.When) && !S.At->IsImplicit;
  });
  const bool IsGone =
      !R.IsTakenOut && Store != R.Overwrites.end() &&
      (!R.Holder ||
       !Path.takes(Run.Mem.read(R.Holder, Sort::Pointer).is(R.Handle)));
  return IsGone ? Store->At : nullptr;
}

static Leak describe(const Execution &Run, const Loss &L, Cond When) {
  const Acquisition &R = *L.Of;
  Leak Result{L, R, When};
  // Ex) if (!Allocates) cudaFree(P); where P is the caller's unless
  // `Allocates`.
  Result.IsBehindFlag =
      !R.Released &&
      (R.Handle
           ? R.SkippedBy.At &&
                 llvm::is_contained(Run.Book.BorrowedReleases, R.SkippedBy.At)
           : R.SkippedBy.WantsZero);
  Result.IsNeverKept = R.Handle && isNeverKept(Run, R, When);
  Result.NeedsFailure = !Result.IsNeverKept && !Run.exits().succeeding(When);
  Result.Path = Result.IsNeverKept
                    ? Choices::pathIn(Run.withoutFailure(When & Run.Returns))
                    : clearestPath(Run, When);
  if (R.Handle) {
    // A handle that was taken out of its field is the taker's to release.
    Result.Part =
        R.Holder && !R.IsTakenOut ? Run.Names.fieldOf(R.Holder) : nullptr;
    Result.Overwrite = overwriteOn(Result.Path, Run, R);
  }
  return Result;
}

Leaks findLeaks(const Execution &Run, CallGraph &Calls) {
  Leaks Result;
  for (const Loss &L : Run.Losses) {
    if (L.What != Loss::Kind::Handle && L.What != Loss::Kind::Scope)
      continue;
    if (const std::optional<Reason> Why = exemptionOf(Run, Calls, *L.Of))
      Result.Exempt[L.Of] = *Why;
    else if (const Cond When =
                 L.IfDeliberate && siblingCloses(Calls, Run.F, *L.Of->Of)
                     ? *L.IfDeliberate
                     : L.When)
      Result.Standing.push_back(describe(Run, L, When));
  }
  return Result;
}

bool Leak::isOwnersFault() const {
  return Part &&
         (Overwrite ||
          (Of.Holder->object()->K == Term::Local && Of.Anchor != Of.Origin &&
           (recordOf(*Part).Destroy != 0 || recordOf(*Part).Destructor != 0 ||
            !recordOf(*Part).Methods.empty())));
}

} // namespace cudaleak::checks
