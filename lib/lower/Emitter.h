// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Appends instructions to a function, and routes jumps through the cleanups of
/// the scopes that they leave.

#ifndef CUDALEAK_LOWER_EMITTER_H
#define CUDALEAK_LOWER_EMITTER_H

#include "ir/IR.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/StringMap.h"
#include <functional>

namespace cudaleak::lower {

using namespace ir;

class Emitter {
public:
  /// Where a jump ends, and how many cleanups are still pending there.
  struct Destination {
    enum Kind : uint8_t { Jump, Return, Unwind };

    Label To = 0;
    size_t Depth = 0;
    Kind How = Jump;
  };

  /// The ways out of a scope on which a cleanup runs.
  enum class Runs { Always, WhenUnwinding, UnlessReturning, Never };

  explicit Emitter(Function &F);

  Reg emit(const Instr &);
  Reg constant(int64_t N) { return N == 0 ? Zero : emit({.Imm = N}); }
  Reg unknown(Sort Of) { return emit({Opcode::Unknown, Of}); }
  Reg slot(llvm::StringRef Name = {}, uint32_t LastLine = 0, HandleType = {});
  Reg field(Reg Object, uint32_t Field) {
    return emit({.Op = Opcode::Field, .A = Object, .Imm = Field});
  }
  Reg index(Reg Base, Reg Index) {
    return Index == Zero ? Base
                         : emit({.Op = Opcode::Index, .A = Base, .B = Index});
  }
  Reg load(Reg Address, Sort Of, SiteId At = 0) {
    return emit({.Op = Opcode::Load, .Type = Of, .Site = At, .A = Address});
  }
  void store(Reg Address, Reg Value, Sort, SiteId At = 0, uint8_t Flags = 0);
  Reg arith(Operator, Reg L, Reg R, Sort = Sort::Signed, int64_t Name = 0);
  Reg compare(Operator Op, Reg L, Reg R) {
    return emit(
        {Opcode::Compare, Sort::Bool, static_cast<uint8_t>(Op), 0, 0, L, R});
  }
  /// An instruction that takes a mode and an operand.
  template <class Mode>
  Reg apply(Opcode Op, Mode How, Reg A = Zero, SiteId At = 0, int64_t Imm = 0) {
    return emit({.Op = Op,
                 .Mode = static_cast<uint8_t>(How),
                 .Site = At,
                 .A = A,
                 .Imm = Imm});
  }
  void escape(Reg V, EscapeMode How = EscapeMode::Keep) {
    if (V > Anything)
      apply(Opcode::Escape, How, V);
  }
  /// Completes \p Call with its arguments and the place where a throw goes.
  Reg call(Instr Call, llvm::ArrayRef<Argument>);
  void abort() { emit({.Op = Opcode::Exit, .A = constant(1)}); }
  void allocate(SiteId At) {
    emit({.Op = Opcode::Allocate, .Site = At, .Target = route(Handler)});
  }
  void raise(uint32_t Type, SiteId At);
  const Instr &at(Reg R) const { return F.Code[R]; }

  Label label() { return F.NumLabels++; }
  void place(Label);
  void jump(Label To) { emit({.Op = Opcode::Goto, .Target = To}); }
  void branch(Reg Test, Label Then, Label Else, SiteId At = 0);
  /// Emits `if (Test) Then();`.
  void when(Reg Test, llvm::function_ref<void()> Then);
  /// Emits `Test ? Then : Else`.
  Reg select(Reg Test, Reg Then, Reg Else, Sort);
  /// Says that the loop at \p Header starts with a test.
  void setLoopTest(Label Header, Label Body, Label Exit) {
    LoopTests[Header] = {0, Body, Exit};
  }

  size_t depth() const { return Cleanups.size(); }
  /// \param IsInert Whether it cannot touch what a handle points to.
  void pushCleanup(std::function<void()> Emit, Runs = Runs::Always,
                   bool IsInert = false);
  /// Whether nothing that leaving the function would run can use a handle.
  bool onlyInertCleanups() const {
    return llvm::all_of(Cleanups, [](const Cleanup &C) {
      return C.IsInert || C.When == Runs::WhenUnwinding;
    });
  }
  /// Keeps later jumps from running the cleanup at \p Depth.
  void disarm(size_t Depth) { Cleanups[Depth].When = Runs::Never; }
  /// Emits the cleanups above \p Depth, and the jumps that pass through them.
  void popCleanups(size_t Depth);
  /// The label that leads to \p D by way of the cleanups in between.
  Label route(Destination D, size_t Below = SIZE_MAX);
  /// Places the label of a `goto` whose depth was not known when it was routed.
  void placeRouted(Label);

  /// Finds the loops.
  void finish();

  /// The innermost `try`, or the caller.
  Destination Handler{0, 0, Destination::Unwind};

private:
  struct Route {
    Destination To;
    /// Where a copy of the cleanup starts, and where it goes on.
    Label Entry, Next;
  };

  struct Cleanup {
    std::function<void()> Emit;
    Runs When;
    bool IsInert;
    llvm::SmallVector<Route, 2> Routes;
  };

  Function &F;
  std::vector<Cleanup> Cleanups;
  llvm::DenseMap<Label, Loop> LoopTests;
  /// One more than the index of the latest slot with each name.
  llvm::StringMap<uint32_t> Named;
};

} // namespace cudaleak::lower

#endif // CUDALEAK_LOWER_EMITTER_H
