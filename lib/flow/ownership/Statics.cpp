// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Judges the objects that are destroyed after `main`.

#include "flow/ownership/UnitJudge.h"
#include "llvm/ADT/STLExtras.h"

namespace cudaleak::flow {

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
  const bool IsFatal = IsUnconditional(S.FatalCleanup);
  auto IsSwept = [&](const Effect &E) {
    return Main && Main->Reset && E.Of && E.Of->Resource.FreedByReset &&
           IsUnconditional(E.When);
  };
  const auto Hazard = llvm::find_if(S.Effects, [&](const Effect &E) {
    if (E.K == Effect::Wait)
      return IsUnconditional(E.When) && Destructor->CleansUp;
    return E.K == Effect::Release && E.Of &&
           (IsSwept(E) || IsFatal ||
            (E.Of->Resource.IsLibraryHandle && IsUnconditional(E.When)));
  });
  if (Hazard == S.Effects.end())
    return;

  // A local static that starts the runtime is destroyed before the runtime is.
  const Report *Initializer = Whole.report(U, G.Initializer);
  if (G.IsInFunction && !IsSwept(*Hazard) && Initializer &&
      Whole.touchesToolkit(*Initializer->Of))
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
  if (IsSwept(*Hazard)) {
    D.What = Defect::Kind::ReleasedAfterReset;
    addSteps(D, Step::Kind::Resets, Main->Reset);
  } else if (Hazard->K == Effect::Release &&
             !Hazard->Of->Resource.IsLibraryHandle)
    D.When = Defect::Trigger::CallFails;
  addSteps(D,
           Hazard->K == Effect::Wait ? Step::Kind::Uses : Step::Kind::Releases,
           Hazard->At);
  Found.push_back({std::move(D)});
}

} // namespace cudaleak::flow
