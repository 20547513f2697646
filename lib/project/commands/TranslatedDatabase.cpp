// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Presents a build's compilation database to a Clang tool in Clang's terms.

#include "project/commands/TranslatedDatabase.h"
#include "project/commands/Languages.h"

using namespace llvm;

namespace cudaleak::project {

Error translateInPlace(Translator &Commands, CompileCommand &Command) {
  Error Failure = Commands.translate(Command).moveInto(Command);
  if (Failure && (isSource(Command.Filename) || isHeader(Command.Filename)))
    return createFileError(Command.Filename, std::move(Failure));
  consumeError(std::move(Failure));
  return Error::success();
}

std::vector<CompileCommand>
TranslatedDatabase::getCompileCommands(StringRef File) const {
  std::vector<CompileCommand> Found = Base->getCompileCommands(File);
  for (CompileCommand &Command : Found)
    if (Error Failure = translateInPlace(Commands, Command))
      OnError(std::move(Failure));
  return Found;
}

} // namespace cudaleak::project
