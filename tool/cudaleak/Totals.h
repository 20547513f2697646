// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// What `cudaleak check` writes to standard error: progress, what was left out,
/// totals and statistics.

#ifndef CUDALEAK_TOOL_TOTALS_H
#define CUDALEAK_TOOL_TOTALS_H

#include "driver/Driver.h"
#include "driver/Fix.h"
#include "tool/cudaleak/Publish.h"

namespace cudaleak::tool {

/// Rewrites one line of a terminal, and erases it when a stage ends.
void printProgress(llvm::StringRef Stage, size_t Done, size_t Total);

void printTotals(const Published &);
void printFixed(const driver::Fixed &);
void printStatistics(const driver::Outcome &);

} // namespace cudaleak::tool

#endif // CUDALEAK_TOOL_TOTALS_H
