// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// The branches of a function, and which of them a set of paths depends on.

#ifndef CUDALEAK_FLOW_EXEC_BRANCHES_H
#define CUDALEAK_FLOW_EXEC_BRANCHES_H

#include "flow/exec/Acquisition.h"

namespace cudaleak::flow {

/// A branch that some paths took one way and some the other.
struct Decision {
  Place At;
  Cond Reached, Taken;
  /// It tests a variable against a constant, or just for its truth.
  bool IsFlag = false, TestsTruth = false;
  /// How many effects came before it.
  size_t Time = 0;
};

class Branches {
public:
  void add(const Decision &D) { All.push_back(D); }
  llvm::ArrayRef<Decision> all() const { return All; }

  /// The latest decision up to \p Time that all of \p Where lies on one side
  /// of, and that \p Accept takes. Only the last few are looked at.
  const Decision *guardOf(Cond Where,
                          llvm::function_ref<bool(const Decision &)> Accept,
                          size_t Time = SIZE_MAX) const;
  /// Likewise for the latest test of a flag.
  Guard flagGuarding(Cond Where) const;

private:
  std::vector<Decision> All;
};

} // namespace cudaleak::flow

#endif // CUDALEAK_FLOW_EXEC_BRANCHES_H
