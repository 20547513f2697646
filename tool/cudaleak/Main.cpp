// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Parses the command line of `cudaleak` and runs the chosen subcommand.

#include "support/Nearest.h"
#include "tool/cudaleak/Command.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/WithColor.h"

using namespace llvm;
using namespace cudaleak::tool;

static std::vector<Command *> &commands() {
  static std::vector<Command *> All;
  return All;
}

Command::Command(StringRef Name, StringRef Description, StringRef Examples,
                 MainFunction *Main)
    : SubCommand(Name, Description), Examples(Examples), Main(Main) {
  commands().push_back(this);
}

static bool HasSeparator = false;

bool cudaleak::tool::hasSeparator() { return HasSeparator; }

std::string cudaleak::tool::executablePath() {
  return sys::fs::getMainExecutable("cudaleak", nullptr);
}

/// libLLVM registers thousands of options, which every subcommand would accept.
static void removeLibraryOptions() {
  auto &Options = cl::getRegisteredOptions();
  for (auto It = Options.begin(); It != Options.end();) {
    auto Current = It++;
    if (!is_contained({"h", "help", "version"}, Current->second->ArgStr))
      Options.erase(Current);
  }
}

static int fail(Error Failure) {
  handleAllErrors(std::move(Failure), [](const ErrorInfoBase &Info) {
    WithColor::error(errs(), "cudaleak") << Info.message() << '\n';
  });
  return ExitIncomplete;
}

/// Output that was lost, as on a full disk, must not pass for a clean run.
static int closeOutput(int Status) {
  outs().flush();
  std::error_code Code = outs().error();
  outs().clear_error();
  return Code ? fail(createFileError("standard output", Code)) : Status;
}

int main(int Argc, const char **Argv) {
  ArrayRef<const char *> All(Argv, Argc);
  ArrayRef<const char *> Own =
      All.take_until([](StringRef Arg) { return Arg == "--"; });
  HasSeparator = Own.size() < All.size();
  ArrayRef<const char *> Trailing = All.drop_front(Own.size() + HasSeparator);

  auto Chosen = find_if(commands(), [&](const Command *Candidate) {
    return Own.size() > 1 && Candidate->getName() == Own[1];
  });
  if (Chosen == commands().end() && Own.size() > 1 && Own[1][0] != '-') {
    SmallVector<StringRef> Names(
        map_range(commands(), std::mem_fn(&Command::getName)));
    std::string Hint = cudaleak::didYouMean(Own[1], Names);
    return fail(
        createStringError(Twine("unknown subcommand '") + Own[1] + "'" +
                          (Hint.empty() ? "; see 'cudaleak --help'" : Hint)));
  }
  std::string Examples = "\nEXAMPLES:\n\n"
                         "  cudaleak init\n"
                         "  cudaleak check -p build\n"
                         "  cudaleak why src/solver.cu:41\n"
                         "  cudaleak explain leak-on-error\n"
                         "  cudaleak run -- build/tests\n";
  if (Chosen != commands().end())
    Examples = ("\nEXAMPLES:\n\n" + (*Chosen)->Examples).str();
  cl::extrahelp Help(Examples);
  cl::SetVersionPrinter(
      [](raw_ostream &OS) { OS << "cudaleak " CUDALEAK_VERSION "\n"; });
  removeLibraryOptions();
  if (!cl::ParseCommandLineOptions(
          Own.size(), Own.data(),
          "finds GPU resource leaks and broken cleanup in CUDA host code\n",
          &errs()))
    return ExitIncomplete;
  if (Chosen == commands().end())
    return fail(createStringError("no subcommand; see 'cudaleak --help'"));

  Expected<int> Status = (*Chosen)->Main(
      std::vector<std::string>(Trailing.begin(), Trailing.end()));
  return closeOutput(Status ? *Status : fail(Status.takeError()));
}
