// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// What the analysis of one unit found, for the checks to word.

#ifndef CUDALEAK_FLOW_EXEC_FACTS_H
#define CUDALEAK_FLOW_EXEC_FACTS_H

#include "support/Finding.h"

namespace cudaleak::flow {

/// A function that was not analysed.
struct Skipped {
  enum class Cause { CompileError, TooComplex, CallsHIP };

  Location Where;
  std::string Function;
  Cause Why = Cause::CompileError;

  auto operator<=>(const Skipped &) const = default;

  const char *reason() const {
    return Why == Cause::CompileError ? "it has a compile error"
           : Why == Cause::TooComplex ? "it is too complex"
                                      : "it calls HIP, which is not checked";
  }
};

/// What became of the handles that one call acquires.
struct Fate {
  enum class Kind { Released, HandedOver, Reported, Untracked };

  Location Where;
  Kind What = Kind::Released;
  /// For Untracked, a short phrase from a fixed set.
  std::string Reason;

  auto operator<=>(const Fate &) const = default;
};

/// One point on the way to a defect.
struct Step {
  enum class Kind {
    Acquires,
    Fills,
    Fails,
    Jumps,
    Returns,
    Throws,
    MayThrow,
    Calls,
    Ends,
    Overwrites,
    Repeats,
    SkipsRelease,
    Releases,
    Resets,
    Uses,
    Works,
    Measures,
    TearsDown,
    Unbuilt,
    Holds,
    Starts,
    Guards,
  };

  Kind What = Kind::Acquires;
  Location Where;
  /// The function that is called there, and the macro that is used, if any.
  std::string Callee, Macro;
};

struct Defect {
  /// Where several are about one acquisition, the first here is the one kept.
  enum class Kind {
    ReleasedOnlyWhenNull,
    ReleasedOnlyWhenBorrowed,
    AuditOnlyAfterFailure,
    AuditOnlyWhileUnwinding,
    WrongRelease,
    WrongDeleter,
    HostMemoryReleased,
    MemberNeverReleased,
    MemberOverwritten,
    MemberLostInMove,
    LostWithThread,
    Lost,
    Overwritten,
    LostOnError,
    ScopeLeftOpen,
    SwitchNotRestored,
    DestructorSwitches,
    SwallowedAsSkip,
    SwallowedAsSuccess,
    CarriesOn,
    NoContext,
    NoContextUnlikeSiblings,
    Copyable,
    MoveLeavesTwoOwners,
    ThrowsFromCleanup,
    Cycle,
    DoubleRelease,
    UseAfterRelease,
    ReleasedAfterReset,
    ReleasedAtExit,
  };

  /// Why the path to it is taken.
  enum class Trigger { Nothing, CallFails, CallThrows, Throw, ErrorReturn };

  Kind What = Kind::Lost;
  Location Where;
  /// The function or class that it is in, and the variable or field.
  std::string Scope, Subject;
  /// The kind of resource, and the function that releases or undoes it.
  std::string Noun, Remedy;
  /// The function that is called at Where, or that is wrongly used.
  std::string Callee;
  /// The resource is a scope or a switch, which is undone and not released.
  bool IsActivation = false;
  Trigger When = Trigger::Nothing;
  /// The call that fails or throws.
  std::string Culprit;
  std::vector<Step> Steps;
  std::vector<Edit> Fix;
  std::vector<SourceCall> Acquisition, Failure;
  Background Known;
};

struct Facts {
  std::vector<Defect> Defects;
  std::vector<Skipped> SkippedFunctions;
  std::vector<Fate> Fates;
};

} // namespace cudaleak::flow

#endif // CUDALEAK_FLOW_EXEC_FACTS_H
