// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// What the analysis of one unit found, for the checks to word.

#ifndef CUDALEAK_FLOW_FACTS_H
#define CUDALEAK_FLOW_FACTS_H

#include "report/Finding.h"

namespace cudaleak::flow {

/// A function that was not analysed.
struct Skipped {
  enum class Cause { CompileError, TooComplex };

  report::Location Where;
  std::string Function;
  Cause Why = Cause::CompileError;

  auto operator<=>(const Skipped &) const = default;
};

/// What became of the handles that one call acquires.
struct Fate {
  enum class Kind { Released, HandedOver, Reported, Untracked };

  report::Location Where;
  Kind What = Kind::Released;
  /// For Untracked, a short phrase from a fixed set.
  std::string Reason;

  auto operator<=>(const Fate &) const = default;
};

struct Facts {
  std::vector<Skipped> SkippedFunctions;
  std::vector<Fate> Fates;
};

} // namespace cudaleak::flow

#endif // CUDALEAK_FLOW_FACTS_H
