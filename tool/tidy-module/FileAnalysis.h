// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// The one analysis of a file that all our clang-tidy checks share.

#ifndef CUDALEAK_TOOL_TIDY_MODULE_FILEANALYSIS_H
#define CUDALEAK_TOOL_TIDY_MODULE_FILEANALYSIS_H

#include "checks/support/Results.h"
#include "project/config/Settings.h"
#include <memory>

namespace clang {
class ASTContext;
class Preprocessor;
} // namespace clang

namespace cudaleak::tidy {

class FileAnalysis {
public:
  /// The same object for all who ask about one preprocessor. Must first be
  /// called before parsing, to see the compile errors.
  static std::shared_ptr<FileAnalysis> of(clang::Preprocessor &);

  /// Whether run() has been called.
  bool hasRun() const { return HasRun; }
  llvm::Error run(clang::ASTContext &, llvm::StringRef File,
                  const project::Settings &);

  /// Empty until run() has been called.
  const checks::UnitResults &results() const { return Results; }

  /// See project::LinkedFacts.
  llvm::ArrayRef<std::string> outdated() const { return Outdated; }
  bool excludes(llvm::StringRef File) const { return Excluded.contains(File); }

private:
  const clang::Preprocessor *Owner = nullptr;
  /// Raw encodings of locations.
  std::shared_ptr<std::vector<uint64_t>> Errors =
      std::make_shared<std::vector<uint64_t>>();
  bool HasRun = false;
  checks::UnitResults Results;
  std::vector<std::string> Outdated;
  project::Exclusions Excluded;
};

} // namespace cudaleak::tidy

#endif // CUDALEAK_TOOL_TIDY_MODULE_FILEANALYSIS_H
