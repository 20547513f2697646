// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// The last stage of `cudaleak check`: which findings to show, and how.

#ifndef CUDALEAK_TOOL_PUBLISH_H
#define CUDALEAK_TOOL_PUBLISH_H

#include "report/Results.h"
#include "report/Sources.h"
#include "tool/cudaleak/Command.h"

namespace cudaleak::tool {

/// Analyses the project as it would be with some files' contents replaced.
using Analysis = llvm::function_ref<llvm::Expected<report::Results>(
    const report::Overlay &)>;

struct Published {
  report::Results Shown;
  /// How many findings the baseline or `--diff` accounted for.
  unsigned Hidden = 0;
};

/// Runs the analysis, hides the known findings and writes the rest. The first
/// call of \p Analyse is the real run. `--diff` makes a second, on the earlier
/// contents of the changed files.
llvm::Expected<Published> publish(Analysis Analyse);

/// Defined with `check`, and a function so that options in any file can name
/// it while they are being constructed.
Command &checkCommand();

} // namespace cudaleak::tool

#endif // CUDALEAK_TOOL_PUBLISH_H
