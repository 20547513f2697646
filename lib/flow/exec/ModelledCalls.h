// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Executes the operations that modelled calls are lowered to.

#ifndef CUDALEAK_FLOW_EXEC_MODELLEDCALLS_H
#define CUDALEAK_FLOW_EXEC_MODELLEDCALLS_H

#include "flow/exec/Lifecycle.h"
#include "flow/exec/MemoryAccess.h"

namespace cudaleak::flow {

class ModelledCalls {
public:
  ModelledCalls(Execution &Run, Frames &Stack, const ControlFlow &Flow,
                MemoryAccess &Cells, Lifecycle &States)
      : Run(Run), Stack(Stack), Flow(Flow), Cells(Cells), States(States) {}

  Value execute(op::Status);
  Value execute(op::HasFailed);
  Value execute(op::Acquire);
  void execute(op::Release);
  void execute(op::Free);
  void execute(op::Activate);
  void execute(op::Undo);
  Value execute(op::Save);
  Value execute(op::Switch);
  void execute(op::Use I) {
    use(Stack.reg(I.Value), I.Depth, Stack.here(I.At));
  }
  void execute(op::Mark);

  /// Carries an effect out on the running paths.
  void perform(Effect, const Value &On = {});
  /// Records a comparison, if it is of a measured amount with an earlier one.
  void noteComparison(const Value &, const Value &);
  /// Empty says that the status of the latest toolkit call is not known.
  void setLastStatus(const Value &);
  /// What `cudaGetLastError` gives. Asking right after a call checks that call.
  Value lastStatus(const Trace *At);

private:
  const Family &family(uint32_t Index) const {
    return Stack.unit().Families[Index];
  }
  Value endedHandle(Place End, Cond &Where) const;
  Guard flag() const { return Run.Decisions.flagGuarding(Flow.running()); }
  void use(const Value &, unsigned Depth, const Trace *At);

  Execution &Run;
  Frames &Stack;
  const ControlFlow &Flow;
  MemoryAccess &Cells;
  Lifecycle &States;
  /// The status of the latest toolkit call, and the paths that made it.
  Value LastStatus;
  Cond LastStatusOn;
  /// What switches held when they were saved.
  llvm::SmallVector<const Term *, 2> Saved;
};

} // namespace cudaleak::flow

#endif // CUDALEAK_FLOW_EXEC_MODELLEDCALLS_H
