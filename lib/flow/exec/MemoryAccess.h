// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Reads and writes memory on the running paths, and follows the handles that
/// move through it.

#ifndef CUDALEAK_FLOW_EXEC_MEMORYACCESS_H
#define CUDALEAK_FLOW_EXEC_MEMORYACCESS_H

#include "flow/exec/ControlFlow.h"
#include "flow/exec/Options.h"
#include "llvm/ADT/SetVector.h"

namespace cudaleak::flow {

/// Each `When` is relative to the running paths.
class MemoryAccess {
public:
  /// What the loops that are being run have written.
  struct LoopLog {
    /// The stores to counters, with what they replaced.
    std::vector<std::pair<Memory::Cell *, Value>> Steps;
    std::vector<const Term *> Arrays;
    /// The arrays from which they have read the address of a heap object.
    llvm::SmallSetVector<const Term *, 2> Lists;
    unsigned Depth = 0;
  };

  MemoryAccess(Execution &Run, const ControlFlow &Flow, Detail Level)
      : Run(Run), Flow(Flow), Level(Level) {}

  Value load(const Value &Address, Sort);
  /// \param IsStep Whether the value may be that of a loop's counter.
  void store(const Value &Address, const Value &, Sort, Cond When, bool IsStep,
             const Trace *At);
  void fill(const Value &Address, FillMode, Cond When = Cond::always());
  void copy(const Value &To, const Value &From, Cond When, const Trace *At);

  Value clone(const Value &Array);

  LoopLog &loops() { return Loops; }

private:
  Cond storeGuard(const Term *Address, Cond When) const;
  Value widen(const Value &, const Term *Address, Sort);

  Execution &Run;
  const ControlFlow &Flow;
  const Detail Level;
  LoopLog Loops;
};

} // namespace cudaleak::flow

#endif // CUDALEAK_FLOW_EXEC_MEMORYACCESS_H
