// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Says what to analyse, with which models, and within which limits.

#include "tool/cudaleak/RequestOptions.h"
#include "project/cache/Cache.h"
#include "tool/cudaleak/Totals.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Threading.h"

using namespace llvm;

namespace cudaleak::tool {

cl::OptionCategory &inputOptions() {
  static cl::OptionCategory Category("Options for what to check");
  return Category;
}

static cl::OptionCategory SpeedOptions("Options for speed and limits");
static const cl::sub InCheck(checkCommand()), InWhy(whyCommand());
static const driver::Request Defaults;

static cl::opt<std::string>
    Database("p", cl::value_desc("build"),
             cl::desc("The folder that holds compile_commands.json"), InCheck,
             InWhy, cl::cat(inputOptions()));

static cl::opt<std::string>
    CudaPath("cuda-path", cl::value_desc("folder"),
             cl::desc("The CUDA toolkit whose headers to use"), InCheck, InWhy,
             cl::cat(inputOptions()));

static cl::list<std::string> Checks(
    "checks", cl::value_desc("globs"),
    cl::desc("Checks to enable or disable, as in '-*,cudaleak-leak-on-error'"),
    InCheck, InWhy, cl::cat(inputOptions()));

static cl::list<std::string>
    Models("model", cl::value_desc("file"), cl::CommaSeparated,
           cl::desc("Also track the API in this YAML file, 'libc' or 'opengl'"),
           InCheck, InWhy, cl::cat(inputOptions()));

static cl::list<std::string> Excluded(
    "exclude", cl::value_desc("glob"),
    cl::desc("Report nothing in these files or folders, as in 'third_party'"),
    InCheck, InWhy, cl::cat(inputOptions()));
static cl::opt<unsigned>
    Workers("j", cl::Prefix, cl::value_desc("n"),
            cl::desc("Files to work on at once (default: one for each core)"),
            InCheck, InWhy, cl::cat(SpeedOptions));

static cl::opt<std::string> CacheDirectory(
    "cache-dir", cl::value_desc("folder"),
    cl::desc("Where to keep results (default: $XDG_CACHE_HOME/cudaleak)"),
    InCheck, InWhy, cl::cat(SpeedOptions));

static cl::opt<unsigned>
    CacheSize("cache-size", cl::value_desc("MB"),
              cl::init(Defaults.MaxCacheBytes >> 20),
              cl::desc("The most that the cache may hold (default: 2048)"),
              InCheck, InWhy, cl::cat(SpeedOptions));

static cl::opt<bool> NoCache("no-cache",
                             cl::desc("Neither read nor write the cache"),
                             InCheck, InWhy, cl::cat(SpeedOptions));

static cl::opt<bool>
    NoFastPath("no-fast-path",
               cl::desc("Parse every header of every file in full"), InCheck,
               InWhy, cl::cat(SpeedOptions));

static cl::opt<unsigned>
    Timeout("timeout", cl::value_desc("seconds"),
            cl::init(Defaults.Allowed.Time.count()),
            cl::desc("Give up on a file after this long (default: 300)"),
            InCheck, InWhy, cl::cat(SpeedOptions));

static cl::opt<unsigned>
    MaxMemory("max-memory", cl::value_desc("MB"),
              cl::init(Defaults.Allowed.MemoryBytes >> 20),
              cl::desc("Give up on a file that needs more (default: 4096)"),
              InCheck, InWhy, cl::cat(SpeedOptions));

static std::string chooseCache() {
  if (NoCache)
    return "";
  if (!CacheDirectory.empty())
    return CacheDirectory;
  // A container or a CI job may have no home folder to write to.
  std::string Default = project::Cache::defaultDirectory();
  return sys::fs::create_directories(Default) ? "" : Default;
}

Expected<driver::Request> readRequest(ArrayRef<std::string> Flags) {
  for (const cl::opt<unsigned> *Limit : {&CacheSize, &Timeout, &MaxMemory})
    if (*Limit == 0)
      return createStringError("--" + Limit->ArgStr + " must be at least 1");

  driver::Request Asked;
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
  return Asked;
}

} // namespace cudaleak::tool
