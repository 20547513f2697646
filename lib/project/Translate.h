// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Turns a build's compile command into one that Clang's tools accept.

#ifndef CUDALEAK_PROJECT_TRANSLATE_H
#define CUDALEAK_PROJECT_TRANSLATE_H

#include "project/HostFlags.h"
#include "project/Toolkit.h"
#include "clang/Tooling/CompilationDatabase.h"
#include "llvm/ADT/StringMap.h"
#include <mutex>

namespace cudaleak::project {

using clang::tooling::CompileCommand;

/// Reads a command for nvcc, GCC or Clang, with or without a launcher.
llvm::Expected<HostFlags> readCommand(const CompileCommand &);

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

  Options Chosen;
  std::mutex Lock;
  llvm::StringMap<std::optional<Toolkit>> Toolkits;
};

} // namespace cudaleak::project

#endif // CUDALEAK_PROJECT_TRANSLATE_H
