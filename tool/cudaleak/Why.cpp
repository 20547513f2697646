// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// `cudaleak why`: says what became of the handles that one line acquires.

#include "driver/Why.h"
#include "report/Sources.h"
#include "support/Paths.h"
#include "tool/cudaleak/RequestOptions.h"
#include "llvm/Support/WithColor.h"

using namespace llvm;

namespace cudaleak::tool {

static Expected<int> whyMain(ArrayRef<std::string> Flags);

Command &whyCommand() {
  static Command Why("why",
                     "Say what became of the handle that a line acquires",
                     "  cudaleak why src/solver.cu:41 -p build\n"
                     "  cudaleak why solver.cu:41 -- -Iinc -DFP16\n\n"
                     "The exit status is 0 if there is an answer, and 2 if the "
                     "line could not\n"
                     "be analysed.\n",
                     whyMain);
  return Why;
}

static cl::opt<std::string> Line(cl::Positional,
                                 cl::desc("<file>:<line> [-- <flags>]"),
                                 cl::sub(whyCommand()));

/// A column may follow, as in a finding, and is ignored.
static Expected<driver::SourceLine> parseLine(StringRef Text) {
  if (Text.empty())
    return createStringError("no line to ask about; give FILE:LINE");
  auto [File, Last] = Text.rtrim(':').rsplit(':');
  unsigned Number = 0;
  if (!Last.getAsInteger(10, Number))
    if (auto [Shorter, Before] = File.rsplit(':');
        !Before.getAsInteger(10, Number))
      File = Shorter;
  if (File.empty() || Number == 0)
    return createStringError(
        "'" + Text + "' is not of the form FILE:LINE, with a line from 1 on");
  return driver::SourceLine{realPath(File), Number};
}

static void print(const Note &Said, bool IsNote) {
  const auto &[File, Number, Column] = Said.Where;
  WithColor(outs(), raw_ostream::SAVEDCOLOR, /*Bold=*/true)
      << report::displayPath(File) << ':' << Number << ':' << Column << ": ";
  (IsNote ? WithColor::note(outs()) : outs()) << Said.Message << '\n';
}

static Expected<int> whyMain(ArrayRef<std::string> Flags) {
  Expected<driver::SourceLine> Where = parseLine(Line);
  if (!Where)
    return Where.takeError();
  Expected<driver::Request> Asked = readRequest(Flags);
  if (!Asked)
    return Asked.takeError();
  Expected<driver::Answer> Told = driver::why(std::move(*Asked), *Where);
  if (!Told)
    return Told.takeError();
  for (const auto &[Head, Notes] : Told->Paragraphs) {
    print(Head, /*IsNote=*/false);
    for (const Note &Each : Notes)
      print(Each, /*IsNote=*/true);
  }
  return Told->IsComplete ? ExitClean : ExitIncomplete;
}

} // namespace cudaleak::tool
