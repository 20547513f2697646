// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// How a function is to be executed.

#ifndef CUDALEAK_FLOW_EXEC_OPTIONS_H
#define CUDALEAK_FLOW_EXEC_OPTIONS_H

#include <cstdint>

namespace cudaleak::flow {

/// What a user can change about the analysis.
struct Options {
  /// Whether a C++ function without a visible body may throw.
  bool AssumeCallsThrow = false;
};

/// How closely a function is followed. Each level gives up more than the last.
enum class Detail : uint8_t {
  Full,
  /// Loops run once, and a variable that holds no handle, status or flag is
  /// widened where paths disagree on it.
  Coarse,
  /// A callee whose summary makes many tests counts as having no body.
  SmallCallees,
  /// So does one that makes a few, unless it acquires or releases.
  TinyCallees,
  /// Paths are dropped when there are too many to tell apart.
  SomePaths,
};

} // namespace cudaleak::flow

#endif // CUDALEAK_FLOW_EXEC_OPTIONS_H
