// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// The options of the analysis, which all checks share, as `.clang-tidy` sets
/// them.

#ifndef CUDALEAK_PROJECT_CONFIG_SETTINGS_H
#define CUDALEAK_PROJECT_CONFIG_SETTINGS_H

#include "project/config/Exclusions.h"
#include "llvm/Support/Error.h"
#include <string>
#include <vector>

namespace cudaleak::project {

struct Settings {
  /// Absolute paths, and names of built-in models.
  std::vector<std::string> Models;
  bool AssumeCallsThrow = false;
  /// A cache folder, `auto` for the default one, or empty for no summaries.
  std::string Summaries;
  Exclusions Excluded;

  /// Takes a check option such as `cudaleak-*.Model`, and ignores those of
  /// other checks. Which of our checks the key names makes no difference.
  ///
  /// \param Source The file being checked. A relative path is looked for beside
  /// each `.clang-tidy` above it, and then in \p Fallback.
  llvm::Error set(llvm::StringRef Key, llvm::StringRef Value,
                  llvm::StringRef Source, llvm::StringRef Fallback);

  /// Adds a file, resolved against \p Directory, or a built-in model.
  void addModel(llvm::StringRef Name, llvm::StringRef Directory);

  /// What units and their analysis depend on.
  auto key() const { return std::tuple(Models, AssumeCallsThrow); }
};

/// The entries of `.clang-tidy` files that are aimed at our checks.
struct Config {
  /// Globs, each after a comma.
  std::string Checks;
  Settings Analysis;
};

/// Those of a list of globs that are aimed at our checks, each after a comma.
/// `*` and `-*` are not.
std::string ourGlobs(llvm::StringRef Globs);

/// Reads the files itself, as clang-tidy rejects one with an outdated key.
llvm::Expected<Config> readConfig(llvm::StringRef Source);

} // namespace cudaleak::project

#endif // CUDALEAK_PROJECT_CONFIG_SETTINGS_H
