// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Findings as a compiler prints them.

#ifndef CUDALEAK_REPORT_TEXT_H
#define CUDALEAK_REPORT_TEXT_H

#include "report/Sources.h"
#include "llvm/Support/raw_ostream.h"

namespace cudaleak::report {

/// Writes each finding and its notes in Clang's form, with the source line and
/// a caret. Uses colour if it is enabled on the stream.
void writeText(llvm::raw_ostream &, llvm::ArrayRef<Finding>, Sources &);

} // namespace cudaleak::report

#endif // CUDALEAK_REPORT_TEXT_H
