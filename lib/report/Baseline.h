// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// The baseline file: findings that a project knows of and does not want shown.

#ifndef CUDALEAK_REPORT_BASELINE_H
#define CUDALEAK_REPORT_BASELINE_H

#include "report/Fingerprint.h"
#include "report/Results.h"
#include "llvm/Support/Error.h"

namespace cudaleak::report {

/// Its paths are relative to the folder that holds the file.
using Baseline = std::vector<Fingerprint>;

/// One sorted line for each entry, so that Git can merge the file.
std::string baselineText(Baseline);

/// An error gives \p Name and the line.
llvm::Expected<Baseline> parseBaseline(llvm::StringRef Text,
                                       llvm::StringRef Name);

/// The findings of \p Run, and the entries of \p Old that it could not have
/// found because their file or check was left out.
Baseline updatedBaseline(const Baseline &Old, const Results &Run, Sources &,
                         llvm::StringRef Root);

/// Removes the findings that \p Known accounts for, and counts them.
unsigned removeKnown(std::vector<Finding> &, const Baseline &Known, Sources &,
                     llvm::StringRef Root);

} // namespace cudaleak::report

#endif // CUDALEAK_REPORT_BASELINE_H
