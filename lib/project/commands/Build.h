// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Undoes what a build system adds to the list of a project's files, so that
/// each way to build them gives the same commands.

#ifndef CUDALEAK_PROJECT_COMMANDS_BUILD_H
#define CUDALEAK_PROJECT_COMMANDS_BUILD_H

#include "project/commands/CommandLine.h"
#include <map>

namespace cudaleak::project {

struct Build {
  /// Untranslated. A file's name is real, but for a link to the file itself:
  /// its includes are looked for beside the link.
  std::vector<CompileCommand> Commands;
  /// The command of the unity file that each of some commands was taken from.
  std::map<size_t, CompileCommand> Unities;

  /// Adds a database's command, or one for each source of a unity file. Passes
  /// over assembly and the making of a precompiled header.
  void add(CompileCommand);

  /// A command for a file that has none. It borrows the search paths, macros
  /// and standard of the nearest of the first \p Count.
  CompileCommand borrow(const std::string &File, size_t Count) const;
};

/// \p File with a real path for its folder.
std::string canonical(llvm::StringRef File);

/// The CMake or Meson target that a command builds for, or else nothing.
std::string targetOf(const CompileCommand &);

/// For each command, the number of its configuration. See Member.
std::vector<unsigned> configurationsOf(llvm::ArrayRef<CompileCommand>);

} // namespace cudaleak::project

#endif // CUDALEAK_PROJECT_COMMANDS_BUILD_H
