// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Keeps each path where it is: at the current instruction, waiting at a label,
/// or at an end of the function.

#ifndef CUDALEAK_FLOW_EXEC_CONTROLFLOW_H
#define CUDALEAK_FLOW_EXEC_CONTROLFLOW_H

#include "flow/exec/Frames.h"

namespace cudaleak::flow {

class ControlFlow {
public:
  /// How the paths through a function that was run in place left it.
  struct Leaving {
    Cond Returns, Throws;
    Value Result;
  };

  ControlFlow(Execution &Run, Frames &Stack) : Run(Run), Stack(Stack) {}

  /// The paths that reach the current instruction.
  Cond running() const { return Running; }
  void setRunning(Cond Paths) { Running = Paths; }
  /// Gives them, and leaves none running.
  Cond stop() { return std::exchange(Running, Cond()); }
  /// How many sets of paths are set aside, to be run later.
  unsigned numWaiting() const { return NumWaiting; }
  /// Counts a set that the caller keeps, until it calls resume().
  void setAside() { ++NumWaiting; }
  void resume() {
    assert(NumWaiting > 0);
    --NumWaiting;
  }
  /// How many exceptions have been put in flight since entry.
  int64_t unwinding() const { return Unwinding; }

  /// To be called after Frames::push, and before Frames::pop.
  void enter();
  Leaving leave();

  void jump(Label, Cond When);
  bool isAwaited(Label L) const {
    return static_cast<bool>(Levels.back().Waiting[L]);
  }
  /// Takes the paths that wait at a label.
  Cond arrive(Label);
  /// Adds them to the running ones.
  void join(Label);
  /// Records a throw. The caller sends its paths on.
  void raise(const Throw &, const Value &Type);
  /// Lets some of the running paths throw, and gives those.
  Cond assumeThrow(const Trace *At);
  /// Keeps to one outcome of each test so far that is not that of a status, if
  /// there are many.
  void prune();

  void execute(op::Branch, const Instr &Next);
  void execute(op::Return);
  void execute(op::Exit);
  void execute(op::Throw);
  void execute(op::Unwind I) { Unwinding += I.By; }
  void execute(op::Try);
  Value execute(op::Catches);
  void execute(op::Catch);

private:
  /// The state of one frame.
  struct Level : Leaving {
    std::vector<Cond> Waiting;
    /// For each label, where the next test is to go in the order of tests.
    std::vector<Variable *> Anchors;
    std::vector<size_t> TryTimes;
  };

  Execution &Run;
  Frames &Stack;
  llvm::SmallVector<Level, 1> Levels;
  Cond Running = Cond::always();
  unsigned NumWaiting = 0;
  int64_t Unwinding = 0;
};

} // namespace cudaleak::flow

#endif // CUDALEAK_FLOW_EXEC_CONTROLFLOW_H
