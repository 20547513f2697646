// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// The baseline file: findings that a project knows of and does not want shown.

#ifndef CUDALEAK_REPORT_BASELINE_H
#define CUDALEAK_REPORT_BASELINE_H

#include "report/Fingerprint.h"
#include "report/Results.h"
#include "llvm/Support/Error.h"
#include <set>

namespace cudaleak::report {

/// Its paths are relative to the folder that holds the file.
using Baseline = std::vector<Fingerprint>;

/// One sorted line for each entry, so that Git can merge the file.
std::string baselineText(Baseline);

/// An error gives \p Name and the line.
llvm::Expected<Baseline> parseBaseline(llvm::StringRef Text,
                                       llvm::StringRef Name);

/// What a run has looked for.
struct Coverage {
  struct File {
    std::set<std::string> Checks;
    /// The lines that hold code which the build compiles.
    std::set<unsigned> Lines;
  };
  /// By real path, those of which the run knows every finding.
  std::map<std::string, File> Files;
  /// The file names of the models that were added to the built-in ones. Sorted.
  std::vector<std::string> Models;
};

struct Update {
  Baseline Entries;
  /// How many of them are old ones that the run could not have found.
  size_t Kept = 0;
};

/// The findings and gaps of \p Run, and the entries of \p Old that it has not
/// looked for.
Update updatedBaseline(const Baseline &Old, const Results &Run,
                       const Coverage &, Sources &, llvm::StringRef Root);

/// What \p Known makes of each finding.
std::vector<Comparison::Verdict> lookUp(llvm::ArrayRef<Finding>,
                                        const Baseline &Known, Sources &,
                                        llvm::StringRef Root);

} // namespace cudaleak::report

#endif // CUDALEAK_REPORT_BASELINE_H
