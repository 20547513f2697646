// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// `cudaleak compile-db`: rewrites a build's commands for stock Clang tools.

#include "project/commands/Database.h"
#include "project/commands/Languages.h"
#include "project/commands/Translate.h"
#include "report/Sources.h"
#include "support/Files.h"
#include "tool/cudaleak/Command.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"

using namespace llvm;
using namespace cudaleak;
using namespace cudaleak::tool;
using project::CompileCommand;

static Command::MainFunction compileDb;

static Command
    CompileDb("compile-db",
              "Write a compilation database that stock Clang tools accept",
              R"(  cudaleak compile-db -p build -o build/clang
  clang-tidy-22 -p build/clang src/solver.cu
)",
              compileDb);

static cl::opt<std::string>
    BuildFolder("p", cl::Required, cl::value_desc("build"),
                cl::desc("The folder that holds compile_commands.json"),
                cl::sub(CompileDb));

static cl::opt<std::string>
    OutputFolder("o", cl::Required, cl::value_desc("folder"),
                 cl::desc("Where to write the new compile_commands.json"),
                 cl::sub(CompileDb));

static cl::opt<std::string>
    CudaPath("cuda-path", cl::value_desc("folder"),
             cl::desc("The CUDA toolkit, in place of the build's own"),
             cl::sub(CompileDb));

static json::Value entry(const CompileCommand &Command) {
  using report::validUTF8;
  return json::Object{
      {"directory", validUTF8(Command.Directory)},
      {"file", validUTF8(Command.Filename)},
      {"arguments", json::Array(map_range(Command.CommandLine, validUTF8))}};
}

static Expected<int> compileDb(ArrayRef<std::string>) {
  std::string Output = OutputFolder + "/compile_commands.json";
  if (sys::fs::equivalent(Output, BuildFolder) ||
      sys::fs::equivalent(Output, BuildFolder + "/compile_commands.json"))
    return createStringError("'" + Output +
                             "' would replace the build's own database; "
                             "give -o another folder");
  Expected<std::vector<CompileCommand>> Commands =
      project::loadDatabase(BuildFolder);
  if (!Commands)
    return Commands.takeError();

  erase_if(*Commands, [](const CompileCommand &Command) {
    return project::isInert(Command.Filename);
  });
  project::Translator Translator({CudaPath});
  json::Array Entries;
  Error Failures = Error::success();
  for (const CompileCommand &Command : *Commands) {
    if (Expected<CompileCommand> Translated = Translator.translate(Command))
      Entries.push_back(entry(*Translated));
    else
      Failures =
          joinErrors(std::move(Failures),
                     createFileError(report::displayPath(Command.Filename),
                                     Translated.takeError()));
  }
  if (Entries.empty() && Failures)
    return Failures;
  if (std::error_code Code = sys::fs::create_directories(OutputFolder))
    return joinErrors(std::move(Failures), createFileError(OutputFolder, Code));
  size_t Count = Entries.size();
  if (Error Failure = replaceFile(
          Output, formatv("{0:2}\n", json::Value(std::move(Entries))).str()))
    return joinErrors(std::move(Failures), std::move(Failure));
  errs() << formatv("cudaleak: wrote {0} of {1} commands to {2}\n", Count,
                    Commands->size(), Output);
  if (Failures)
    return Failures;
  return ExitClean;
}
