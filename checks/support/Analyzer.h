// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// The entry point of the analysis: from a unit to its findings.

#ifndef CUDALEAK_CHECKS_SUPPORT_ANALYZER_H
#define CUDALEAK_CHECKS_SUPPORT_ANALYZER_H

#include "checks/support/Results.h"
#include "flow/exec/Options.h"
#include "flow/program/Linker.h"

namespace cudaleak::checks {

class Check;

/// Summarises each function once. The results of a unit do not depend on what
/// was analysed before it, so dropping an analyzer to free its summaries costs
/// only time.
class Analyzer {
public:
  /// Whether results are to hold fates and blind spots.
  enum class Explains : bool { No, Yes };

  /// Without a linker, each unit stands alone.
  Analyzer(llvm::ArrayRef<const Check *>, flow::Options, flow::Linker *,
           Explains);
  ~Analyzer();

  /// Thread-safe. The unit must outlive the analyzer.
  UnitResults analyze(const ir::Unit &);

private:
  class Impl;
  std::unique_ptr<Impl> Self;
};

} // namespace cudaleak::checks

#endif // CUDALEAK_CHECKS_SUPPORT_ANALYZER_H
