// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Reduces a normalised execution to a summary.
///
/// The summary depends on the body and on the summaries of its callees, and on
/// nothing else: not on other functions, and not on any check.

#ifndef CUDALEAK_FLOW_SUMMARY_SUMMARIZE_H
#define CUDALEAK_FLOW_SUMMARY_SUMMARIZE_H

#include "flow/exec/Summary.h"

namespace cudaleak::flow {

/// The summary refers to \p Run's traces. It is null if even the essentials are
/// more than a summary may hold.
std::unique_ptr<Summary> summarize(const Execution &Run);

} // namespace cudaleak::flow

#endif // CUDALEAK_FLOW_SUMMARY_SUMMARIZE_H
