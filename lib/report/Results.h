// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// The outcome of one run: what it found, and what it could not look at.

#ifndef CUDALEAK_REPORT_RESULTS_H
#define CUDALEAK_REPORT_RESULTS_H

#include "support/Finding.h"

namespace cudaleak::report {

/// A file or function that was not analysed.
struct Skipped {
  /// The line is 0 for a whole file.
  Location Where;
  /// Empty for a whole file.
  std::string Function;
  std::string Reason;

  auto operator<=>(const Skipped &) const = default;
};

/// A sentence that says what was left out and why, without the location.
std::string describe(const Skipped &);

/// The name under which a baseline or a service lists a gap.
inline constexpr std::string_view GapCheck = "cudaleak-not-analysed";
Finding asFinding(const Skipped &);

struct Results {
  std::vector<Finding> Findings;
  std::vector<Skipped> NotAnalysed;
  /// The source files that were analysed, without the headers they include.
  std::vector<std::string> Files;
  /// The names of the checks that ran.
  std::vector<std::string> Checks;
  /// Whether every file of the project was asked for.
  bool WholeProject = false;
  /// The project's sources that the database lacks, and that were not checked.
  std::vector<std::string> NotInDatabase;
  /// The files that would have been checked, had the user not left them out.
  std::vector<std::string> Excluded;

  bool operator==(const Results &) const = default;
};

/// Sorts every list and keeps one finding for each location, check and
/// subject. Which one is kept does not depend on the order of the input.
void sortAndDeduplicate(Results &);

} // namespace cudaleak::report

#endif // CUDALEAK_REPORT_RESULTS_H
