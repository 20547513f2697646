// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// The registers of the function being executed, and of the callees that are
/// run in place.

#ifndef CUDALEAK_FLOW_EXEC_FRAMES_H
#define CUDALEAK_FLOW_EXEC_FRAMES_H

#include "flow/exec/Execution.h"

namespace cudaleak::flow {

class Frames {
public:
  explicit Frames(Execution &Run) : Run(Run) {}

  /// \param Args Must outlive the frame. The outermost has none, and no call.
  void push(const Function &, llvm::ArrayRef<Value> Args = {}, Place Call = {},
            bool IsImplicit = false);
  void pop() { Stack.pop_back(); }
  /// How many callees are being run in place.
  size_t depth() const { return Stack.empty() ? 0 : Stack.size() - 1; }
  /// How many local variables all frames so far have had.
  int64_t numLocals() const { return NumLocals; }

  const Function &function() const { return *Stack.back().F; }
  const Unit &unit() const { return *function().Parent; }
  Value reg(Reg) const;
  void set(Reg R, Value V) { Stack.back().Regs[R] = std::move(V); }

  Place place(SiteId At) const { return {&unit(), At}; }
  /// The calls from the outermost function to \p At, and on through \p Inner.
  const Trace *trace(Place At, const Trace *Inner = nullptr,
                     bool IsImplicit = false);
  const Trace *here(SiteId At) { return trace(place(At)); }
  const Trace *hereIfAny(SiteId At) { return At ? here(At) : nullptr; }

  /// Whether a call is to be skipped, because it is named a second time in one
  /// macro and the first has failed. It then gets the first one's status.
  /// Ex) #define CHECK(Call) if (Call != cudaSuccess) report(Call)
  bool repeatsFailure(Reg Call, Cond Running);

private:
  struct Frame {
    const Function *F;
    llvm::ArrayRef<Value> Args;
    Place Call;
    bool IsImplicit;
    int64_t FirstLocal;
    std::vector<Value> Regs;
    /// The calls so far in the latest use of a macro.
    llvm::SmallVector<Reg, 4> MacroCalls;
  };

  Execution &Run;
  llvm::SmallVector<Frame, 1> Stack;
  int64_t NumLocals = 0;
};

} // namespace cudaleak::flow

#endif // CUDALEAK_FLOW_EXEC_FRAMES_H
