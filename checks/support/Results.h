// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// What the analysis of one unit gives, as plain data that can be cached.

#ifndef CUDALEAK_CHECKS_SUPPORT_RESULTS_H
#define CUDALEAK_CHECKS_SUPPORT_RESULTS_H

#include "ir/Reason.h"
#include "support/Finding.h"

namespace cudaleak::checks {

/// A function that was not analysed.
struct SkippedFunction {
  enum class Cause { CompileError, TooComplex, CallsHIP };

  Location Where;
  std::string Function;
  Cause Why = Cause::CompileError;

  auto operator<=>(const SkippedFunction &) const = default;

  const char *reason() const {
    return Why == Cause::CompileError ? "it has a compile error"
           : Why == Cause::TooComplex ? "it is too complex"
                                      : "it calls HIP, which is not checked";
  }
};

/// What becomes of a handle on some paths.
struct Disposal {
  /// From the best to the worst.
  enum class Kind : uint8_t {
    ProcessEnds,  ///< It is live when the process ends.
    CallersEnd,   ///< It is lost after a failure on which all callers end it.
    Released,     ///< Function is called at Where.
    Swept,        ///< Likewise, and that is a reset.
    StaysInScope, ///< It is live in a loop that never ends.
    ToCaller,     ///< Through the parameter Holder, if that is not empty.
    ToGlobal,     ///< It is left in the variable Holder.
    ToDeleter,    ///< Function is called at Where, at an unknown time.
    ToField,      ///< It is left in Holder, by the acquisition at Where.
    ToOwner,  ///< It is left in Holder, and Function releases that at Where.
    GivenUp,  ///< At Where, which is a call of, or lies in, Function.
    Reported, ///< By Check, at Where.
  };

  Kind What = Kind::Released;
  /// Its file is empty if there is no one place.
  Location Where;
  std::string Function, Holder, Check;
  /// For GivenUp. The operand is the argument, as a model's row would name it.
  ir::Reason Why = {};
  std::string Operand;
  /// The kinds of path on which it happens. Neither, if that is not known.
  bool OnSuccess = false, OnFailure = false;

  auto key() const {
    return std::tie(What, Where, Function, Holder, Check, Why, Operand);
  }
};

/// What becomes of one kind of handle from one call.
struct Fate {
  /// Outermost first. The last one is the modelled function.
  std::vector<SourceCall> Calls;
  /// The model's two names for the resource.
  std::string Resource, Noun;
  /// The variable or field, and the function that makes the first call.
  std::string Subject, Function;
  /// False if it needs no release, or if the first call does not get it.
  bool IsCounted = true;
  /// Sorted, and never empty.
  std::vector<Disposal> Disposals;

  auto key() const { return std::tie(Calls, Resource); }
  /// Adds a disposal, or its kinds of path to an equal one.
  void add(Disposal);
};

/// Sorts fates, and joins those of one call: from the passes of a loop, from
/// instantiations, and from the units that include a header.
void merge(std::vector<Fate> &);

/// A call from which no handle is followed, although one may come of it.
struct BlindSpot {
  enum class Kind : uint8_t {
    NoRow,        ///< It looks like the toolkit's, and no model describes it.
    Unreachable,  ///< It acquires or releases, and no path comes to it.
    Unsummarised, ///< Its callee acquires or releases, and is too complex.
  };

  SourceCall Call;
  Kind What = Kind::NoRow;
  /// For NoRow: where a row would say that the handle is.
  std::string Operand;
  /// For Unreachable: the call that no path comes back from, or with no callee,
  /// the test that none passes. It may have no place.
  SourceCall Obstacle;

  auto operator<=>(const BlindSpot &) const = default;
};

struct UnitResults {
  std::vector<Finding> Findings;
  std::vector<SkippedFunction> SkippedFunctions;
  std::vector<Fate> Fates;
  std::vector<BlindSpot> BlindSpots;
};

} // namespace cudaleak::checks

#endif // CUDALEAK_CHECKS_SUPPORT_RESULTS_H
