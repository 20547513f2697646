// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Checks the files of a project: what `cudaleak check` does.

#ifndef CUDALEAK_DRIVER_DRIVER_H
#define CUDALEAK_DRIVER_DRIVER_H

#include "checks/support/Analyzer.h"
#include "ir/Unit.h"
#include "project/cache/Alteration.h"
#include "project/config/Exclusions.h"
#include "report/Baseline.h"
#include "support/Workers.h"
#include <functional>

namespace cudaleak::driver {

using namespace project;

/// What is known of how the build differed before a change.
struct EarlierBuild {
  /// The words that the change adds to build files. A macro of such a name was
  /// not defined.
  std::set<std::string> NewWords;
  std::vector<std::string> DeletedSources;
};

struct Outcome;

/// The units of the named files under one set of options, once they have been
/// analysed.
struct LinkedUnits {
  flow::Linker &Link;
  const model::Model &Model;
  flow::Options Options;
  /// Loads the units one by one, for as long as its argument gives true.
  llvm::function_ref<void(llvm::function_ref<bool(const ir::Unit &)>)> ForEach;
  const Outcome &SoFar;
};

struct Request {
  /// Files and folders. None means the whole project.
  std::vector<std::string> Paths;
  /// A compilation database or its folder. If empty, and there are no Flags,
  /// the nearest one is used.
  std::string Database;
  /// For nvcc or Clang. With a database, they are added to each command.
  std::optional<std::vector<std::string>> Flags;
  std::string CudaPath;

  /// clang-tidy's globs, applied after those of `.clang-tidy`.
  std::string Checks;
  std::vector<std::string> Models;
  Exclusions Excluded;

  /// If empty, nothing is read from earlier runs or left for later ones.
  std::string CacheDirectory;
  uint64_t MaxCacheBytes = uint64_t(2) << 30;
  bool FastPath = true;
  Limits Allowed;

  Alteration Altered;
  std::optional<EarlierBuild> Earlier;
  /// Whether to give all the findings of the files that depend on the named
  /// ones, and not only those that rest on them.
  bool ShowsDependents = false;
  /// Sources to be taken for such files, whether or not they seem to be.
  std::set<std::string> Dependents;
  /// Whether to look past the choice of checks, exclusions and `NOLINT`.
  bool HidesNothing = false;
  bool NeedsCoverage = false, NeedsFates = false;
  /// Called in this process.
  std::function<void(const LinkedUnits &)> Inspect;
  std::function<void(llvm::StringRef Stage, size_t Done, size_t Total)>
      Progress;
};

/// How much work a run took. None of it affects the results.
struct Effort {
  unsigned Parsed = 0, Reused = 0, Analysed = 0;
  unsigned PreamblesBuilt = 0, UsedPreamble = 0;
  /// Files that were parsed again, in full, after a fast parse failed.
  unsigned FellBack = 0;
};

struct Outcome {
  /// Sorted, and without what `NOLINT` and the choice of checks leave out.
  report::Results Results;
  /// These two are sorted, and are there only if they were asked for.
  std::vector<checks::Fate> Fates;
  std::vector<checks::BlindSpot> BlindSpots;
  Effort Spent;
  /// The real paths of the project's files that were read, and of the sources
  /// that were judged because they depend on named ones.
  std::set<std::string> Read, Dependents;
  /// The databases and model files that were used.
  std::set<std::string> Databases, Models;
  /// Only if it was asked for.
  report::Coverage Covered;
};

/// Fails only if the run as a whole cannot be done. A file that cannot be
/// analysed is listed in the results. The process must have one thread.
llvm::Expected<Outcome> check(const Request &);

} // namespace cudaleak::driver

#endif // CUDALEAK_DRIVER_DRIVER_H
