// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Tries fixes out before they are written.

#ifndef CUDALEAK_DRIVER_FIXCHECK_H
#define CUDALEAK_DRIVER_FIXCHECK_H

#include "driver/Driver.h"
#include "driver/Fix.h"

namespace cudaleak::driver {

/// Applies the fixes of \p Findings that leave every configuration and
/// instantiation compiling, remove their findings and add none.
///
/// \param Asked, Found The run that the findings come from.
llvm::Expected<Fixed> applyCheckedFixes(llvm::ArrayRef<Finding> Findings,
                                        const Request &Asked,
                                        const Outcome &Found,
                                        llvm::sys::TimePoint<> Analysed);

} // namespace cudaleak::driver

#endif // CUDALEAK_DRIVER_FIXCHECK_H
