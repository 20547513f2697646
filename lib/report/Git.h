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

/// How the working tree differs from an earlier commit, submodules included.
/// Paths are real ones, but for their last parts.
struct Change {
  /// What each edited, renamed or deleted text file held, if it was asked for.
  /// A renamed file is listed under both names.
  Overlay Before;
  /// All those files, whether or not they were asked for.
  std::set<std::string> Edited;
  /// Those that are gone, and the new names of those that were renamed.
  std::set<std::string> Deleted, Renamed;
  /// The files that the commit lacks, untracked ones included. A name that ends
  /// in a slash stands for all in that folder.
  std::set<std::string> Added;
  /// Those of them that Git has been told of.
  std::set<std::string> Tracked;
  /// The links and submodules that have changed in a way that is not shown.
  std::set<std::string> Unknown;

  bool adds(llvm::StringRef File) const;
};

/// Compares with the commit where HEAD left \p Revision, so that later work
/// on that branch is not taken for part of the change.
///
/// \param Matters Whether the earlier contents of a file are needed. A partial
/// clone may not have them.
llvm::Expected<Change>
changeSince(llvm::StringRef Revision, llvm::StringRef Root,
            llvm::function_ref<bool(llvm::StringRef File)> Matters);

/// The files in Git's index, and in those of the submodules.
llvm::Expected<std::set<std::string>> trackedFiles(llvm::StringRef Root);

} // namespace cudaleak::report

#endif // CUDALEAK_REPORT_GIT_H
