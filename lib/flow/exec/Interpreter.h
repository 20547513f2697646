// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Runs a function on all of its paths at once.
///
/// Instructions are visited in order, each with the set of paths that reach it.
/// A loop is run twice and then left; a call applies the callee's summary. This
/// header is private to the folder: others use Execute.h.

#ifndef CUDALEAK_FLOW_EXEC_INTERPRETER_H
#define CUDALEAK_FLOW_EXEC_INTERPRETER_H

#include "flow/exec/ModelledCalls.h"
#include "flow/exec/Summary.h"

namespace cudaleak::flow {

class Interpreter {
public:
  Interpreter(Execution &Run, Callees &Others, Options Opts, Detail Level)
      : Run(Run), Others(Others), Opts(Opts), Level(Level),
        Cells(Run, Flow, Level) {}

  /// Runs a body in a frame of its own. See Frames::push.
  ControlFlow::Leaving runBody(const Function &,
                               llvm::ArrayRef<Value> Args = {}, Place Call = {},
                               bool IsImplicit = false);
  /// Runs some instructions of the innermost frame, loops and all.
  void runRange(Reg Begin, Reg End);
  /// Runs one instruction that is no label.
  void step(Reg);

  /// Fuel is spent on instructions and on the effects of callees. It bounds the
  /// work that makes no steps in the diagram.
  void addFuel(int64_t Amount) { Fuel += Amount; }
  bool hasFuel() const { return Fuel > 0; }
  bool gaveUp() const { return IsOutOfFuel || Run.overflowed(); }

  Execution &Run;
  Callees &Others;
  const Options Opts;
  const Detail Level;
  Frames Stack{Run};
  ControlFlow Flow{Run, Stack};
  MemoryAccess Cells;
  Lifecycle States{Run};
  ModelledCalls Toolkit{Run, Stack, Flow, Cells, States};

private:
  Value accessed(Reg Address, SiteId);
  void store(op::Store);
  void share(op::Share);

  int64_t Fuel = 0;
  bool IsOutOfFuel = false;
};

struct CallResult;
struct CallSite;

/// Runs a call of a function that has a summary.
CallResult runKnown(Interpreter &, const Function &, const Summary &,
                    llvm::ArrayRef<Value> Args, CallSite);
/// Runs a call by summary, in place or by assumption, and gives its result.
Value runCall(Interpreter &, op::Call);

/// Runs the loop whose instructions are those from \p Header up to \p End.
void runLoop(Interpreter &, Reg Header, Reg End);

} // namespace cudaleak::flow

#endif // CUDALEAK_FLOW_EXEC_INTERPRETER_H
