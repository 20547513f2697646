// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Reads a compile command, whichever compiler it is for.

#ifndef CUDALEAK_PROJECT_COMMANDS_COMMANDLINE_H
#define CUDALEAK_PROJECT_COMMANDS_COMMANDLINE_H

#include "project/commands/HostFlags.h"
#include "clang/Tooling/CompilationDatabase.h"

namespace cudaleak::project {

using clang::tooling::CompileCommand;

/// Reads a command for nvcc, nvc++, GCC or Clang, with or without a launcher.
/// Fails if the command says something that cannot be followed, such as another
/// language.
llvm::Expected<HostFlags> readCommand(const CompileCommand &);

/// The target in a name such as `aarch64-linux-gnu-g++`, unless it is this
/// machine's.
std::optional<std::string> crossTarget(llvm::StringRef Program);

/// The nvcc that a command runs, as it spells it. Empty if it runs none.
llvm::StringRef nvccOf(const CompileCommand &);

} // namespace cudaleak::project

#endif // CUDALEAK_PROJECT_COMMANDS_COMMANDLINE_H
