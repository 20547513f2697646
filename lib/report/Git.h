// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// The repository that holds the checked files, and what changed in it.

#ifndef CUDALEAK_REPORT_GIT_H
#define CUDALEAK_REPORT_GIT_H

#include "report/Sources.h"
#include "llvm/Support/Error.h"
#include <set>

namespace cudaleak::report {

/// The nearest folder at or above the absolute \p Path that holds `.git`.
std::optional<std::string> enclosingRepository(llvm::StringRef Path);

/// The folder that reports name \p Files from: the working directory's
/// repository if it holds any of them, else the first file's repository, else
/// the working directory.
std::string projectRoot(llvm::ArrayRef<std::string> Files);

/// How the working tree differs from an earlier commit. Paths are absolute.
struct Change {
  /// What each edited, renamed or deleted text file held. A renamed file is
  /// listed under both names.
  Overlay Before;
  /// Files that the commit lacks, untracked ones included.
  std::set<std::string> Added;
};

/// Compares with the commit where HEAD left \p Revision, so that later work
/// on that branch is not taken for part of the change.
llvm::Expected<Change> changeSince(llvm::StringRef Revision,
                                   llvm::StringRef Root);

} // namespace cudaleak::report

#endif // CUDALEAK_REPORT_GIT_H
