// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// What a run leaves in the cache for clang-tidy and the editor: an index of
/// the project's units, which is found from any of its source folders.

#ifndef CUDALEAK_PROJECT_SUMMARIES_H
#define CUDALEAK_PROJECT_SUMMARIES_H

#include "project/Cache.h"
#include "project/Linking.h"

namespace cudaleak::project {

/// Adds to what earlier runs left. A member without a unit keeps its last one.
///
/// \param Project Names the project: its database, or else its first file.
/// \param Model The fingerprint of the model that the units were made with.
void exportSummaries(const Cache &, llvm::StringRef Project, Hash Model,
                     llvm::ArrayRef<Member>);

/// Null if the blob is missing or damaged.
std::shared_ptr<const flow::Unit> loadUnit(const Cache &, Hash Blob);

/// Analyses a unit together with the exported ones. Those whose source file has
/// changed since are left out.
flow::Facts analyzeWithSummaries(std::shared_ptr<const flow::Unit>,
                                 llvm::StringRef File, const model::Model &,
                                 flow::Options, const Cache &);

} // namespace cudaleak::project

#endif // CUDALEAK_PROJECT_SUMMARIES_H
