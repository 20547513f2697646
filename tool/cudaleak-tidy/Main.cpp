// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// `cudaleak-tidy`: clang-tidy with the checks built in and nvcc's commands
/// understood.

#include "clang-tidy/ClangTidy.h"
#include "clang-tidy/tool/ClangTidyMain.h"
#include "project/cache/Respelling.h"
#include "project/commands/TranslatedDatabase.h"
#include "support/Paths.h"
#include "tool/Wrap.h"
#include "clang/Tooling/CommonOptionsParser.h"

using namespace llvm;
using namespace clang::tidy;
using namespace clang::tooling;
using namespace cudaleak;

static const cl::extrahelp Examples(R"(
CUDALEAK:

  This clang-tidy has the cudaleak-* checks built in, and accepts nvcc's commands.

  cudaleak-tidy -checks='cudaleak-*' -p build src/solver.cu
  run-clang-tidy-22 -clang-tidy-binary cudaleak-tidy -checks='cudaleak-*' -p build
)");

/// The values of one of clang-tidy's own list options.
static std::vector<std::string> listOption(StringRef Name) {
  auto &List =
      *static_cast<cl::list<std::string> *>(cl::getRegisteredOptions()[Name]);
  return {List.begin(), List.end()};
}

namespace {
/// clang-tidy's database as the build wrote it. Inferred commands and extra
/// arguments are in Clang's terms, so they belong after the translation.
class BuildsOwnCommands : public CompilationDatabase {
public:
  explicit BuildsOwnCommands(const CompilationDatabase &Adjusted)
      : Adjusted(Adjusted) {}

  std::vector<CompileCommand>
  getCompileCommands(StringRef File) const override {
    std::vector<CompileCommand> Commands = Adjusted.getCompileCommands(File);
    erase_if(Commands,
             [](const CompileCommand &C) { return !C.Heuristic.empty(); });
    for (CompileCommand &Command : Commands) {
      CommandLineArguments &Line = Command.CommandLine;
      auto End = find(Line, "--");
      Line.erase(End - After.size(), End);
      Line.erase(Line.begin() + 1, Line.begin() + 1 + Before.size());
    }
    return Commands;
  }

  std::vector<std::string> getAllFiles() const override {
    return Adjusted.getAllFiles();
  }

  const CommandLineArguments Before = listOption("extra-arg-before");
  const CommandLineArguments After = listOption("extra-arg");

private:
  const CompilationDatabase &Adjusted;
};
} // namespace

decltype(runClangTidy) runOriginal CUDALEAK_ORIGINAL(RUN_CLANG_TIDY);
decltype(runClangTidy) runTranslated CUDALEAK_WRAPPER(RUN_CLANG_TIDY);

std::vector<ClangTidyError>
runTranslated(ClangTidyContext &Context, const CompilationDatabase &Adjusted,
              ArrayRef<std::string> Inputs,
              IntrusiveRefCntPtr<vfs::OverlayFileSystem> FS, bool ApplyAnyFix,
              bool Profile, StringRef ProfilePrefix, bool Quiet) {
  std::vector<ClangTidyError> Errors;
  auto Record = [&](Error Failure) {
    Errors.emplace_back("clang-diagnostic-error", ClangTidyError::Error, "",
                        /*IsWarningAsError=*/false);
    Errors.back().Message = DiagnosticMessage(toString(std::move(Failure)));
  };
  auto Own = std::make_unique<BuildsOwnCommands>(Adjusted);
  ArgumentsAdjuster AddExtras = combineAdjusters(
      getInsertArgumentAdjuster(Own->Before, ArgumentInsertPosition::BEGIN),
      getInsertArgumentAdjuster(Own->After, ArgumentInsertPosition::END));
  ArgumentsAdjustingCompilations Database(inferMissingCompileCommands(
      std::make_unique<project::TranslatedDatabase>(std::move(Own), Record)));
  Database.appendArgumentsAdjuster(AddExtras);

  // Clang would bury a failed translation under complaints of nvcc's options.
  std::vector<std::string> Translatable;
  for (const std::string &File : Inputs) {
    size_t ErrorsBefore = Errors.size();
    Database.getCompileCommands(absolutePath(File));
    if (Errors.size() == ErrorsBefore)
      Translatable.push_back(File);
  }
  std::vector<ClangTidyError> Diagnostics =
      runOriginal(Context, Database, Translatable,
                  makeIntrusiveRefCnt<vfs::OverlayFileSystem>(
                      project::respelling(std::move(FS))),
                  ApplyAnyFix, Profile, ProfilePrefix, Quiet);
  append_range(Errors, Diagnostics);
  return Errors;
}

int main(int Argc, const char **Argv) { return clangTidyMain(Argc, Argv); }
