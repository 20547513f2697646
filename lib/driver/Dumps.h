// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Prints the IR and the summaries of a run, for those who work on the
/// analysis.

#ifndef CUDALEAK_DRIVER_DUMPS_H
#define CUDALEAK_DRIVER_DUMPS_H

#include "driver/Driver.h"

namespace cudaleak::driver {

/// Makes a run print them for the functions of the named files whose qualified
/// names match a glob. An empty glob matches none.
llvm::Error addDumps(Request &, llvm::StringRef IRGlob,
                     llvm::StringRef SummaryGlob, llvm::raw_ostream &);

} // namespace cudaleak::driver

#endif // CUDALEAK_DRIVER_DUMPS_H
