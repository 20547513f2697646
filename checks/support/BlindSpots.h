// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Finds the calls from which no handle is followed.

#ifndef CUDALEAK_CHECKS_SUPPORT_BLINDSPOTS_H
#define CUDALEAK_CHECKS_SUPPORT_BLINDSPOTS_H

#include "checks/support/Draft.h"
#include "checks/support/Results.h"

namespace cudaleak::checks {

/// Those of a function that no path reaches, or whose callee has no summary.
/// Sorted.
std::vector<BlindSpot> missedCalls(const Execution &, CallGraph &);

/// Those of all the functions of a unit, and the calls that have no row.
/// Sorted.
std::vector<BlindSpot> blindSpots(const Accesses &);

} // namespace cudaleak::checks

#endif // CUDALEAK_CHECKS_SUPPORT_BLINDSPOTS_H
