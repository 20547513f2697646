// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Analyses lowered units, or takes their findings from the cache.

#ifndef CUDALEAK_DRIVER_ANALYSIS_H
#define CUDALEAK_DRIVER_ANALYSIS_H

#include "driver/UnitSet.h"

namespace cudaleak::driver {

struct Explanations {
  std::vector<checks::Fate> Fates;
  std::vector<checks::BlindSpot> BlindSpots;
};

/// What all the checks say of one unit.
struct Verdict {
  static constexpr llvm::StringLiteral Kind = "verdict";

  std::vector<Finding> Findings;
  std::vector<checks::SkippedFunction> SkippedFunctions;
  /// Encoded Explanations, which most runs have no use for.
  std::string Explained;
  /// Why there is no verdict.
  std::string Failure;
};

/// Calls \p Use, in no fixed order, for each of \p Wanted that has a unit.
llvm::Error analyzeAll(Session &, const UnitSet &, const LinkTable &,
                       const model::Model &, flow::Options,
                       llvm::ArrayRef<size_t> Wanted,
                       llvm::function_ref<void(size_t, Verdict)> Use);

} // namespace cudaleak::driver

#endif // CUDALEAK_DRIVER_ANALYSIS_H
