// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// `cudaleak check`: finds leaks and broken cleanup in a project's sources.

#include "driver/FixCheck.h"
#include "project/cache/Cache.h"
#include "tool/cudaleak/Totals.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Threading.h"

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

static cl::OptionCategory InputOptions("Options for what to check");
static cl::OptionCategory SpeedOptions("Options for speed and limits");
static const cl::sub InCheck(checkCommand());
static const driver::Request Defaults;

static cl::list<std::string>
    Paths(cl::Positional, cl::desc("[<file or folder>...] [-- <flags>]"),
          InCheck);

static cl::opt<std::string>
    Database("p", cl::value_desc("build"),
             cl::desc("The folder that holds compile_commands.json"), InCheck,
             cl::cat(InputOptions));

static cl::opt<std::string>
    CudaPath("cuda-path", cl::value_desc("folder"),
             cl::desc("The CUDA toolkit whose headers to use"), InCheck,
             cl::cat(InputOptions));

static cl::list<std::string> Checks(
    "checks", cl::value_desc("globs"),
    cl::desc("Checks to enable or disable, as in '-*,cudaleak-leak-on-error'"),
    InCheck, cl::cat(InputOptions));

static cl::list<std::string>
    Models("model", cl::value_desc("file"), cl::CommaSeparated,
           cl::desc("Also track the API in this YAML file, 'libc' or 'opengl'"),
           InCheck, cl::cat(InputOptions));

static cl::list<std::string> Excluded(
    "exclude", cl::value_desc("glob"),
    cl::desc("Report nothing in these files or folders, as in 'third_party'"),
    InCheck, cl::cat(InputOptions));
static cl::opt<bool> Fix("fix", cl::desc("Apply the fixes that findings have"),
                         InCheck, cl::cat(InputOptions));

static cl::opt<bool>
    Statistics("stats", cl::desc("Show what became of each acquisition"),
               InCheck, cl::cat(InputOptions));

static cl::opt<unsigned>
    Workers("j", cl::Prefix, cl::value_desc("n"),
            cl::desc("Files to work on at once (default: one for each core)"),
            InCheck, cl::cat(SpeedOptions));

static cl::opt<std::string> CacheDirectory(
    "cache-dir", cl::value_desc("folder"),
    cl::desc("Where to keep results (default: $XDG_CACHE_HOME/cudaleak)"),
    InCheck, cl::cat(SpeedOptions));

static cl::opt<unsigned>
    CacheSize("cache-size", cl::value_desc("MB"),
              cl::init(Defaults.MaxCacheBytes >> 20),
              cl::desc("The most that the cache may hold (default: 2048)"),
              InCheck, cl::cat(SpeedOptions));

static cl::opt<bool> NoCache("no-cache",
                             cl::desc("Neither read nor write the cache"),
                             InCheck, cl::cat(SpeedOptions));

static cl::opt<bool>
    NoFastPath("no-fast-path",
               cl::desc("Parse every header of every file in full"), InCheck,
               cl::cat(SpeedOptions));

static cl::opt<unsigned>
    Timeout("timeout", cl::value_desc("seconds"),
            cl::init(Defaults.Allowed.Time.count()),
            cl::desc("Give up on a file after this long (default: 300)"),
            InCheck, cl::cat(SpeedOptions));

static cl::opt<unsigned>
    MaxMemory("max-memory", cl::value_desc("MB"),
              cl::init(Defaults.Allowed.MemoryBytes >> 20),
              cl::desc("Give up on a file that needs more (default: 4096)"),
              InCheck, cl::cat(SpeedOptions));

static std::string chooseCache() {
  if (NoCache)
    return "";
  if (!CacheDirectory.empty())
    return CacheDirectory;
  // A container or a CI job may have no home folder to write to.
  std::string Default = project::Cache::defaultDirectory();
  return sys::fs::create_directories(Default) ? "" : Default;
}

static Expected<driver::Request> readOptions(ArrayRef<std::string> Flags) {
  for (const cl::opt<unsigned> *Limit : {&CacheSize, &Timeout, &MaxMemory})
    if (*Limit == 0)
      return createStringError("--" + Limit->ArgStr + " must be at least 1");

  driver::Request Asked;
  Asked.Paths = Paths;
  Asked.Database = Database;
  if (hasSeparator())
    Asked.Flags = Flags;
  Asked.CudaPath = CudaPath;
  Asked.Checks = join(Checks, ",");
  Asked.Models = Models;
  for (const std::string &Glob : Excluded)
    if (Error Failure = Asked.Excluded.add(Glob, "."))
      return Failure;
  Asked.CacheDirectory = chooseCache();
  Asked.MaxCacheBytes = uint64_t(CacheSize) << 20;
  Asked.FastPath = !NoFastPath;
  Asked.Allowed = {hardware_concurrency(Workers).compute_thread_count(),
                   std::chrono::seconds(Timeout), uint64_t(MaxMemory) << 20};
  if (errs().is_displayed() && errs().has_colors())
    Asked.Progress = printProgress;
  if (Error Failure = prepareToPublish(Asked))
    return Failure;
  return Asked;
}

static Expected<int> checkMain(ArrayRef<std::string> Flags) {
  Expected<driver::Request> Asked = readOptions(Flags);
  if (!Asked)
    return Asked.takeError();

  sys::TimePoint<> Start = std::chrono::system_clock::now();
  Expected<driver::Outcome> Found = driver::check(*Asked);
  if (!Found)
    return Found.takeError();
  Expected<Published> Run = publish(*Asked, *Found);
  if (!Run)
    return Run.takeError();

  printTotals(*Run);
  if (Statistics)
    printStatistics(Found->Fates, Found->Spent);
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
