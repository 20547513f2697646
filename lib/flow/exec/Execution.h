// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// The result of running a function on all of its paths at once.
///
/// The interpreter fills it in, flow/summary/Normalise.h settles what the
/// function loses, and from then on it is const: the summary, the notes on
/// ownership and the checks only read it.

#ifndef CUDALEAK_FLOW_EXEC_EXECUTION_H
#define CUDALEAK_FLOW_EXEC_EXECUTION_H

#include "flow/exec/Branches.h"
#include "flow/exec/Exits.h"
#include "flow/exec/Holders.h"
#include "flow/exec/Ledger.h"
#include "flow/symbolic/Memory.h"
#include "llvm/ADT/BitVector.h"

namespace cudaleak::flow {

struct Throw {
  Cond When;
  const Trace *At = nullptr;
  /// It stands for whatever code that is not visible might throw.
  bool IsAssumed = false;
  /// It stands for several of a callee's throws, and At leads to just one.
  bool IsMerged = false;
  /// The first destructor or deleter whose cleanup it interrupts, if any.
  const Function *Interrupts = nullptr;
};

/// A `return`, a closing brace or a jump.
struct Departure {
  Cond When;
  Place At;
  Event What = Event::Return;

  bool isJump() const { return What == Event::Jump; }
};

/// A `catch` that some paths enter.
struct Handler {
  Place At;
  Cond Entered;
  /// How many effects came before the `try`, and before the handler.
  size_t TryTime = 0, Time = 0;
};

/// Something that a function leaves undone, and that its callers cannot do for
/// it.
struct Loss {
  enum class Kind : uint8_t {
    Handle,      ///< Nothing holds a live handle any more.
    Predecessor, ///< A new handle replaces one that the caller kept in `Cell`.
    Scope,       ///< A scope or a registration stays open.
    Switch,      ///< A switch was saved, and is not restored.
    Unsaved,     ///< A destructor sets a switch that it never saved.
  };

  Kind What = Kind::Handle;
  Cond When;
  /// Tells it from every other loss of the program.
  const Trace *Id = nullptr;
  /// Null for a switch.
  const Acquisition *Of = nullptr;
  const Family *Switch = nullptr;
  const Term *Cell = nullptr;
  /// The effect that restores a Switch on other paths, or that sets an Unsaved.
  std::optional<size_t> Time;
  /// For a scope that is never closed on success, which may be what the
  /// function is for: the part of When that is a loss even so.
  std::optional<Cond> IfDeliberate;
};

/// Owns the traces of one execution. Its summary, and those of all callers,
/// point into it.
using Traces = std::deque<Trace>;

struct Execution {
  explicit Execution(const Function &F) : F(F) {}
  Execution(const Execution &) = delete;

  const Function &F;
  /// Reading builds terms and sets of paths too. That changes none that exist.
  mutable Algebra Alg;
  /// As it is at the end of each path.
  Memory Mem{Alg};
  Holders Names{F};
  Branches Decisions;
  Ledger Book;

  /// The paths that return, throw, end the process as a program normally does,
  /// and stay in a loop for ever. All others end the process.
  Cond Returns, Throws, Finishes, Spins;
  /// Where the process ends with code 0, or because a release failed.
  Cond ZeroExits, FatalCleanup;
  Value Result, Thrown;
  /// The throws that no handler here catches, and all of them.
  std::vector<Throw> Uncaught, AllThrows;
  std::vector<Departure> Departures;
  std::vector<Handler> Handlers;

  /// The inputs that it calls.
  std::vector<const Term *> Invoked;
  std::vector<const Function *> ThreadEntries;
  /// The calls of functions that have a body but no summary.
  std::vector<Place> OpaqueCalls;
  /// The instructions of F that some path reaches.
  llvm::BitVector Reached;
  /// Whether any paths were dropped.
  bool IsPruned = false;
  std::shared_ptr<Traces> OwnTraces = std::make_shared<Traces>();

  // These are filled in once the last instruction has run.
  std::optional<Exits> Classified;
  /// Where each handle and heap object can still be reached at the end.
  llvm::DenseMap<const Term *, Cond> Held;
  std::vector<Loss> Losses;
  /// The releases that only a null handle reaches, and that nothing makes up
  /// for.
  std::vector<Conflict> NullReleases;

  const Exits &exits() const { return *Classified; }
  /// Whether the budget is spent, which makes all results meaningless.
  bool overflowed() const { return Alg.diagram().overflowed(); }

  /// Notes that something is thrown, or that a test or a function gives up.
  void fail(Cond When) {
    Failures.emplace_back(Book.Effects.size(), failed() | When);
  }
  /// The paths on which that has happened, up to some time.
  Cond failed(size_t Time = SIZE_MAX) const;
  /// \p C without those paths, and without those on which a call fails.
  Cond withoutFailure(Cond C, size_t Time = SIZE_MAX) const {
    return (C - failed(Time)).assumingNo(AnyFailure);
  }
  /// \p C where no new exception is in flight.
  Cond notUnwinding(Cond C) const;

  /// Like Held. Unless \p SharedObjectsLive, the object of a `shared_ptr` needs
  /// a holder like any other.
  llvm::DenseMap<const Term *, Cond> reachable(bool SharedObjectsLive) const;
  /// The objects that a `shared_ptr` holds, and that hold something.
  llvm::SmallVector<const Term *> sharedObjects() const;
  /// Whether what a cell held on entry is returned, or put in another.
  bool keeps(const Term *Old) const;

  /// `this`, or else the first parameter.
  const Term *subject() const {
    return Alg.leaf(Term::Param, F.is(Function::HasResultSlot) ? 1 : 0);
  }
  /// The address at which a switch keeps its value.
  const Term *switchCell(const Family &Of) const {
    return Alg.leaf(Term::Global, static_cast<int64_t>(Of.Id));
  }
  /// What a switch holds when nobody can be blamed for its value.
  const Term *unsettled() const { return Alg.constant(Term::Lowest + 1); }
  /// The name by which the user knows a handle, or what is at or came from \p
  /// T.
  llvm::StringRef nameOf(const Term *T) const {
    return T->K == Term::Handle ? Book.of(T).Name : Names.nameOf(T);
  }

private:
  /// A time, and all the paths that had failed by then.
  std::vector<std::pair<size_t, Cond>> Failures;
};

} // namespace cudaleak::flow

#endif // CUDALEAK_FLOW_EXEC_EXECUTION_H
