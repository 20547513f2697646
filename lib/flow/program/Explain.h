// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Turns traces and paths into the steps of a defect.

#ifndef CUDALEAK_FLOW_PROGRAM_EXPLAIN_H
#define CUDALEAK_FLOW_PROGRAM_EXPLAIN_H

#include "flow/exec/Execution.h"

namespace cudaleak::flow {

/// A defect at \p At about a resource of the family \p Of, if that is known.
Defect makeDefect(Defect::Kind, Place At, llvm::StringRef Scope,
                  llvm::StringRef Subject, const Family *Of);

void addStep(Defect &, Step::Kind, Place);
/// Adds a step for each call of \p T that leads to its last, then one of kind
/// \p Last. The defect's own place is left out.
void addSteps(Defect &, Step::Kind Last, const Trace *T);

/// Where a defect about an acquisition is reported, given its calls.
inline Place reportedAt(const Trace &T) { return T.firstExplicit().At; }
/// Records \p Origin as the acquisition, and adds its steps.
void addAcquisition(Defect &, const Trace &Origin);

/// Adds what fails on \p Path, and sets the trigger to match.
void addFailure(Defect &, const Execution &, const Choices &Path, Cond Paths);
/// Adds how \p Path leaves the function.
void addExit(Defect &, Execution &, const Choices &Path);

/// Adds the first release of \p R that \p Path does not take.
void addSkippedRelease(Defect &, const Resource &R, const Choices &Path);

/// Makes the edit that is kept with \p At the fix, with \p Text for its `%`.
void addFix(Defect &, Place At, llvm::StringRef Text = {});

} // namespace cudaleak::flow

#endif // CUDALEAK_FLOW_PROGRAM_EXPLAIN_H
