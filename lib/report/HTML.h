// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Results as one web page that needs no other file and runs no script.

#ifndef CUDALEAK_REPORT_HTML_H
#define CUDALEAK_REPORT_HTML_H

#include "report/Results.h"
#include "report/Sources.h"
#include "llvm/Support/raw_ostream.h"

namespace cudaleak::report {

/// Paths below \p Root are shown relative to it.
void writeHTML(llvm::raw_ostream &, const Results &, Sources &,
               llvm::StringRef Root);

} // namespace cudaleak::report

#endif // CUDALEAK_REPORT_HTML_H
