// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Analyses each function of a program once, callees first.

#ifndef CUDALEAK_FLOW_PROGRAM_PROGRAM_H
#define CUDALEAK_FLOW_PROGRAM_PROGRAM_H

#include "flow/exec/Options.h"
#include "flow/exec/Summary.h"
#include "flow/program/CallGraph.h"
#include "llvm/ADT/DenseSet.h"
#include <condition_variable>

namespace cudaleak::flow {

/// What the analysis of one function leaves behind.
struct FunctionResult {
  FunctionResult() = default;
  FunctionResult &operator=(FunctionResult &&) = default;
  virtual ~FunctionResult() = default;

  const Function *Of = nullptr;
  /// Null if the function is too complex to summarise.
  std::unique_ptr<Summary> Summarised;
  /// Some or all of its paths were not followed.
  bool GaveUp = false;
  /// For a callee's Loss::Id, whether the process goes on here after it. One
  /// that is left to the callers is not listed.
  llvm::DenseMap<const Trace *, bool> CalleesLosses;
  std::vector<std::shared_ptr<const Traces>> AllTraces;
};

/// Reads each execution before it is thrown away. It has no way to change one,
/// or a summary. Called from several threads.
class Observer {
public:
  virtual ~Observer() = default;
  /// Gives an object with all that it wants to keep. The program fills in the
  /// base. Either argument is null if the function is too complex.
  virtual std::unique_ptr<FunctionResult> observe(const Execution *,
                                                  const Summary *) = 0;
};

/// Thread-safe. No result depends on the order in which they are asked for.
class Program : public Callees {
public:
  Program(CallGraph &Calls, Options Opts, Observer &Watcher)
      : Calls(Calls), Opts(Opts), Watcher(Watcher) {}

  CallGraph &calls() { return Calls; }
  Options options() const { return Opts; }

  const FunctionResult &result(const Function &Definition);
  /// That of the function with this index in \p U, wherever its body is. Null
  /// if it has none.
  const FunctionResult *result(const Unit &U, uint32_t Index);
  /// Those of the unit's functions that have to do with the toolkit.
  llvm::ArrayRef<const FunctionResult *> results(const Unit &);

  const Function *definition(const Function &F) override {
    return Calls.definition(F);
  }
  std::vector<Implementation>
  implementations(const Unit &From, const Interface &Called) override {
    return Calls.gpuImplementations(From, Called);
  }
  /// Null, too, until the result has been asked for.
  const Summary *summary(const Function &Definition) override;

private:
  using Component = CallGraph::Component;

  bool claim(Component);
  void analyze(Component);
  std::unique_ptr<FunctionResult> analyze(const Function &, Callees &);
  const FunctionResult *finished(const Function &);

  CallGraph &Calls;
  const Options Opts;
  Observer &Watcher;
  std::mutex Lock;
  std::condition_variable Finishes;
  llvm::DenseSet<const Function *> Claimed;
  llvm::DenseMap<const Function *, const FunctionResult *> Results;
  llvm::DenseMap<const Unit *, std::vector<const FunctionResult *>> UnitResults;
  /// Also those of earlier rounds of a recursion, whose traces others use.
  std::vector<std::unique_ptr<FunctionResult>> Owned;
};

} // namespace cudaleak::flow

#endif // CUDALEAK_FLOW_PROGRAM_PROGRAM_H
