// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// The handles that a function leaves in slots.

#ifndef CUDALEAK_FLOW_OWNERSHIP_HOLDING_H
#define CUDALEAK_FLOW_OWNERSHIP_HOLDING_H

#include "flow/exec/Execution.h"

namespace cudaleak::flow {

struct Holding {
  const Family *Of = nullptr;
  /// The calls from this function down to the acquisition, and the part of them
  /// that starts in the function that put it in a field.
  const Trace *Origin = nullptr, *Anchor = nullptr;
  /// Those that hold it, or its key. To release it through one is enough.
  llvm::SmallVector<Slot, 1> Slots;
  /// If a callee has put it in a field, how many steps of the slot that one
  /// named. Ex) 1, for `Input.open()`, which fills `Input.Data`.
  uint8_t NumInner = 0;
  /// It is a registration, and the slots hold its key.
  bool IsKeyed = false;
  /// See Acquisition::IsVague.
  bool IsVague = false;
  /// It is in the field itself, and in no array or container there.
  bool IsPlain = false;
  /// Every index on the way to it is a constant.
  bool IsAtKnownIndex = false;
  /// The slot is reached from `this`, or else from the first parameter.
  bool IsInSubject = false;
  /// The function hands it out, and at other times takes one from the slot
  /// instead.
  bool IsPooled = false;
  /// The function reckons with having been called before.
  bool IsRepeated = false;
  /// The globals whose tests decide whether it is acquired.
  llvm::SmallVector<const Global *, 0> Guards;
  /// Where it is added to a global container, if each call adds one.
  const Trace *Appended = nullptr;

  const Global *root() const { return Slots[0].Root; }
};

/// A new handle in a field of the caller's, whose old content is just dropped.
struct Refill {
  const Field *Part = nullptr;
  const Family *Of = nullptr;
  const Trace *Origin = nullptr;
  /// The function tests the field, and fills it even if it is not null.
  bool IsTested = false;
  /// It fills the field only if that is not null.
  bool IsFull = false;
  /// A callee names the field.
  bool IsByCallee = false;
};

std::vector<Holding> holdingsOf(const Execution &);
std::vector<Refill> refillsOf(const Execution &);

} // namespace cudaleak::flow

#endif // CUDALEAK_FLOW_OWNERSHIP_HOLDING_H
