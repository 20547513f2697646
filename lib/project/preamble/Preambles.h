// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Builds, keeps and hands out precompiled headers.

#ifndef CUDALEAK_PROJECT_PREAMBLE_PREAMBLES_H
#define CUDALEAK_PROJECT_PREAMBLE_PREAMBLES_H

#include "project/cache/Cache.h"
#include "project/preamble/PreamblePlan.h"

namespace cudaleak::project {

class Preambles {
public:
  Preambles(const Cache &Store, bool WillBeKept)
      : Store(Store), WillBeKept(WillBeKept) {}

  void addFile(size_t File, const Includes &Scan, unsigned Parses) {
    Planners[Scan.Dialect].addFile(File, Scan, Parses);
  }

  /// Called once, after every file is added.
  const PreamblePlan &plan();

  /// Builds a planned preamble, once its base has been tried, from the scan and
  /// the invocation of its builder. Failure only makes some parses slower.
  void build(size_t Index, const Includes &, const clang::CompilerInvocation &,
             RecordingFileSystem &);

  /// A file's preamble, or else the nearest base that was built and suits it.
  Preamble chainFor(size_t File, const Includes &) const;

private:
  struct Record;
  std::optional<Record> nearestUsable(std::optional<size_t> Index,
                                      const Includes &) const;

  std::vector<PreambleLink> chainOf(const Record &) const;

  const Cache &Store;
  bool WillBeKept;
  std::map<Hash, PreamblePlanner> Planners;
  PreamblePlan Plan;
};

} // namespace cudaleak::project

#endif // CUDALEAK_PROJECT_PREAMBLE_PREAMBLES_H
