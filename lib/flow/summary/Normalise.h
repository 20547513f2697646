// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Settles what a function loses itself, and what it leaves to its callers.
///
/// Each fault belongs to one function. This pass lists those of a function in
/// Execution::Losses, and changes the state that callers will see as if they
/// had not happened. It looks at nothing but the execution. Whether a loss is
/// worth a finding is for the checks to say.

#ifndef CUDALEAK_FLOW_SUMMARY_NORMALISE_H
#define CUDALEAK_FLOW_SUMMARY_NORMALISE_H

#include "flow/exec/Execution.h"

namespace cudaleak::flow {

/// Null if \p Run is, or if its budget runs out.
std::unique_ptr<const Execution> normalise(std::unique_ptr<Execution> Run);

// The steps, by the kind of resource.
void settleAttachments(Execution &);
/// Gives up on those of the paths \p Lost on which two tests may agree for a
/// reason that cannot be seen.
/// Ex) if (Parts <= 1) allocate(&Edge); ... if (Parts / 2 == 0) release(Edge);
void giveUpOnRelatedTests(const Execution &, Acquisition &, Cond Lost);
void settleHandle(Execution &, Acquisition &);
void settleScope(Execution &, Acquisition &);
void settleSwitch(Execution &, const Family &);

/// Whether an effect releases, restores, waits or resets, as a destructor does.
bool isCleanupWork(const Effect &);

} // namespace cudaleak::flow

#endif // CUDALEAK_FLOW_SUMMARY_NORMALISE_H
