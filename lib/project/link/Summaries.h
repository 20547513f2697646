// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// What a run leaves in the cache for clang-tidy and the editor: an index of
/// the project's units, which is found from any of its source folders.

#ifndef CUDALEAK_PROJECT_LINK_SUMMARIES_H
#define CUDALEAK_PROJECT_LINK_SUMMARIES_H

#include "checks/Checks.h"
#include "model/Model.h"
#include "project/cache/Cache.h"
#include "project/link/Linking.h"

namespace cudaleak::project {

struct FileVersion {
  std::string Path;
  Hash Contents = 0;
};

struct Exported {
  Member Linked;
  /// The project's files that its unit was made from.
  std::vector<FileVersion> Read;
};

/// Adds to what earlier runs left. A member without a unit keeps its last
/// one.
///
/// \param Model The fingerprint of the model that the units were made with.
void exportSummaries(const Cache &, llvm::StringRef Database, Hash Model,
                     llvm::ArrayRef<Exported>);

/// Null if the blob is missing or damaged.
std::shared_ptr<const ir::Unit> loadUnit(const Cache &, Hash Blob);

struct LinkedFacts {
  checks::UnitResults Found;
  /// The files that bear on the unit, and that the summaries do not show as
  /// they are. Sorted.
  std::vector<std::string> Outdated;
};

/// Analyses a unit together with the exported ones. A function in one that is
/// outdated counts as having no body.
LinkedFacts analyzeWithSummaries(std::shared_ptr<const ir::Unit>,
                                 llvm::StringRef File, const model::Model &,
                                 flow::Options, const Cache &);

} // namespace cudaleak::project

#endif // CUDALEAK_PROJECT_LINK_SUMMARIES_H
