// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Says what becomes of a handle that a function leaves in a slot.
///
/// The object that has the slot is judged as one that lives: it is opened,
/// maybe closed, and destroyed. This file asks whether its teardown has a
/// release at all. Clients.h asks whether that is reached.

#ifndef CUDALEAK_FLOW_OWNERSHIP_CUSTODY_H
#define CUDALEAK_FLOW_OWNERSHIP_CUSTODY_H

#include "flow/ownership/Accesses.h"

namespace cudaleak::flow {

struct Custody {
  enum class Kind : uint8_t {
    Unknown,   ///< The analysis gives up, for the reason Why.
    Released,  ///< By releases it.
    Forgotten, ///< By is a teardown that does not, or null if that is implicit.
    Cleared,   ///< By forgets it without a release, so that no teardown can.
    Misfit,    ///< Only functions that do not fit it release it.
  };

  Kind What = Kind::Unknown;
  /// One of the holding's.
  const Slot *In = nullptr;
  /// The function that decides, if one does, and what in it does.
  const Conduct *By = nullptr;
  const Access *Deed = nullptr;
  Reason Why = {};
  /// The struct whose life is judged. Null for a global.
  const Owner *Of = nullptr;
  /// The function that a user knows the decision by, if any.
  const Function *Shown = By ? By->Of : nullptr;

  bool isFault() const {
    return What != Kind::Unknown && What != Kind::Released;
  }
};

/// \p Opener is the function, of the index's unit, that has the holding.
Custody custodyOf(const Accesses &, const Holding &, const Conduct &Opener);

} // namespace cudaleak::flow

#endif // CUDALEAK_FLOW_OWNERSHIP_CUSTODY_H
