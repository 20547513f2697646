// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Puts the results of a run into their canonical order.

#include "report/Results.h"
#include "llvm/ADT/STLExtras.h"
#include <tuple>

namespace cudaleak::report {

std::string describe(const Skipped &Gap) {
  std::string What = Gap.Function.empty() ? "file" : "'" + Gap.Function + "'";
  return What + " was not analysed: " + Gap.Reason;
}

Finding asFinding(const Skipped &Gap) {
  return {.Where = Gap.Where,
          .Check = std::string(GapCheck),
          .Message = describe(Gap),
          .Scope = Gap.Function};
}

template <typename T> static void sortUnique(std::vector<T> &Items) {
  llvm::sort(Items);
  Items.erase(llvm::unique(Items), Items.end());
}

static auto identity(const Finding &F) {
  return std::tie(F.Where, F.Check, F.Subject);
}

void sortAndDeduplicate(Results &R) {
  // Of several paths to one fault, the shortest is the easiest to follow.
  llvm::sort(R.Findings, [](const Finding &A, const Finding &B) {
    return std::forward_as_tuple(identity(A), A.Notes.size(), A) <
           std::forward_as_tuple(identity(B), B.Notes.size(), B);
  });
  for (Finding &Each : std::exchange(R.Findings, {})) {
    if (R.Findings.empty() || identity(R.Findings.back()) != identity(Each))
      R.Findings.push_back(std::move(Each));
    else
      R.Findings.back().Known.merge(Each.Known);
  }
  sortUnique(R.NotAnalysed);
  sortUnique(R.Files);
  sortUnique(R.Checks);
  sortUnique(R.NotInDatabase);
  sortUnique(R.Excluded);
}

} // namespace cudaleak::report
