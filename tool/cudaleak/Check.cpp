// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// `cudaleak check`: finds leaks and broken cleanup in a project's sources.

#include "driver/Dumps.h"
#include "driver/FixCheck.h"
#include "support/TimeTrace.h"
#include "tool/cudaleak/RequestOptions.h"
#include "tool/cudaleak/Totals.h"

using namespace llvm;

namespace cudaleak::tool {

static Expected<int> checkMain(ArrayRef<std::string> Flags);

Command &checkCommand() {
  static Command Check(
      "check", "Find leaks and broken cleanup in source files",
      "  cudaleak check -p build              a project, with its own flags\n"
      "  cudaleak check -p build src/io.cu    some of its files or folders\n"
      "  cudaleak check src/                  a folder with no build\n"
      "  cudaleak check a.cu -- -Iinc -DFP16  with flags for nvcc or Clang\n"
      "  cudaleak check -p build --fix        and apply the fixes\n\n"
      "The exit status is 0 if the code is clean, 1 if there are findings,\n"
      "and 2 if something could not be analysed.\n",
      checkMain);
  return Check;
}

static const cl::sub InCheck(checkCommand());

static cl::list<std::string>
    Paths(cl::Positional, cl::desc("[<file or folder>...] [-- <flags>]"),
          InCheck);

static cl::opt<bool> Fix("fix", cl::desc("Apply the fixes that findings have"),
                         InCheck, cl::cat(inputOptions()));

static cl::opt<bool>
    Statistics("stats", cl::desc("Show what became of each acquisition"),
               InCheck, cl::cat(inputOptions()));

// For those who work on cudaleak. See docs/development.md.
static cl::opt<std::string>
    DumpIR("dump-ir", cl::Hidden, cl::value_desc("glob"),
           cl::desc("Print the instructions of the functions with such a name"),
           InCheck);

static cl::opt<std::string> DumpSummary(
    "dump-summary", cl::Hidden, cl::value_desc("glob"),
    cl::desc("Print the summaries of the functions with such a name"), InCheck);

static cl::opt<std::string> DumpSlots(
    "dump-slots", cl::Hidden, cl::value_desc("glob"),
    cl::desc(
        "Print what the functions with such a name do with fields and globals"),
    InCheck);

static cl::opt<std::string>
    TraceFolder("time-trace", cl::Hidden, cl::value_desc("folder"),
                cl::desc("Write a Chrome trace of each process and task there"),
                InCheck);

static Expected<driver::Request> readOptions(ArrayRef<std::string> Flags) {
  Expected<driver::Request> Asked = readRequest(Flags);
  if (!Asked)
    return Asked;
  Asked->Paths = Paths;
  Asked->NeedsFates = Statistics;
  if (!DumpIR.empty() || !DumpSummary.empty() || !DumpSlots.empty())
    if (Error Failure =
            driver::addDumps(*Asked, {DumpIR, DumpSummary, DumpSlots}, outs()))
      return Failure;
  if (!TraceFolder.empty())
    if (Error Failure = TimeTrace::enable(TraceFolder))
      return Failure;
  if (Error Failure = prepareToPublish(*Asked))
    return Failure;
  return Asked;
}

static Expected<int> checkMain(ArrayRef<std::string> Flags) {
  Expected<driver::Request> Asked = readOptions(Flags);
  if (!Asked)
    return Asked.takeError();

  const TimeTrace Traced("main");
  sys::TimePoint<> Start = std::chrono::system_clock::now();
  Expected<driver::Outcome> Found = driver::check(*Asked);
  if (!Found)
    return Found.takeError();
  timeTraceProfilerBegin("Publish", "");
  Expected<Published> Run = publish(*Asked, *Found);
  timeTraceProfilerEnd();
  if (!Run)
    return Run.takeError();

  printTotals(*Run);
  if (Statistics)
    printStatistics(*Found);
  if (Fix) {
    Expected<driver::Fixed> Done =
        driver::applyCheckedFixes(Run->Shown.Findings, *Asked, *Found, Start);
    if (!Done)
      return Done.takeError();
    printFixed(*Done);
  }
  if (!Run->Shown.NotAnalysed.empty())
    return ExitIncomplete;
  return Run->Shown.Findings.empty() ? ExitClean : ExitFindings;
}

} // namespace cudaleak::tool
