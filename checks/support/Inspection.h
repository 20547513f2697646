// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// All that is kept of a function for the checks, once its execution is gone.

#ifndef CUDALEAK_CHECKS_SUPPORT_INSPECTION_H
#define CUDALEAK_CHECKS_SUPPORT_INSPECTION_H

#include "checks/support/Check.h"
#include "checks/support/ContextUse.h"
#include "checks/support/Fates.h"

namespace cudaleak::checks {

struct Inspection : Conduct {
  ContextUse Context;
  // These are empty unless the function is the project's.
  std::vector<Draft> Found;
  std::vector<OpenFate> Fates;
  /// Sorted.
  std::vector<BlindSpot> Missed;
};

inline const Inspection &inspectionOf(const Conduct &Of) {
  return static_cast<const Inspection &>(Of);
}

} // namespace cudaleak::checks

#endif // CUDALEAK_CHECKS_SUPPORT_INSPECTION_H
