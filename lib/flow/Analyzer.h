// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// The entry point of the lifetime analysis.

#ifndef CUDALEAK_FLOW_ANALYZER_H
#define CUDALEAK_FLOW_ANALYZER_H

#include "flow/Facts.h"
#include "flow/Unit.h"

namespace cudaleak::flow {

/// Finds the other units of a program. Called from several threads. The units
/// that it returns must outlive the analyzer.
class Linker {
public:
  virtual ~Linker() = default;

  /// The unit whose definition a call in \p From reaches. Null if there is
  /// none, or if it cannot be told which.
  virtual const Unit *definer(const Unit &From, llvm::StringRef Symbol) = 0;

  /// The units that list \p Symbol as shared and may be in one program with
  /// \p From, in an order that does not depend on scheduling.
  virtual std::vector<const Unit *> sharers(const Unit &From,
                                            llvm::StringRef Symbol) = 0;

  /// All the units of the program that \p From is in. Empty if they are not
  /// known, or if it is in a library, whose callers may be anywhere.
  virtual std::vector<const Unit *> program(const Unit &From) = 0;
};

struct Options {
  /// Whether a C++ function without a visible body may throw.
  bool AssumeCallsThrow = false;
};

/// Analyses units, summarising each function once. The facts of a unit do not
/// depend on what was analysed before it, so dropping an analyzer to free its
/// summaries costs only time.
class Analyzer {
public:
  /// Without a linker, each unit stands alone.
  explicit Analyzer(Options, Linker * = nullptr);
  ~Analyzer();

  /// Thread-safe. The unit must outlive the analyzer.
  Facts analyze(const Unit &);

private:
  class Impl;
  std::unique_ptr<Impl> Self;
};

} // namespace cudaleak::flow

#endif // CUDALEAK_FLOW_ANALYZER_H
