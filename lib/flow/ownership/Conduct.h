// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// What one function does with fields and globals. They are judged once all
/// their users are known.

#ifndef CUDALEAK_FLOW_OWNERSHIP_CONDUCT_H
#define CUDALEAK_FLOW_OWNERSHIP_CONDUCT_H

#include "flow/program/Program.h"

namespace cudaleak::flow {

/// A handle that a function leaves in a field or a thread's variable.
struct Holding {
  const Family *Of = nullptr;
  const Trace *Origin = nullptr;
  llvm::SmallVector<const Field *, 1> Fields;
  const Global *ThreadLocal = nullptr;
  /// The field is the handle, not an array or container of them.
  bool IsDirect = false;
  /// The field is reached from `this`, or else from the first parameter.
  bool IsInSubject = false;
};

/// A new handle in a field of the caller's, whose old content is just dropped.
struct Refill {
  const Field *Part = nullptr;
  const Family *Of = nullptr;
  const Trace *Origin = nullptr;
  /// The function tests the field, and fills it even if it is not null.
  bool IsTested = false;
};

/// A release of what the caller keeps in a field.
struct FieldRelease {
  uint64_t Field = 0;
  /// Null for `free` and `delete`.
  const Family *Of = nullptr;
  const Trace *At = nullptr;
  bool IsDirect = false;

  bool isOf(const ir::Field &Part, const Holding &H) const {
    return Field == Part.Id && IsDirect == H.IsDirect;
  }
  bool fits(const Family &Held) const {
    return Of ? Of->accepts(Held) : !Held.Resource.IsMemory;
  }
};

/// How a function treats a slot: a field, a global or, for `this` as a whole, a
/// record.
enum Treatment : uint16_t {
  Fills = 1,      ///< Leaves a handle in it.
  Releases = 2,   ///< Releases what is in it, or hands that on.
  Lends = 4,      ///< Gives it to code that is not visible.
  Frees = 8,      ///< Gives it to `free` or `delete`.
  Exposes = 16,   ///< Returns what is in it.
  Assigns = 32,   ///< Stores one of its parameters in it.
  Saves = 64,     ///< Stores the value of a switch in it.
  Measures = 128, ///< Stores an amount of memory in it.
  Shares = 256,   ///< Lets other code keep what is in it, and keeps that too.
  Renews = 512,   ///< Releases what is in it, and fills it again.
  /// For a counted family in place of a slot: releases more references than it
  /// takes. Ex) cuMemRetainAllocationHandle(&H, P); cuMemRelease(H);
  /// cuMemRelease(H);
  Recovers = 1024,
};

/// An observer that is to be used with this folder gives these.
struct Conduct : FunctionResult {
  std::vector<Holding> Holdings;
  std::vector<Refill> Refills;
  std::vector<FieldRelease> FieldReleases;
  /// By the identity of the slot.
  llvm::DenseMap<uint64_t, uint16_t> Treatments;
  /// It releases or undoes something of its caller's.
  bool CleansUp = false;
  /// Where it resets the device.
  const Trace *Reset = nullptr;

  /// Fills in the above.
  void read(const Execution &);

  bool treats(uint64_t Id, uint16_t AnyOf) const {
    return (Treatments.lookup(Id) & AnyOf) != 0;
  }
  bool fillsAny() const {
    return llvm::any_of(llvm::make_second_range(Treatments),
                        [](uint16_t How) { return How & Fills; });
  }
};

} // namespace cudaleak::flow

#endif // CUDALEAK_FLOW_OWNERSHIP_CONDUCT_H
