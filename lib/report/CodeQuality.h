// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Results as a GitLab Code Quality report, which merge requests display.

#ifndef CUDALEAK_REPORT_CODEQUALITY_H
#define CUDALEAK_REPORT_CODEQUALITY_H

#include "report/Results.h"
#include "report/Sources.h"
#include "llvm/Support/raw_ostream.h"

namespace cudaleak::report {

/// Paths are written relative to \p Root. The format has no place for what
/// was not analysed, so each gap is an issue of its own.
void writeCodeQuality(llvm::raw_ostream &, const Results &, Sources &,
                      llvm::StringRef Root);

} // namespace cudaleak::report

#endif // CUDALEAK_REPORT_CODEQUALITY_H
