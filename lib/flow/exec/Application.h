// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Applies a callee's summary at one call.

#ifndef CUDALEAK_FLOW_EXEC_APPLICATION_H
#define CUDALEAK_FLOW_EXEC_APPLICATION_H

#include "flow/exec/Interpreter.h"

namespace cudaleak::flow {

struct CallSite {
  Place At;
  /// CallFlags.
  uint8_t Flags = 0;
};

/// The paths that return are left running.
struct CallResult {
  Value Result;
  Cond Throws;
};

class Application {
public:
  Application(Interpreter &Machine, const Summary &Callee,
              llvm::ArrayRef<Value> Args, CallSite Call)
      : Machine(Machine), Run(Machine.Run), Callee(Callee), Args(Args),
        Call(Call) {}

  /// Whether the callee calls an input that is a known function here. Its
  /// summary then says less than its body does.
  bool invokesKnownFunction();

  CallResult apply();

private:
  // From the callee's terms into the caller's.
  Value translate(const Term *);
  Value translate(const Value &);
  Value build(const Term *);
  Cond translate(Cond);
  const Trace *wrap(const Trace *Inner) {
    return Machine.Stack.trace(Call.At, Inner, Call.Flags & CallImplicit);
  }

  void translateTests();
  void applyOnlyReleases();
  /// Gives the heap objects that the callee frees.
  Value applyEffects();
  void deferToOwner(const Effect &, const Value &Released, Cond When);
  void adopt(const Summary::Handover &From, Acquisition &To);
  void applyStores(llvm::ArrayRef<Value> NewValues);
  Cond applyExits(const Value &Thrown);

  Interpreter &Machine;
  Execution &Run;
  const Summary &Callee;
  llvm::ArrayRef<Value> Args;
  CallSite Call;
  llvm::SmallDenseMap<const Term *, Value, 8> Terms;
  llvm::SmallDenseMap<const Variable *, Cond, 8> Tests;
  llvm::SmallDenseMap<const void *, Cond, 8> Conds;
  /// The caller's counterparts of Callee.Handovers.
  llvm::SmallVector<Acquisition *> Adopted;
};

} // namespace cudaleak::flow

#endif // CUDALEAK_FLOW_EXEC_APPLICATION_H
