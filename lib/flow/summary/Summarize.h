// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Reduces a finished execution to a summary.

#ifndef CUDALEAK_FLOW_SUMMARY_SUMMARIZE_H
#define CUDALEAK_FLOW_SUMMARY_SUMMARIZE_H

#include "flow/exec/Execution.h"

namespace cudaleak::flow {

/// The summary refers to \p Run's traces. It is null if even the essentials are
/// more than a summary may hold.
std::unique_ptr<Summary> summarize(Execution &Run);

} // namespace cudaleak::flow

#endif // CUDALEAK_FLOW_SUMMARY_SUMMARIZE_H
