// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Judges the globals that one function fills, as if they were the fields of an
/// object.

#include "flow/ownership/Inquiry.h"

namespace cudaleak::flow {

using Conducts = std::vector<const Conduct *>;

static Conducts usersOf(const Accesses &Index, const Global &G) {
  Conducts Result = Index.mentioning(G.Id, Index.unit());
  llvm::append_range(Result, Index.local(G.Id));
  for (const Unit *Other : Index.calls().sharers(G))
    if (Other != &Index.unit())
      llvm::append_range(Result, Index.mentioning(G.Id, *Other));
  return Result;
}

static Custody custodyOfThread(const Inquiry &Q, Conducts Users) {
  if (const Conduct *Destructor =
          Q.Index.conduct(Q.Index.unit(), Q.S.Root->Destructor))
    Users.push_back(Destructor);
  for (const Conduct *Each : Users) {
    if (Q.fills(*Each))
      continue;
    if (const Access *Release = Q.releases(*Each))
      return Q.released(*Each, Release);
    if (const Access *Loan = Q.passesOn(
            *Each, Each->Of->is(Function::Destructor) ? Lends | Shares : Lends))
      return Q.unknown(Reason::FieldEscapes, Each, Loan);
  }
  return Q.forgotten(nullptr);
}

/// For a container that gains a handle on every call.
static Custody custodyOfElements(const Inquiry &Q, const Conduct &Opener,
                                 const Conducts &Users) {
  const Global &G = *Q.S.Root;
  for (const Conduct *Each : Users)
    if (Each != Q.Index.conduct(Q.Index.unit(), G.Initializer) &&
        Each != Q.Index.conduct(Q.Index.unit(), G.Destructor) &&
        Each->does(Empties | Renews | Frees | Clears | Lends | Shares, G.Id))
      return Q.unknown(Reason::InGlobal, Each);
  // A caller may see to it that there is only one call.
  const bool IsForEachThread = llvm::any_of(Opener.Ways, [&](const auto &Each) {
    return llvm::any_of(Q.Index.unit().Globals, [&](const Global &Other) {
      return Other.Id == Each.first && Other.IsThreadLocal;
    });
  });
  const bool MayRunOnce =
      Opener.Of->is(Function::Main | Function::Startup | Function::Test) ||
      !Opener.Of->Loops.empty() || !Q.Index.calls().users(*Opener.Of).empty();
  return IsForEachThread || !MayRunOnce ? Q.forgotten(nullptr)
                                        : Q.unknown(Reason::InGlobal);
}

/// Whether \p Closer releases another global that \p Opener fills, and fills
/// none.
static bool isShutdown(const Inquiry &Q, const Conduct &Closer,
                       const Conduct &Opener) {
  bool ReleasesSibling = false;
  for (const Holding &Other : Opener.Holdings) {
    const Inquiry Sibling(Q.Index, Other, Other.Slots[0]);
    if (!Other.root() || Other.root()->IsThreadLocal)
      continue;
    if (Sibling.fills(Closer))
      return false;
    ReleasesSibling |= Sibling.releases(Closer) != nullptr;
  }
  return ReleasesSibling && !Closer.Of->is(Function::Main | Function::Test);
}

Custody custodyOfGlobal(const Inquiry &Q, const Conduct &Opener) {
  const Global &G = *Q.S.Root;
  if (G.Parent != &Q.Index.unit() || Q.H.IsKeyed)
    return Q.unknown(G.IsThreadLocal ? Reason::OtherUnit : Reason::InGlobal);
  const Conducts Users = usersOf(Q.Index, G);
  if (G.IsThreadLocal)
    return custodyOfThread(Q, Users);
  if (Q.H.Appended)
    return custodyOfElements(Q, Opener, Users);
  // The fields of a global object are judged with its class.
  if ((Q.H.Anchor && Q.H.Anchor != Q.H.Origin) || Q.H.Slots.size() > 1 ||
      G.Destructor || (Q.Index.main() && Q.Index.main()->Reset))
    return Q.unknown(Reason::InGlobal);
  for (const Conduct *Each : Users)
    if (const Access *Release = Q.releases(*Each); Release && !Q.fills(*Each))
      return Q.released(*Each, Release);

  for (const Conduct *Each : Q.Index.conducts(Q.Index.unit())) {
    if (Each == &Opener || !isShutdown(Q, *Each, Opener) || Each->GaveUp ||
        Q.misfits(*Each) ||
        Each->find(Resets, [](const Access &) { return true; }))
      continue;
    if (const Access *Loan = Q.passesOn(*Each))
      return Q.unknown(Reason::FieldEscapes, Each, Loan);
    // Ex) if (!Blas) cublasCreate(&Blas); with a shutdown that leaves `Blas` as
    // it is.
    if (Q.clears(*Each) || Q.H.Guards.empty() ||
        llvm::any_of(Q.H.Guards, [&](const Global *Flag) {
          return Flag->Id != G.Id && Each->does(Clears, Flag->Id) &&
                 !Each->does(Releases, Flag->Id);
        }))
      return Q.forgotten(Each);
  }
  return Q.unknown(Reason::InGlobal);
}

} // namespace cudaleak::flow
