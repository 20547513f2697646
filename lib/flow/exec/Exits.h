// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Sorts the ways out of a function into success, error, skip and fatal.
///
/// Code has no one way to say that it failed, so this rests on conventions.
/// They are all here, or in the marks that lower/models/Outcomes.cpp and the
/// model of the test framework leave.

#ifndef CUDALEAK_FLOW_EXEC_EXITS_H
#define CUDALEAK_FLOW_EXEC_EXITS_H

#include "flow/symbolic/Algebra.h"
#include "llvm/ADT/SmallPtrSet.h"

namespace cudaleak::flow {

struct Execution;

class Exits {
public:
  /// Classifies an execution whose last instruction has run.
  explicit Exits(const Execution &);

  /// The paths that return, throw to a caller, stay in a loop for ever, or end
  /// the process as a program normally does. The others are fatal.
  Cond all() const { return All; }
  /// The paths that throw, or return what stands for an error.
  Cond error() const { return Error; }
  /// The paths on which the function says that all went well.
  /// \param IsExitCode Whether `main` returns what this function does.
  Cond success(bool IsExitCode) const;
  /// The paths that say, after some time, that a test is skipped.
  Cond skip(size_t Since) const;
  /// The paths on which the process goes on with its work after some time.
  Cond carriesOn(size_t Since) const;

  /// \p C where nothing fails and the function does not report an error.
  Cond succeeding(Cond C) const;
  /// The part of \p C that comes to an end at which a leak matters.
  Cond atEnd(Cond C) const;
  /// Whether each path of \p C reports an error, and none succeeds.
  bool isOnlyError(Cond C) const { return !succeeding(C) && C.implies(Error); }

private:
  const Execution &Run;
  Cond Error, All;
};

/// Whether a store, in a branch, gives up with an error code.
/// Ex) if (!ready()) { Status = ErrorNotReady; goto Done; }
bool assignsErrorCode(const Function &, const op::Store &);

/// \p C where it is there because releases fail as they do at shutdown.
Cond onShutdown(Algebra &, Cond C);

/// The functions whose result `main` returns, or adds to what it returns.
llvm::SmallPtrSet<const Function *, 4> exitCodeSources(const Function &Main);

} // namespace cudaleak::flow

#endif // CUDALEAK_FLOW_EXEC_EXITS_H
