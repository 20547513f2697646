// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Joins fates.

#include "checks/support/Results.h"
#include "llvm/ADT/STLExtras.h"

namespace cudaleak::checks {

void Fate::add(Disposal New) {
  const auto At = llvm::partition_point(
      Disposals, [&](const Disposal &Old) { return Old.key() < New.key(); });
  if (At == Disposals.end() || At->key() != New.key()) {
    Disposals.insert(At, std::move(New));
    return;
  }
  At->OnSuccess |= New.OnSuccess;
  At->OnFailure |= New.OnFailure;
}

void merge(std::vector<Fate> &All) {
  llvm::sort(All, [](const Fate &L, const Fate &R) {
    return std::tuple_cat(L.key(), std::tie(L.Subject, L.Function)) <
           std::tuple_cat(R.key(), std::tie(R.Subject, R.Function));
  });
  std::vector<Fate> Joined;
  for (Fate &Each : All) {
    if (Joined.empty() || Joined.back().key() != Each.key()) {
      Joined.push_back(std::move(Each));
      continue;
    }
    Joined.back().IsCounted |= Each.IsCounted;
    for (Disposal &O : Each.Disposals)
      Joined.back().add(std::move(O));
  }
  All = std::move(Joined);
}

} // namespace cudaleak::checks
