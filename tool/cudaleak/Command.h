// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// A subcommand of `cudaleak`. Each is a static object in its own file, and
/// its options name it with `llvm::cl::sub`.

#ifndef CUDALEAK_TOOL_COMMAND_H
#define CUDALEAK_TOOL_COMMAND_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Error.h"
#include <string>

namespace cudaleak::tool {

enum ExitStatus { ExitClean = 0, ExitFindings = 1, ExitIncomplete = 2 };

class Command : public llvm::cl::SubCommand {
public:
  /// Takes the arguments after `--` and gives the exit status. An error is
  /// printed, and the status is then ExitIncomplete.
  using MainFunction = llvm::Expected<int>(llvm::ArrayRef<std::string>);

  /// \param Examples Lines that close the command's `--help`.
  Command(llvm::StringRef Name, llvm::StringRef Description,
          llvm::StringRef Examples, MainFunction *Main);

  const llvm::StringRef Examples;
  MainFunction *const Main;
};

/// Whether the command line has a `--`, even with nothing after it.
bool hasSeparator();

/// The real path of the running `cudaleak`.
std::string executablePath();

} // namespace cudaleak::tool

#endif // CUDALEAK_TOOL_COMMAND_H
