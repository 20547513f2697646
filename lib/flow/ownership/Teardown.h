// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Finds the function that ought to release a field.

#ifndef CUDALEAK_FLOW_OWNERSHIP_TEARDOWN_H
#define CUDALEAK_FLOW_OWNERSHIP_TEARDOWN_H

#include "flow/ownership/Accesses.h"

namespace cudaleak::flow {

struct Teardown {
  /// The destructor or free function. With no doubt, null stands for an
  /// implicit destructor. With one, it is the function that the doubt is about,
  /// if any.
  const Function *By = nullptr;
  /// Why the field may be released where it cannot be seen, or need not be.
  std::optional<Reason> Doubt;
};

/// Looks at the field's own struct, then at the one that \p Acquirer found it
/// in.
Teardown teardownOf(const Accesses &, const Field &, const Holding &,
                    const Function &Acquirer);

} // namespace cudaleak::flow

#endif // CUDALEAK_FLOW_OWNERSHIP_TEARDOWN_H
