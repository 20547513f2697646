// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Works out what a run has looked at, so that an update of a baseline drops
/// only what is really fixed.

#ifndef CUDALEAK_DRIVER_COVERAGE_H
#define CUDALEAK_DRIVER_COVERAGE_H

#include "driver/UnitSet.h"
#include "report/Baseline.h"

namespace cudaleak::driver {

/// Gathers the results of the programs of a run.
class CoverageFinder {
public:
  explicit CoverageFinder(Session &Run) : Run(Run) {}

  /// \param Checks Those that ran on each of the files that were judged in
  /// full.
  void add(const Inputs &, const UnitSet &, const LinkTable &,
           const std::map<size_t, std::set<llvm::StringRef>> &Checks);

  /// Takes out the files of which some source may show more than this run saw.
  report::Coverage finish(const Inputs &, llvm::ArrayRef<report::Skipped> Gaps);

private:
  Session &Run;
  report::Coverage Found;
  /// The commands whose findings are complete.
  std::set<size_t> Complete;
};

} // namespace cudaleak::driver

#endif // CUDALEAK_DRIVER_COVERAGE_H
