// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Picks one path to a fault, and tells it in notes.

#ifndef CUDALEAK_CHECKS_SUPPORT_EXPLAIN_H
#define CUDALEAK_CHECKS_SUPPORT_EXPLAIN_H

#include "checks/support/Draft.h"

namespace cudaleak::checks {

/// Why a path is taken.
struct Trigger {
  enum class Kind : uint8_t {
    Nothing,
    CallFails,
    CallThrows,
    Throw,
    ErrorReturn
  };

  Kind What = Kind::Nothing;
  /// The function that fails or throws.
  llvm::StringRef Culprit;

  /// As in " when 'cublasCreate' fails". Empty if nothing has to fail.
  std::string phrase() const;
};

/// One of the paths \p Bad: with no failure if there is one, else with a call
/// that fails, since that can be brought about at run time.
Choices clearestPath(const Execution &, Cond Bad);

/// Notes what fails or throws on \p Path, which is one of \p Paths.
Trigger noteFailure(Draft &, const Execution &, const Choices &Path,
                    Cond Paths);
/// Notes how \p Path leaves the function.
void noteExit(Draft &, const Execution &, const Choices &Path);

/// Drops the finding if all of \p Bad needs a private flag that nothing sets.
/// Ex) if (Verbose) report(); in a class that never sets `Verbose`.
void requireSettableFlags(Draft &, const Execution &, Cond Bad);

/// Notes why \p Path, one of the paths \p Bad of a loss, is taken. If they all
/// report an error, the finding stands only if the process may go on.
Trigger explainLoss(Draft &, const Execution &, const Loss &, Cond Bad,
                    const Choices &Path);

/// How far a loss on the paths \p Lost reaches. \p Releases are the calls that
/// other paths make.
Extent extentOf(const Execution &, Cond Lost, Cond Acquired,
                llvm::ArrayRef<Step> Releases,
                llvm::ArrayRef<Step> Overwrites = {});

/// Those of \p All in which \p Does finds a handle in the state \p Finds. Each
/// is cut down to the paths on which no release fails.
llvm::SmallVector<Conflict, 0> conflictsAmong(llvm::ArrayRef<Conflict> All,
                                              Conflict::Action Does,
                                              Conflict::State Finds);

/// Starts a finding about a conflict, with notes on the acquisition, the
/// failure, the earlier call and the call itself.
std::pair<Draft &, Trigger> addConflict(Drafts &, const Execution &,
                                        const Conflict &, Place At,
                                        Draft::Phrase Earlier = isCalledHere);

} // namespace cudaleak::checks

#endif // CUDALEAK_CHECKS_SUPPORT_EXPLAIN_H
