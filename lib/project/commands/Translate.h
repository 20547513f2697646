// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Turns a build's compile command into one that Clang's tools accept.

#ifndef CUDALEAK_PROJECT_COMMANDS_TRANSLATE_H
#define CUDALEAK_PROJECT_COMMANDS_TRANSLATE_H

#include "project/commands/CommandLine.h"
#include "project/commands/Toolkit.h"
#include "llvm/ADT/StringMap.h"
#include <mutex>

namespace cudaleak::project {

class Translator {
public:
  struct Options {
    /// A toolkit that overrides the command's and the environment's.
    std::string CudaPath;
  };

  Translator() = default;
  explicit Translator(Options Chosen) : Chosen(std::move(Chosen)) {}

  /// A command that parses the host side of the same file and writes nothing.
  /// A command that is already translated is returned as it is. Thread-safe.
  llvm::Expected<CompileCommand> translate(const CompileCommand &);

private:
  llvm::Expected<std::optional<Toolkit>> findToolkit(const CompileCommand &,
                                                     const HostFlags &);
  std::optional<Toolkit>
  remember(llvm::StringRef Key,
           llvm::function_ref<std::optional<Toolkit>()> Find);

  const std::string &gccHeaders(const std::string &Compiler);

  Options Chosen;
  std::mutex Lock;
  llvm::StringMap<std::optional<Toolkit>> Toolkits;
  llvm::StringMap<std::string> GccHeaders;
};

} // namespace cudaleak::project

#endif // CUDALEAK_PROJECT_COMMANDS_TRANSLATE_H
