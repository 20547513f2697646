// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Tries to make the faults that the static checks found happen.

#ifndef CUDALEAK_RUNTIME_LAUNCHER_CONFIRM_H
#define CUDALEAK_RUNTIME_LAUNCHER_CONFIRM_H

#include "runtime/launcher/Findings.h"
#include "runtime/launcher/Runner.h"

namespace cudaleak::launcher {

enum class Verdict {
  Confirmed,
  NotReproduced,
  NotReached,
  Ambiguous,
  Unsupported
};

llvm::StringRef nameOf(Verdict V);

struct Judgement {
  Verdict Is = Verdict::Unsupported;
  /// Why, in a sentence.
  std::string Reason;
  /// What the run showed, if it is confirmed.
  std::optional<RuntimeFinding> Evidence;
};

struct Confirmation {
  /// One for each finding, in order.
  std::vector<Judgement> Judgements;
  /// Why some run was not observed in full.
  std::vector<std::string> Problems;
};

/// \p Normal has to have recorded its calls.
llvm::Expected<Confirmation> confirm(llvm::ArrayRef<Finding> Findings,
                                     Runner &P, const Run &Normal,
                                     Symbolizer &Symbols);

} // namespace cudaleak::launcher

#endif // CUDALEAK_RUNTIME_LAUNCHER_CONFIRM_H
