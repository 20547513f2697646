// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Results as SARIF 2.1.0, within the limits of GitHub code scanning.

#ifndef CUDALEAK_REPORT_SARIF_H
#define CUDALEAK_REPORT_SARIF_H

#include "report/Results.h"
#include "report/Sources.h"
#include "llvm/Support/Error.h"

namespace cudaleak::report {

/// Paths below \p Root are written relative to it. Fails, before it writes
/// anything, if there are more findings than GitHub accepts.
llvm::Error writeSARIF(llvm::raw_ostream &, const Results &, Sources &,
                       llvm::StringRef Root);

} // namespace cudaleak::report

#endif // CUDALEAK_REPORT_SARIF_H
