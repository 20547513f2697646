// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Lists the checks, and turns a check's defects into findings.

#include "checks/Phrases.h"
#include "llvm/ADT/STLExtras.h"

namespace cudaleak::checks {

#define CUDALEAK_CHECK(Name) const Check &Name();
#include "checks/Checks.def"
#undef CUDALEAK_CHECK

llvm::ArrayRef<const Check *> allChecks() {
  static const Check *const All[] = {
#define CUDALEAK_CHECK(Name) &Name(),
#include "checks/Checks.def"
#undef CUDALEAK_CHECK
  };
  return All;
}

std::vector<Finding> Check::run(const flow::Facts &Facts) const {
  std::vector<Finding> Findings;
  for (const Defect &D : Facts.Defects) {
    const std::optional<Wording> Words = word(D);
    if (!Words)
      continue;
    Finding &F = Findings.emplace_back(Finding{D.Where,
                                               name().str(),
                                               Words->Message,
                                               D.Scope,
                                               D.Subject,
                                               {},
                                               D.Fix,
                                               D.Acquisition,
                                               D.Failure,
                                               D.Known});
    for (const flow::Step &S : D.Steps)
      if (Note N{S.Where, describe(S, D)}; !llvm::is_contained(F.Notes, N))
        F.Notes.push_back(std::move(N));
    if (D.Fix.empty())
      F.Notes.push_back({D.Where, Words->Advice});
  }
  return Findings;
}

} // namespace cudaleak::checks
