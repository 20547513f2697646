// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// The losses of handles and scopes that count as leaks, for the checks that
/// divide them among themselves.

#ifndef CUDALEAK_CHECKS_SUPPORT_LEAKS_H
#define CUDALEAK_CHECKS_SUPPORT_LEAKS_H

#include "checks/support/Explain.h"
#include "flow/ownership/Clients.h"

namespace cudaleak::checks {

struct Leak {
  const Loss &Source;
  const Acquisition &Of;
  Cond When;
  /// The one of them that a finding shows.
  Choices Path;
  /// No path leaks it unless something fails or reports an error.
  bool NeedsFailure = false;
  /// No path releases it or hands it on, so any failure is beside the point.
  bool IsNeverKept = false;
  /// Its release is there, under the test of a flag that has the wrong sense.
  bool IsBehindFlag = false;
  /// The field that still holds it, if any.
  const Field *Part = nullptr;
  /// The store on Path that replaces it, if that is how it is lost.
  const Trace *Overwrite = nullptr;

  /// Whether it is in a field that is overwritten, or whose object is
  /// destroyed.
  bool isOwnersFault() const;
};

struct Leaks {
  std::vector<Leak> Standing;
  /// The losses that are none.
  llvm::SmallDenseMap<const Acquisition *, Reason> Exempt;
};

Leaks findLeaks(const Execution &, CallGraph &);

/// Whether a function that belongs with \p F closes a scope of this family
/// without opening it. Ex) `end()` beside `begin()`.
bool siblingCloses(CallGraph &, const Function &F, const Family &);
/// Whether a scope is open only because a callee of \p Caller forgot to close
/// it. A replay has no caller.
bool isCalleesFault(CallGraph &, const Function *Caller, const Acquisition &);

/// Where a finding about \p R as a whole goes: in the function that put it in a
/// field, if one did.
inline Place acquisitionOf(const Acquisition &R) {
  return reportedAt(R.Anchor ? *R.Anchor : *R.Origin);
}

struct ExplainedLeak {
  Draft &D;
  Trigger Why;
  /// Other paths do release it.
  bool SkipsRelease;
};

/// Starts a finding about a leak, with the notes of its path and any fix.
ExplainedLeak addLeak(Drafts &, const Execution &, const Leak &, Blame);
/// Starts one about a handle that is left in a slot. It is about the last
/// field, or else the global.
Draft &addHolding(Drafts &, const Holding &, const Slot &, Blame);
/// Drops the finding if the handle is a key of a map whose keys are released.
/// Ex) for (const auto &[Block, Bytes] : Sizes) cudaFree(Block);
void unlessKeysAreReleased(Draft &, llvm::ArrayRef<KeyUse>);
/// Notes the order of calls that leaves it live.
Trigger noteClient(Draft &, const Remnant &);
/// Starts one about a Loss::Kind::Predecessor.
Draft &addDroppedPredecessor(Drafts &, const Execution &, const Loss &, Blame);

} // namespace cudaleak::checks

#endif // CUDALEAK_CHECKS_SUPPORT_LEAKS_H
