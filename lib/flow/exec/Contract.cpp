// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Looks for a handle that a summary hands out, or a parameter that it
/// releases.

#include "flow/exec/Contract.h"

namespace cudaleak::flow {

/// Fills in how, if \p H is handed out and not kept.
static bool handsOut(const Function &F, const Summary &S,
                     const Summary::Handover &H, Contract &Into) {
  if (!H.Handle || H.Anchor || H.IsLazy || H.GivenUp == H.Live ||
      H.GivenUp.isAlways())
    return false;
  std::optional<unsigned> Through;
  for (const Summary::Store &Store : S.Stores) {
    if (!Store.New.is(H.Handle))
      continue;
    if (Store.Address->K != Term::Param)
      return false;
    Through = Store.Address->Imm;
  }
  if (Through && F.is(Function::ReturnsValue) && F.Result != Sort::Status &&
      F.Result != Sort::Bool && F.Result != Sort::Signed)
    return false;
  Into = {.Gives = &H,
          .Through = Through,
          .CanFail = Through && F.is(Function::ReturnsValue)};
  return Through || S.Result.is(H.Handle);
}

Contract contractOf(const Function &F, const Summary &S) {
  std::optional<Contract> First;
  for (const Summary::Handover &H : S.Handovers) {
    Contract Found;
    if (!handsOut(F, S, H, Found))
      continue;
    if (!First)
      First = Found;
    else if (Found.Through == First->Through &&
             H.Of->Id != First->Gives->Of->Id)
      First->OrGives.push_back(&H);
  }
  if (First)
    return *First;
  const auto Release = llvm::find_if(S.Effects, [](const Effect &E) {
    return E.K == Effect::Release && E.isCleanup() && E.Of &&
           E.On->K == Term::Param;
  });
  return {.Takes = Release == S.Effects.end() ? nullptr : &*Release};
}

static bool areAlike(const Family &L, const Family &R) {
  return L.Id == R.Id || (L.Resource.IsMemory && R.Resource.IsMemory);
}

static bool agree(const Contract &L, const Contract &R) {
  if (L.Gives && R.Gives)
    return L.Through == R.Through && areAlike(*L.Gives->Of, *R.Gives->Of);
  return L.Takes && R.Takes && L.Takes->On->Imm == R.Takes->On->Imm;
}

Contract contractOf(Callees &Others, const Unit &From,
                    const Interface &Called) {
  std::optional<Contract> First;
  for (const auto [F, ExpectsReturn] : Others.implementations(From, Called)) {
    const Summary *S = Others.summary(*F);
    // So far it only calls the interface again, or it refuses to serve.
    if (S && !S->Returns)
      continue;
    const Contract Own = S ? contractOf(*F, *S) : Contract();
    // A pool hands out a block that it has, and wants that back all the same.
    if (!Own.Gives && !Own.Takes && ExpectsReturn &&
        F->Result == Sort::Pointer && F->is(Function::ReturnsValue))
      continue;
    if (!S)
      return {};
    if (First && !agree(*First, Own))
      return {};
    First = First.value_or(Own);
  }
  return First.value_or(Contract());
}

} // namespace cudaleak::flow
