// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// `cudaleak explain`: prints a check's page, or lists the checks.

#include "report/Pages.h"
#include "support/Nearest.h"
#include "tool/cudaleak/Command.h"

using namespace llvm;
using namespace cudaleak::report;
using namespace cudaleak::tool;

static Command::MainFunction explain;

static Command Explain("explain", "Print a check's page, or list the checks",
                       R"(  cudaleak explain
  cudaleak explain leak-on-error
  cudaleak explain cudaleak-copyable-owner | less
)",
                       explain);

static cl::opt<std::string> CheckName(cl::Positional, cl::desc("[CHECK]"),
                                      cl::sub(Explain));

static Expected<int> explain(ArrayRef<std::string>) {
  if (CheckName.empty()) {
    for (const Page &P : pages())
      outs() << P.Check << "\n    " << P.headline() << '\n';
    return ExitClean;
  }
  for (const char *Prefix : {"", "cudaleak-"}) {
    if (const Page *Found = findPage(Prefix + CheckName)) {
      outs() << Found->Markdown;
      return ExitClean;
    }
  }
  SmallVector<StringRef> Names(
      map_range(pages(), [](const Page &P) { return P.Check; }));
  std::string Hint = cudaleak::didYouMean(CheckName, Names);
  return createStringError(
      "unknown check '" + CheckName + "'" +
      (Hint.empty() ? "; 'cudaleak explain' lists them" : Hint));
}
