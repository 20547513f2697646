// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Goes through the effects that concern the current context.

#include "checks/support/ContextUse.h"
#include "checks/support/Inspection.h"

namespace cudaleak::checks {

/// Whether a context is pushed in order to be popped again, unlike the one that
/// `cuCtxCreate` pushes.
static bool isGuard(const Acquisition &R) {
  return R.kind().GivesContext &&
         llvm::all_of(R.doubts(), [](const Acquisition::Doubt &D) {
           return D.Because.Why == Reason::UndoAsksFirst;
         });
}

/// A context that comes with the call is none that siblings could share.
/// Ex) void upload(Buffer *B, CUcontext Context) { cuCtxSetCurrent(Context);
/// ... }
static bool setsSharedContext(const Execution &Run, const Effect &E) {
  return E.K == Effect::Switch && E.Of->Resource.GivesContext &&
         (E.On->root()->K != Term::Param || E.On->root() == Run.subject());
}

ContextUse readContextUse(const Execution &Run) {
  ContextUse Result{.ThreadEntries = Run.ThreadEntries};
  Place Guard;
  for (const Acquisition &R : Run.Book.Acquisitions) {
    Result.Makes |= R.kind().GivesContext;
    if (!Guard && isGuard(R))
      Guard = R.Origin->At;
  }
  Cond HasContext;
  for (const Effect &E : Run.Book.Effects) {
    if (E.K == Effect::MakesContext) {
      HasContext |= E.When;
      Result.Makes = true;
    } else if (!Guard && setsSharedContext(Run, E)) {
      Guard = E.At->At;
    } else if (E.K == Effect::UsesContext ||
               (E.K == Effect::NeedsContext && HasContext.meets(E.When))) {
      Result.Guard = Guard;
    } else if (E.K == Effect::NeedsContext && !Result.Lacks &&
               Run.withoutFailure(E.When)) {
      Result.Lacks = E.At;
    }
  }
  return Result;
}

const ContextUse &contextUseOf(const Conduct &Of) {
  return inspectionOf(Of).Context;
}

} // namespace cudaleak::checks
