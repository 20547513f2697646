// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Applies the fixes of findings to their files.

#ifndef CUDALEAK_DRIVER_FIX_H
#define CUDALEAK_DRIVER_FIX_H

#include "report/Sources.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Chrono.h"
#include "llvm/Support/Error.h"

namespace cudaleak::driver {

struct Fixed {
  unsigned Applied = 0;
  /// Left out because they overlap another fix. A second run applies them.
  unsigned Deferred = 0;
  unsigned Files = 0;
  /// The findings whose fixes did not pass, and why.
  std::vector<std::pair<Location, std::string>> Refused;
};

/// Says what is wrong with the files as some findings' fixes would leave them.
/// Empty if nothing is.
using FixCheck = llvm::function_ref<llvm::Expected<std::string>(
    llvm::ArrayRef<const Finding *>, const report::Overlay &)>;

/// Applies each fix whole or not at all, and an edit that several fixes share
/// once. Each file is replaced in one step, and inserted lines end as the line
/// of the edit does. Nothing is written if a file is not as the analysis saw
/// it. The fixes that are written have passed \p Check together.
///
/// \param Analysed When the analysis began.
llvm::Expected<Fixed> applyFixes(llvm::ArrayRef<Finding>,
                                 llvm::sys::TimePoint<> Analysed,
                                 FixCheck Check);

} // namespace cudaleak::driver

#endif // CUDALEAK_DRIVER_FIX_H
