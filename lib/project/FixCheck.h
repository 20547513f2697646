// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Tries fixes out before they are written.

#ifndef CUDALEAK_PROJECT_FIXCHECK_H
#define CUDALEAK_PROJECT_FIXCHECK_H

#include "project/Fix.h"
#include "project/Project.h"

namespace cudaleak::project {

/// Applies the fixes of \p Findings that leave every configuration and
/// instantiation compiling, remove their findings and add none.
///
/// \param Asked, Found The run that the findings come from.
llvm::Expected<Fixed>
applyCheckedFixes(llvm::ArrayRef<report::Finding> Findings,
                  const Request &Asked, const Outcome &Found,
                  llvm::sys::TimePoint<> Analysed);

} // namespace cudaleak::project

#endif // CUDALEAK_PROJECT_FIXCHECK_H
