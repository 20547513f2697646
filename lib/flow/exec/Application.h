// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Applies a callee's summary at one call.

#ifndef CUDALEAK_FLOW_EXEC_APPLICATION_H
#define CUDALEAK_FLOW_EXEC_APPLICATION_H

#include "flow/exec/Execution.h"

namespace cudaleak::flow {

class Application {
public:
  Application(Execution &Run, const Summary &Callee, llvm::ArrayRef<Value> Args)
      : Run(Run), Callee(Callee), Args(Args) {}

  /// Whether the callee calls an input that is a known function here. Its
  /// summary then says less than its body does.
  bool invokesKnownFunction();

  /// Leaves the paths that return running, and returns their result.
  Value apply(Execution::CallSite &);

private:
  Value translate(const Term *);
  Value translate(const Value &);
  Value build(const Term *);
  Cond translate(Cond);
  const Trace *wrap(const Trace *);
  void applyReleases(Execution::CallSite &);
  void deferToOwner(const Value &Released, Cond When);
  void adopt(const Resource &From, Resource &To);

  Execution &Run;
  const Summary &Callee;
  llvm::ArrayRef<Value> Args;
  const Execution::CallSite *Site = nullptr;
  llvm::SmallDenseMap<const Term *, Value, 8> Terms;
  llvm::SmallDenseMap<const Variable *, Cond, 8> Tests;
  llvm::SmallDenseMap<const void *, Cond, 8> Conds;
  /// The caller's counterparts of Callee.Resources.
  llvm::SmallVector<Resource *> Resources;
};

} // namespace cudaleak::flow

#endif // CUDALEAK_FLOW_EXEC_APPLICATION_H
