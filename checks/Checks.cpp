// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Lists the checks. The build writes Checks.inc from the names of their files.

#include "checks/Checks.h"
#include "checks/support/Check.h"
#include "llvm/ADT/SmallVectorExtras.h"

namespace cudaleak::checks {

#define CUDALEAK_CHECK(Class) const Check &instanceOf##Class();
#include "Checks.inc"
#undef CUDALEAK_CHECK

llvm::ArrayRef<const Check *> allChecks() {
  static const Check *const All[] = {
#define CUDALEAK_CHECK(Class) &instanceOf##Class(),
#include "Checks.inc"
#undef CUDALEAK_CHECK
  };
  return All;
}

llvm::ArrayRef<llvm::StringRef> checkNames() {
  static const auto Names =
      llvm::map_to_vector(allChecks(), std::mem_fn(&Check::name));
  return Names;
}

} // namespace cudaleak::checks
