// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// What one function does with slots. They are judged once all their users are
/// known.

#ifndef CUDALEAK_FLOW_OWNERSHIP_CONDUCT_H
#define CUDALEAK_FLOW_OWNERSHIP_CONDUCT_H

#include "flow/ownership/Holding.h"
#include "flow/program/Program.h"

namespace cudaleak::flow {

/// What is done with a slot, or with a whole object. They combine as bits.
enum Way : uint16_t {
  Fills = 1,       ///< Leaves a new handle in it.
  Releases = 2,    ///< Releases what is in it.
  MovesOut = 4,    ///< Empties it, and returns or keeps what was in it.
  Renews = 8,      ///< Releases what is in it, and fills it again.
  Undoes = 16,     ///< Closes a scope or a registration, with it as the key.
  Frees = 32,      ///< Gives what is in it to `free` or `delete`.
  Destroys = 64,   ///< Does that to the object.
  Clears = 128,    ///< Sets it to null, or drops elements of it.
  Assigns = 256,   ///< Stores one of its parameters in it.
  Exposes = 512,   ///< Returns what is in it.
  Lends = 1024,    ///< Gives it to code that is not visible.
  Shares = 2048,   ///< Lets other code keep what is in it, and keeps that too.
  Saves = 4096,    ///< Stores the value of a switch in it.
  Measures = 8192, ///< Stores an amount of memory in it.
  Resets = 16384,  ///< Resets the device or destroys a context. It has no slot.
  /// For a counted family in place of a slot: releases more references than it
  /// takes. Ex) cuMemRetainAllocationHandle(&H, P); cuMemRelease(H);
  /// cuMemRelease(H);
  Recovers = 32768,

  Empties = Releases | MovesOut,
};

struct Access {
  Way How = Fills;
  /// Empty for a whole object.
  Slot Of;
  /// The identity of a whole object's struct.
  uint64_t Record = 0;
  const Family *Resource = nullptr;
  const Trace *At = nullptr;
  /// For Lends and Shares, and for a release whose time is not known.
  std::optional<Reason> Why;
  /// For Shares and MovesOut, the field that gets it, if one does.
  const Field *To = nullptr;
  /// See Effect::IsByValue.
  bool IsByValue = false;
};

/// An observer that is to be used with this folder gives these.
struct Conduct : FunctionResult {
  std::vector<Access> Accesses;
  std::vector<Holding> Holdings;
  std::vector<Refill> Refills;
  /// The ways of all accesses, by the last field, the global or the record.
  llvm::DenseMap<uint64_t, uint16_t> Ways;
  /// It releases or undoes something of its caller's.
  bool CleansUp = false;
  /// Where it resets the device.
  const Trace *Reset = nullptr;

  /// Fills in the above.
  void read(const Execution &);

  bool does(uint16_t AnyOf, uint64_t Id) const {
    return (Ways.lookup(Id) & AnyOf) != 0;
  }
  /// The first access in one of these ways that \p Accept takes, or null.
  const Access *find(uint16_t AnyOf,
                     llvm::function_ref<bool(const Access &)> Accept) const {
    for (const Access &Each : Accesses)
      if ((Each.How & AnyOf) && Accept(Each))
        return &Each;
    return nullptr;
  }
  /// Likewise for one to a field of a struct, or to what is in such a field.
  const Access *findIn(uint16_t AnyOf, const Record &Owner) const {
    return find(AnyOf,
                [&](const Access &A) { return A.Of.leadsThrough(Owner.Id); });
  }
};

} // namespace cudaleak::flow

#endif // CUDALEAK_FLOW_OWNERSHIP_CONDUCT_H
