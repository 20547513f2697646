// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Lists the source files below a folder.

#ifndef CUDALEAK_PROJECT_COMMANDS_FOLDERS_H
#define CUDALEAK_PROJECT_COMMANDS_FOLDERS_H

#include "report/Results.h"
#include <set>

namespace cudaleak::project {

struct Listing {
  /// Sources in any language, and the headers that can stand alone.
  std::set<std::string> Files;
  /// The folders that could not be read.
  std::vector<report::Skipped> Gaps;
};

/// Passes over hidden folders, build folders and installed packages.
///
/// \param Folder A real path. Those of the files' folders are real too.
/// \param FollowsLinks Whether to enter the folders that links lead to.
Listing listFolder(const std::string &Folder, bool FollowsLinks);

} // namespace cudaleak::project

#endif // CUDALEAK_PROJECT_COMMANDS_FOLDERS_H
