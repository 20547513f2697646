// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// The entry point of the lifetime analysis.

#ifndef CUDALEAK_FLOW_OWNERSHIP_ANALYZER_H
#define CUDALEAK_FLOW_OWNERSHIP_ANALYZER_H

#include "flow/exec/Facts.h"
#include "flow/exec/Options.h"
#include "flow/program/Linker.h"
#include "ir/Unit.h"

namespace cudaleak::flow {

/// Analyses units, summarising each function once. The facts of a unit do not
/// depend on what was analysed before it, so dropping an analyzer to free its
/// summaries costs only time.
class Analyzer {
public:
  /// Without a linker, each unit stands alone.
  explicit Analyzer(Options, Linker * = nullptr);
  ~Analyzer();

  /// Thread-safe. The unit must outlive the analyzer.
  Facts analyze(const ir::Unit &);

private:
  class Impl;
  std::unique_ptr<Impl> Self;
};

} // namespace cudaleak::flow

#endif // CUDALEAK_FLOW_OWNERSHIP_ANALYZER_H
