// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Whether a function makes a context current before it needs one.

#ifndef CUDALEAK_CHECKS_SUPPORT_CONTEXTUSE_H
#define CUDALEAK_CHECKS_SUPPORT_CONTEXTUSE_H

#include "checks/support/Draft.h"

namespace cudaleak::checks {

struct ContextUse {
  /// The first call that needs a context which the function does not provide.
  const Trace *Lacks = nullptr;
  /// Where it makes a context current for calls of its own.
  Place Guard;
  bool Makes = false;
  /// The functions that it starts threads with. Each starts with no context.
  std::vector<const Function *> ThreadEntries;
};

ContextUse readContextUse(const Execution &);
/// What was read from that function's execution.
const ContextUse &contextUseOf(const Conduct &);

} // namespace cudaleak::checks

#endif // CUDALEAK_CHECKS_SUPPORT_CONTEXTUSE_H
