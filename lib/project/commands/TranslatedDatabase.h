// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Presents a build's compilation database to a Clang tool in Clang's terms.

#ifndef CUDALEAK_PROJECT_COMMANDS_TRANSLATEDDATABASE_H
#define CUDALEAK_PROJECT_COMMANDS_TRANSLATEDDATABASE_H

#include "project/commands/Translate.h"
#include <functional>

namespace cudaleak::project {

/// Translates \p Command in place if it is for C, C++ or CUDA. If that fails
/// it is left as it is, and the error names its file.
llvm::Error translateInPlace(Translator &, CompileCommand &Command);

/// Translates each command when it is asked for. Inference for files that have
/// no command must be layered on top: it would mangle nvcc's options.
class TranslatedDatabase : public clang::tooling::CompilationDatabase {
public:
  /// Takes the error for a command that is passed on untranslated.
  using ErrorHandler = std::function<void(llvm::Error)>;

  TranslatedDatabase(std::unique_ptr<CompilationDatabase> Base,
                     ErrorHandler OnError)
      : Base(std::move(Base)), OnError(std::move(OnError)) {}

  std::vector<CompileCommand>
  getCompileCommands(llvm::StringRef File) const override;
  std::vector<std::string> getAllFiles() const override {
    return Base->getAllFiles();
  }

private:
  std::unique_ptr<CompilationDatabase> Base;
  ErrorHandler OnError;
  mutable Translator Commands;
};

} // namespace cudaleak::project

#endif // CUDALEAK_PROJECT_COMMANDS_TRANSLATEDDATABASE_H
