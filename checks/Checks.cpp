// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "checks/Checks.h"

namespace cudaleak::checks {

std::vector<report::Finding> Check::run(const flow::Facts &) const {
  return {};
}
llvm::ArrayRef<const Check *> allChecks() { return {}; }

} // namespace cudaleak::checks
