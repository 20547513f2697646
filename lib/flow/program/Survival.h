// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Says whether the process outlives a loss on an error path.
///
/// Ex) Nothing is lost for long if `setUp` leaks when it fails, and its only
/// caller is `int main() { if (!setUp()) return 1; ... }`.

#ifndef CUDALEAK_FLOW_PROGRAM_SURVIVAL_H
#define CUDALEAK_FLOW_PROGRAM_SURVIVAL_H

#include "flow/program/Program.h"

namespace cudaleak::flow {

/// See FunctionResult::CalleesLosses.
llvm::DenseMap<const Trace *, bool> fateOfCalleesLosses(const Execution &);

/// Answers for the functions of one unit. A loss is given by its Loss::Id.
class Survival {
public:
  Survival(Program &Whole, const Unit &U) : Whole(Whole), U(U) {}

  /// False only if every caller of \p F is visible, and each ends the process.
  /// \param Others The function's other losses on error paths. One of which no
  /// caller has heard goes their way.
  bool processGoesOn(const Trace *Loss, const Function &F,
                     llvm::ArrayRef<const Trace *> Others);

private:
  enum class Callers { NeverGetThere, EndProcess, GoOn };

  Callers callersAfter(const Trace *Loss);
  bool isJudgedElsewhere(const Function &);

  Program &Whole;
  const Unit &U;
  llvm::DenseMap<const Trace *, Callers> Known;
};

} // namespace cudaleak::flow

#endif // CUDALEAK_FLOW_PROGRAM_SURVIVAL_H
