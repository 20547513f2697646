// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Appends instructions to a function, and routes jumps through the cleanups of
/// the scopes that they leave.

#ifndef CUDALEAK_LOWER_EMITTER_H
#define CUDALEAK_LOWER_EMITTER_H

#include "ir/Unit.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/SaveAndRestore.h"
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
  Reg constant(int64_t N) { return N == 0 ? Zero : emit(op::Const{N}); }
  Reg unknown(Sort Of) { return emit(op::Unknown{Of}); }
  Reg param(llvm::StringRef Name, Sort);
  /// The address of a new variable, or of a temporary.
  Reg local(llvm::StringRef Name = {}, uint32_t LastLine = 0, HandleType = {});
  Reg field(Reg Object, uint32_t Field) {
    return emit(op::Field{Object, Field});
  }
  Reg index(Reg Base, Reg Index) {
    return Index == Zero ? Base : emit(op::Element{Base, Index});
  }
  Reg load(Reg Address, Sort Of, SiteId At = 0) {
    return emit(op::Load{Address, Of, At});
  }
  void store(Reg Address, Reg Value, Sort, SiteId At = 0, uint8_t Flags = 0);
  Reg arith(Operator, Reg L, Reg R, Sort = Sort::Signed, int64_t Name = 0);
  Reg compare(Relation Op, Reg L, Reg R) { return emit(op::Compare{Op, L, R}); }
  void fill(Reg Object, FillMode Mode) { emit(op::Fill{Object, Mode}); }
  void mark(Event What, SiteId At = 0) { emit(op::Mark{What, At}); }
  /// Gives up on the handles that \p V is or leads to.
  void escape(Reg V, Reason Why, SiteId At, EscapeMode How = EscapeMode::Keep) {
    if (V > Anything)
      emit(op::Escape{V, How, Why, At});
  }
  /// Completes \p Call with its arguments and the place where a throw goes.
  Reg call(op::Call Call, llvm::ArrayRef<Argument>);
  void abort() { emit(op::Exit{constant(1)}); }
  void allocate(SiteId At) { emit(op::Allocate{At, route(Handler)}); }
  void raise(uint32_t Type, SiteId At) {
    emit(op::Throw{Type, At, route(Handler)});
  }
  const Instr &at(Reg R) const { return F.Code[R]; }
  Function &function() { return F; }

  Label label() { return F.NumLabels++; }
  void place(Label L) { emit(op::Target{L}); }
  void jump(Label To) { emit(op::Goto{To}); }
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

  /// Where a throw goes: the innermost `try`, or the caller.
  Destination handler() const { return Handler; }
  /// Sends throws to \p Dispatch while the result exists.
  [[nodiscard]] llvm::SaveAndRestore<Destination> catchAt(Label Dispatch) {
    return {Handler, {Dispatch, depth(), Destination::Unwind}};
  }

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
  Destination Handler{0, 0, Destination::Unwind};
  std::vector<Cleanup> Cleanups;
  llvm::DenseMap<Label, Loop> LoopTests;
  /// One more than the index of the latest variable with each name.
  llvm::StringMap<uint32_t> Named;
};

} // namespace cudaleak::lower

#endif // CUDALEAK_LOWER_EMITTER_H
