// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Puts the fate of a handle into words.

#ifndef CUDALEAK_DRIVER_FATETEXT_H
#define CUDALEAK_DRIVER_FATETEXT_H

#include "driver/Why.h"

namespace cudaleak::driver {

/// \p Results holds the findings, whose messages are quoted.
Paragraph tell(const checks::Fate &, const report::Results &Results);

} // namespace cudaleak::driver

#endif // CUDALEAK_DRIVER_FATETEXT_H
