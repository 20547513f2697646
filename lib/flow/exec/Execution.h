// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Runs a function on all of its paths at once.
///
/// Instructions are visited in order, each with the set of paths that reach it.
/// A loop is run twice and then left; a call applies the callee's summary.

#ifndef CUDALEAK_FLOW_EXEC_EXECUTION_H
#define CUDALEAK_FLOW_EXEC_EXECUTION_H

#include "flow/exec/Facts.h"
#include "flow/exec/Options.h"
#include "flow/exec/Summary.h"
#include "llvm/ADT/SmallPtrSet.h"

namespace cudaleak::flow {

/// Whether \p V tests the number of exceptions in flight.
bool isAboutUnwinding(const Variable &V);

/// How closely a function is followed. Each level gives up more than the last.
enum class Detail : uint8_t {
  Full,
  /// Loops run once, and a variable that holds no handle, status or flag
  /// becomes unknown where paths disagree on it.
  Coarse,
  /// A callee whose summary makes many tests counts as having no body.
  SmallCallees,
  /// Paths are dropped when there are too many to tell apart.
  SomePaths,
};

class Execution {
public:
  /// A statement that leaves a block.
  struct Departure {
    Cond When;
    Place At;
    MarkKind K = MarkKind::Return;
    bool IsClosingBrace = false;
  };

  /// A comparison of an amount of memory with an earlier one.
  struct Audit {
    /// Where the earlier amount is kept, unless it was measured here.
    const Term *Baseline = nullptr;
    /// The test that keeps it from the paths on which all is well.
    Place Condition;
    bool OnlyWhileUnwinding = false;
    Place Measurement;
  };

  Execution(Callees &Others, Options Opts, Detail Level = Detail::Full)
      : Others(Others), Opts(Opts), Level(Level) {}

  /// Executes \p F on unknown arguments. \p Patience scales the work allowed.
  void run(const Function &F, size_t Patience);
  /// Applies a summary on the paths that are still running, and drops those
  /// that throw. This is how the life of an object is played through.
  void play(const Function &, const Summary &, llvm::ArrayRef<Value> Args,
            uint8_t Flags = 0);
  /// Whether a bound was hit, which makes all results meaningless.
  bool gaveUp() const { return OutOfSteps || Alg.diagram().overflowed(); }

  /// Where each handle and heap object is still held when the function ends.
  /// With \p SharedObjectsLive, each object of a `shared_ptr` counts as held.
  llvm::DenseMap<const Term *, Cond> reachable(bool SharedObjectsLive);
  /// The paths that leave by an error return or a throw.
  Cond errorExits();
  /// \p C without the paths on which a call fails or something is thrown.
  Cond withoutFailure(Cond C) const {
    return (C - Failed).barring(AnySurprise);
  }

  /// \p C where no new exception is in flight.
  Cond notUnwinding(Cond C);
  /// \p C where it is there because releases fail as they do at shutdown.
  Cond onShutdown(Cond C);

  const Trace *trace(Place, const Trace *Inner = nullptr,
                     bool IsImplicit = false);

  /// Whether any paths were dropped.
  bool IsPruned = false;

  Algebra Alg;
  Memory Mem{Alg};
  Ledger Book{Alg, Mem};

  /// The paths that reach the current instruction.
  Cond Running = Cond::always();
  /// The paths that return, throw, end the process as a program normally does,
  /// and stay in a loop for ever. All others end the process.
  Cond Returns, Throws, Finishes, Spins;
  /// Where something was thrown, or a test's assertion failed.
  Cond Failed;
  /// Where the process ends with code 0, or because a release failed.
  Cond ZeroExits, FatalCleanup;
  Value Result, Thrown;

  /// Those that no handler here has caught.
  std::vector<Throw> ThrowSites;
  /// Caught or not.
  std::vector<Throw> AllThrows;
  std::vector<Departure> Departures;
  std::vector<Audit> Audits;
  std::vector<const Term *> Invoked;
  std::vector<const Function *> ThreadEntries;
  /// Owns every trace, for as long as the summary that it is moved to.
  std::deque<Trace> Traces;

private:
  friend class Application;

  struct Frame {
    const Function &F;
    llvm::ArrayRef<Value> Args;
    /// The call that this frame was entered by, unless it is the outermost.
    Frame *Caller = nullptr;
    Place CallSite;
    bool IsImplicit = false;
    int64_t FirstSlot = 0;
    std::vector<Value> Regs;
    /// The paths that have jumped to each label.
    std::vector<Cond> Waiting;
    std::vector<Variable *> Anchors;
    std::vector<size_t> TryTimes;
    /// The calls so far in the latest use of a macro.
    llvm::SmallVector<Reg, 4> MacroCalls;
    Cond Returns, Throws;
    Value Result;
  };

  struct CallSite {
    Place At;
    uint8_t Flags = 0;
    Sort Result = Sort::Signed;
    /// Where the callee throws. Running holds where it returns.
    Cond Throws;
  };

  // Execution.cpp
  void enter(Frame &);
  void runRange(size_t Begin, size_t End);
  void step(const Instr &, Value &Out);
  bool repeatsFailure(Reg);
  void branch(const Instr &);
  void mark(const Instr &);
  void exit(const Instr &);
  void jump(Label, Cond);
  Cond arrive(Label);
  void raise(Throw, const Value &Type);

  Value reg(Reg);
  Place place(const Instr &I) const { return {Top->F.Parent, I.Site}; }
  const Trace *here(const Instr &I) { return trace(place(I)); }
  Value load(const Value &Address, Sort);
  /// \p When is relative to the running paths.
  void store(const Value &Address, const Value &, Sort, Cond When, bool IsStep,
             const Trace *At);
  void fill(const Value &Address, FillMode, Cond When);
  void copy(const Value &To, const Value &From, Cond When, const Trace *At);
  Cond storeGuard(const Term *Address, Cond When) const;

  // Coarsening.cpp
  Value coarsen(const Value &, const Term *Address, Sort);
  void prune();

  // Loops.cpp
  bool runsLoopOnce() const;
  void runLoop(size_t Header, const Loop &, size_t End);
  void leaveLoop(Cond, size_t FirstStep, size_t FirstEffect);
  bool onlyComputes(llvm::ArrayRef<Instr> Body, Label Exit);
  void blur(size_t Begin, size_t End);

  // Primitives.cpp
  Value toolkit(const Instr &);
  void noteAudit(const Value &, const Value &);
  void locateAudit();
  void use(const Value &, unsigned Depth, const Trace *At);
  void setLastStatus(const Value &);
  Value lastStatus(const Trace *At);
  Value status(const Instr &);
  Value acquire(const Instr &);
  void release(const Instr &);
  Value switchTo(const Instr &);
  void perform(Effect, const Value &On = {});

  // Calls.cpp
  Value call(const Instr &);
  Value callKnown(const Function &, llvm::ArrayRef<Value>, CallSite &,
                  bool &IsVisible);
  Value callUnknown(const Term *Callee, const Instr &, llvm::ArrayRef<Value>,
                    CallSite &);
  Cond assumeThrow(const Trace *At);
  Value callInline(const Function &, llvm::ArrayRef<Value>, CallSite &);

  Callees &Others;
  Options Opts;
  Detail Level;
  Frame *Top = nullptr;
  /// How many sets of paths are set aside to be run later.
  unsigned NumWaiting = 0;
  unsigned LoopDepth = 0, InlineDepth = 0;
  int64_t Unwinding = 0, NumSlots = 0;
  int64_t Fuel = 0;
  bool OutOfSteps = false;
  /// The stores of counters, with what they replaced, and the arrays written,
  /// since the outermost loop was entered.
  std::vector<std::pair<Memory::Cell *, Value>> Steps;
  std::vector<const Term *> WrittenArrays;
  /// The status of the latest toolkit call, if known, and the paths that made
  /// it.
  Value LastStatus;
  Cond LastStatusOn;
  /// What switches held when they were saved.
  llvm::SmallVector<const Term *, 2> Saved;
};

} // namespace cudaleak::flow

#endif // CUDALEAK_FLOW_EXEC_EXECUTION_H
