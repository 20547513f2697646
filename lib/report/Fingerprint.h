// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// What identifies a finding while the code around it changes.

#ifndef CUDALEAK_REPORT_FINGERPRINT_H
#define CUDALEAK_REPORT_FINGERPRINT_H

#include "report/Sources.h"

namespace cudaleak::report {

/// Holds no line or column, and no wording that a release might improve.
struct Fingerprint {
  /// Relative to the root that it was taken from.
  std::string File;
  std::string Check, Scope, Subject;
  /// A hash of the call or condition at the finding, without its white space
  /// and comments.
  std::string Code;

  auto operator<=>(const Fingerprint &) const = default;
};

/// One fingerprint for each finding, in the same order.
std::vector<Fingerprint> fingerprints(llvm::ArrayRef<Finding>, Sources &,
                                      llvm::StringRef Root);

/// A distinct short name for each fingerprint, for services that track
/// findings by one string.
std::vector<std::string> identifiers(llvm::ArrayRef<Fingerprint>);

struct Comparison {
  /// For each current fingerprint, whether an earlier one accounts for it.
  std::vector<bool> Known;
  /// The earlier fingerprints that account for none.
  std::vector<Fingerprint> Unused;
};

/// Each earlier fingerprint accounts for at most one current one: an equal
/// one, else one whose code was edited, else one whose file was renamed.
Comparison compare(llvm::ArrayRef<Fingerprint> Current,
                   llvm::ArrayRef<Fingerprint> Earlier, llvm::StringRef Root);

/// \p File as a fingerprint taken from \p Root spells it.
std::string relativePath(llvm::StringRef Root, llvm::StringRef File);

bool fileExists(const Fingerprint &, llvm::StringRef Root);

} // namespace cudaleak::report

#endif // CUDALEAK_REPORT_FINGERPRINT_H
