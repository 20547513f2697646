// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// From what the user named to the compile commands of a run.

#ifndef CUDALEAK_DRIVER_INPUTS_H
#define CUDALEAK_DRIVER_INPUTS_H

#include "driver/Session.h"
#include "project/commands/Build.h"

namespace cudaleak::driver {

/// The commands are all that the project has, since any may define a callee.
struct Inputs : Build {
  /// Indices of those whose findings are asked for. Sorted.
  std::vector<size_t> Wanted;
  /// The others that include a header in a named folder.
  std::vector<size_t> Includers;
  /// Commands for headers. Each is used only if no wanted file includes it.
  std::vector<CompileCommand> Headers;
  /// The real paths of the files that were named, or lie in a named folder.
  std::set<std::string> Named;
  /// Sources that the database lacks, and that are not checked. Some may be
  /// included by others.
  std::set<std::string> Unlisted;
  /// What cannot even be given a command.
  std::vector<report::Skipped> Gaps;
  /// Empty if there is none.
  std::string Database;
  /// How many of the commands are the database's.
  size_t Listed = 0;
};

/// The named paths, by the database that is to be used for them.
llvm::Expected<std::map<std::string, std::vector<std::string>>>
pathsByDatabase(const Request &);

/// Also adds the project to the session's territory.
///
/// \param Paths None means the whole project.
llvm::Expected<Inputs> findInputs(Session &, const std::string &Database,
                                  llvm::ArrayRef<std::string> Paths);

} // namespace cudaleak::driver

#endif // CUDALEAK_DRIVER_INPUTS_H
