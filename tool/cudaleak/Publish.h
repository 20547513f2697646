// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// The last stage of `cudaleak check`: which findings to show, and how.

#ifndef CUDALEAK_TOOL_PUBLISH_H
#define CUDALEAK_TOOL_PUBLISH_H

#include "driver/Driver.h"
#include "tool/cudaleak/Command.h"

namespace cudaleak::tool {

struct Published {
  report::Results Shown;
  /// How many findings the baseline or `--diff` accounted for.
  size_t Hidden = 0;
  /// The gaps that the baseline accepts.
  std::vector<report::Skipped> Accepted;
  /// The changed files that `--diff` cannot answer for, if it hid anything.
  std::vector<std::string> Doubts;
};

/// Refuses options that do not go together, and asks for what the others need.
llvm::Error prepareToPublish(driver::Request &);

/// Hides the known findings of what \p Asked gave, and writes the rest.
llvm::Expected<Published> publish(const driver::Request &Asked,
                                  const driver::Outcome &);

/// Defined with `check`, and a function so that options in any file can name
/// it while they are being constructed.
Command &checkCommand();

} // namespace cudaleak::tool

#endif // CUDALEAK_TOOL_PUBLISH_H
