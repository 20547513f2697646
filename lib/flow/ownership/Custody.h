// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Says what becomes of a handle that a function leaves in a field or a
/// thread's variable.
///
/// A field is acquitted if any function that can be a teardown releases it. It
/// is forgotten only if all of its teardown is visible.

#ifndef CUDALEAK_FLOW_OWNERSHIP_CUSTODY_H
#define CUDALEAK_FLOW_OWNERSHIP_CUSTODY_H

#include "flow/ownership/Accesses.h"

namespace cudaleak::flow {

struct Custody {
  enum class Kind : uint8_t {
    Unknown,   ///< The analysis gives up, for the reason Why.
    Released,  ///< By releases it.
    Forgotten, ///< Nothing does. By is the teardown, or null if that is
               ///< implicit.
    Misfit,    ///< Only functions that do not fit it do.
  };

  Kind What = Kind::Unknown;
  /// Null for a thread's variable that is no object.
  const Field *Part = nullptr;
  /// The function that decides, if one does.
  const Function *By = nullptr;
  Reason Why = {};
  /// For Misfit, and for Released if the call is known.
  const FieldRelease *Release = nullptr;

  bool isFault() const {
    return What == Kind::Forgotten || What == Kind::Misfit;
  }
};

/// \p Acquirer is the function, of the index's unit, that has the holding.
Custody custodyOf(const Accesses &, const Holding &, const Function &Acquirer);

} // namespace cudaleak::flow

#endif // CUDALEAK_FLOW_OWNERSHIP_CUSTODY_H
