// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Names a site for a report that is made inside the process.

#ifndef CUDALEAK_RUNTIME_PRELOAD_LOCATOR_H
#define CUDALEAK_RUNTIME_PRELOAD_LOCATOR_H

#include "runtime/preload/Books.h"

namespace cudaleak::runtime {

/// `file:line`, where the launcher can be asked and finds one; else a module
/// and an offset.
std::string locate(const SiteRecord &S);

} // namespace cudaleak::runtime

#endif // CUDALEAK_RUNTIME_PRELOAD_LOCATOR_H
