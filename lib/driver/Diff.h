// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Finds what the code had before a change. Changed lines would not tell:
/// deleting a release causes a finding on an untouched one.

#ifndef CUDALEAK_DRIVER_DIFF_H
#define CUDALEAK_DRIVER_DIFF_H

#include "driver/Driver.h"

namespace cudaleak::driver {

struct EarlierFindings {
  report::Baseline Known;
  /// The changed files whose part in the present findings cannot be told.
  std::vector<std::string> Doubts;
};

/// Analyses the project again, as it was at \p Revision.
///
/// \param Now What \p Asked gave.
/// \param Root The real path of the repository.
llvm::Expected<EarlierFindings> findingsAt(llvm::StringRef Revision,
                                           const Request &Asked,
                                           const Outcome &Now,
                                           llvm::StringRef Root);

} // namespace cudaleak::driver

#endif // CUDALEAK_DRIVER_DIFF_H
