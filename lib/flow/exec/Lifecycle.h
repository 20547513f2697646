// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Moves handles and scopes from one state to the next.

#ifndef CUDALEAK_FLOW_EXEC_LIFECYCLE_H
#define CUDALEAK_FLOW_EXEC_LIFECYCLE_H

#include "flow/exec/Execution.h"

namespace cudaleak::flow {

class Lifecycle {
public:
  explicit Lifecycle(Execution &Run) : Run(Run), Book(Run.Book) {}

  /// Adds an acquisition that no path has made yet.
  Acquisition &create(const Family &, const Trace *Origin, bool HasHandle);
  void acquire(Acquisition &, Cond When);

  /// Carries out \p E, whose operand is \p On, and records it. \p Reached holds
  /// the paths that reach the call, of which E.When is a part.
  void perform(Effect E, const Value &On, Cond Reached);
  /// Notes the handles among \p Held that \p By keeps from being released.
  void noteSkipped(const Value &Held, Cond Reached, Cond When, Guard By);
  /// The address of a switch, which counts as touched from then on.
  const Term *touchSwitch(const Family &);

private:
  void release(const Effect &);
  void releaseOwn(const Effect &);
  void releaseInput(Effect);
  bool misfitsKey(const Effect &);
  void use(Effect);
  void index(const Effect &);
  void undo(Effect, const Value &Key);
  void reset(const Effect &);
  void switchTo(const Effect &);
  bool followsReset(const Effect &) const;

  Execution &Run;
  Ledger &Book;
  /// The latest reset, if the device or context has not changed since.
  struct {
    Cond When;
    const Trace *At = nullptr;
    const Term *Context = nullptr;
  } LastReset;
  unsigned Epoch = 0;
  /// The number that the latest switch chose, and the paths that made it.
  Alternative Device;
};

} // namespace cudaleak::flow

#endif // CUDALEAK_FLOW_EXEC_LIFECYCLE_H
