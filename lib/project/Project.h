// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Checks the files of a project: what `cudaleak check` does.

#ifndef CUDALEAK_PROJECT_PROJECT_H
#define CUDALEAK_PROJECT_PROJECT_H

#include "flow/Facts.h"
#include "project/Workers.h"
#include "report/Results.h"
#include "report/Sources.h"
#include <functional>

namespace cudaleak::project {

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

  /// If empty, nothing is read from earlier runs or left for later ones.
  std::string CacheDirectory;
  uint64_t MaxCacheBytes = uint64_t(2) << 30;
  bool FastPath = true;
  Limits Allowed;

  report::Overlay Overlay;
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
  /// One for each acquiring call.
  std::vector<flow::Fate> Fates;
  Effort Spent;
};

/// Fails only if the run as a whole cannot be done. A file that cannot be
/// analysed is listed in the results. The process must have one thread.
llvm::Expected<Outcome> check(const Request &);

} // namespace cudaleak::project

#endif // CUDALEAK_PROJECT_PROJECT_H
