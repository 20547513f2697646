// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Presents a build's compilation database to a Clang tool in Clang's terms.

#include "project/TranslatedDatabase.h"
#include "project/Database.h"

using namespace llvm;

namespace cudaleak::project {

Error translateInPlace(Translator &Commands, CompileCommand &Command) {
  if (!isSource(Command.Filename) && !isHeader(Command.Filename))
    return Error::success();
  if (Error Failure = Commands.translate(Command).moveInto(Command))
    return createFileError(Command.Filename, std::move(Failure));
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
