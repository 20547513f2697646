// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// What a user can change about the analysis.

#ifndef CUDALEAK_FLOW_EXEC_OPTIONS_H
#define CUDALEAK_FLOW_EXEC_OPTIONS_H

namespace cudaleak::flow {

struct Options {
  /// Whether a C++ function without a visible body may throw.
  bool AssumeCallsThrow = false;
};

} // namespace cudaleak::flow

#endif // CUDALEAK_FLOW_EXEC_OPTIONS_H
