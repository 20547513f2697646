// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Gives up detail in a function that is too much work to follow in full.

#include "flow/exec/Execution.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SetVector.h"

namespace cudaleak::flow {

static constexpr size_t MaxUnprunedSize = 60;

/// One unknown in place of the alternatives of \p V, unless they may decide the
/// fate of a handle. \p Address is where it is kept, if that is known.
Value Execution::coarsen(const Value &V, const Term *Address, Sort Of) {
  const bool IsSwitch =
      Address && Address->K == Term::Global && !Address->global();
  const bool IsFlag = Address && Address->object()->K == Term::Local &&
                      llvm::all_of(V, [](const Alternative &A) {
                        return A.Is->K == Term::Const ||
                               (A.Is->K == Term::Initial && A.Is->IsInternal);
                      });
  if (IsSwitch || IsFlag || Of == Sort::Status ||
      llvm::any_of(V, [](const Alternative &A) {
        return A.Is->object()->K == Term::Handle || A.Is->Of == Sort::Status;
      }))
    return V;

  Term Unknown{.K = Term::Symbol,
               .Mode = Term::Blurred,
               .Of = Of,
               .Min = Term::Highest,
               .Max = Term::Lowest};
  for (auto [Guard, T] : V) {
    Unknown.Min = std::min(Unknown.Min, T->Min);
    Unknown.Max = std::max(Unknown.Max, T->Max);
    if (Of == Sort::Pointer || Of == Sort::Unsigned)
      Book.escape(T, EscapeMode::Keep, Cond::always(),
                  "it is behind a pointer with too many values");
  }
  return Alg.fresh(Unknown);
}

/// Keeps to one outcome of each test so far that is not that of a status.
void Execution::prune() {
  size_t Size = 0;
  if (!Running.dependsOn(
          [&](const Variable &) { return ++Size > MaxUnprunedSize; }))
    return;
  const Cond Normal = withoutFailure(Running);
  const Choices Path = Choices::pathIn(Normal ? Normal : Running);
  llvm::SmallSetVector<const Variable *, 32> Tests;
  Running.forEachTest([&](const Variable &V) {
    if (V.Otherwise == NoSurprise)
      Tests.insert(&V);
  });
  Cond Kept = Cond::always();
  for (const Variable *V : llvm::reverse(Tests))
    Kept &= Alg.diagram().literal(*V, Path.outcome(*V));
  IsPruned |= !Running.implies(Kept);
  Running &= Kept;
}

} // namespace cudaleak::flow
