// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Prints the IR, the summaries and the slots of a run, for those who work on
/// the analysis.

#ifndef CUDALEAK_DRIVER_DUMPS_H
#define CUDALEAK_DRIVER_DUMPS_H

#include "driver/Driver.h"

namespace cudaleak::driver {

/// Each chooses functions by their qualified names. An empty one chooses none.
struct DumpGlobs {
  llvm::StringRef IR, Summaries, Slots;
};

/// Makes a run print them for the functions of the named files.
llvm::Error addDumps(Request &, const DumpGlobs &, llvm::raw_ostream &);

} // namespace cudaleak::driver

#endif // CUDALEAK_DRIVER_DUMPS_H
