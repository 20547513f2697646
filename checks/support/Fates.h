// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Works out what becomes of each acquisition, for `why` and `--stats`.

#ifndef CUDALEAK_CHECKS_SUPPORT_FATES_H
#define CUDALEAK_CHECKS_SUPPORT_FATES_H

#include "checks/support/Leaks.h"
#include "checks/support/Results.h"
#include "flow/ownership/Custody.h"

namespace cudaleak::checks {

class Sifter;

/// A fate as far as the function's own paths tell it.
struct OpenFate {
  Fate Known;
  /// The kinds of path on which the checks are to decide, if any. Why applies
  /// if none of them has anything to say.
  std::optional<Disposal> Faulty;
  /// The kinds of path on which it is left in a field, and the index of that
  /// holding.
  std::optional<std::pair<Disposal, size_t>> Held;
};

/// \param Summarised Null if the function has no summary.
std::vector<OpenFate> openFates(const Execution &, const Summary *Summarised,
                                const Leaks &, llvm::ArrayRef<Holding>);

/// \param Custodies One for each holding of the function.
Fate closeFate(const OpenFate &, llvm::ArrayRef<Custody> Custodies,
               const Sifter &);

} // namespace cudaleak::checks

#endif // CUDALEAK_CHECKS_SUPPORT_FATES_H
