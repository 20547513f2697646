// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// The two ways to get an Execution: from a body, and from a row of summaries.

#ifndef CUDALEAK_FLOW_EXEC_EXECUTE_H
#define CUDALEAK_FLOW_EXEC_EXECUTE_H

#include "flow/exec/Options.h"
#include "flow/exec/Summary.h"

namespace cudaleak::flow {

class Interpreter;

/// Runs \p F on unknown arguments, and classifies its exits. Null if that takes
/// more work than \p Budget times what its size allows.
std::unique_ptr<Execution> execute(const Function &F, Callees &, Options,
                                   Detail, size_t Budget);

/// Calls functions one after another, as a client of a class would.
class Replay {
public:
  /// \p Subject names the parameters.
  Replay(const Function &Subject, Callees &, Options);
  ~Replay();

  /// An unknown argument for each of the subject's parameters.
  llvm::SmallVector<Value> parameters() const;
  /// A path that throws is dropped, unless catchAll() follows.
  /// \param Flags CallFlags.
  Value call(const Function &, const Summary &, llvm::ArrayRef<Value> Args,
             uint8_t Flags = 0);
  /// Lets the paths on which the last call threw go on.
  void catchAll();
  /// Zeroes a scalar or an object.
  void clear(const Term *Address);
  /// Drops all other paths.
  void assume(Cond);
  const Execution &soFar() const { return *Run; }
  /// In the result, the paths that came through every call return. It has no
  /// exits() and no losses. Null if it was too much work.
  std::unique_ptr<const Execution> finish();

private:
  std::unique_ptr<Execution> Run;
  std::unique_ptr<Interpreter> Machine;
  Cond Throws;
};

} // namespace cudaleak::flow

#endif // CUDALEAK_FLOW_EXEC_EXECUTE_H
