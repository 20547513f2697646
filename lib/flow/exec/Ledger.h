// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// The resources of one function, and what happens to them on which paths.

#ifndef CUDALEAK_FLOW_EXEC_LEDGER_H
#define CUDALEAK_FLOW_EXEC_LEDGER_H

#include "flow/symbolic/Memory.h"
#include "llvm/ADT/MapVector.h"

namespace cudaleak::flow {

struct Defect;

/// A branch that some paths took one way and some the other.
struct Decision {
  Place At;
  Cond Reached, Taken;
  /// It tests a variable against a constant, or just for its truth.
  bool IsFlag = false, TestsTruth = false;
};

/// The test of a flag that decides whether a release runs.
struct Guard {
  Place At;
  bool TestsTruth = false, WantsZero = false;
};

/// What one execution of an acquiring or activating call produced.
struct Resource {
  const Family *Of = nullptr;
  /// Null for a scope, which has a key instead.
  const Term *Handle = nullptr;
  Value Key;
  const Trace *Origin = nullptr;
  /// The part of Origin that starts in the function that put it in a field.
  const Trace *Anchor = nullptr;

  Cond Acquired, Live, Released;
  /// Where it is released after it was lent.
  Cond Reclaimed;
  /// Where someone else may own it, or does unless we go on to release it.
  Cond Excused, Lent;
  /// Where it is excused only because an object that holds it escapes.
  Cond Enclosed;
  /// Where a reset took it.
  Cond Swept;

  /// It is put in a global only if some state says that it is needed.
  bool IsLazy = false;

  // The rest is about this function alone, and is not part of its summary.
  llvm::StringRef Name;
  /// The first and the latest named address that it was stored to.
  const Term *FirstHolder = nullptr, *Holder = nullptr;
  llvm::SmallVector<const Field *, 1> Fields;
  llvm::SmallVector<std::pair<Cond, const Trace *>, 1> Overwrites, Releases;
  const Trace *Sweeper = nullptr;
  /// The flag that kept a release from it.
  Guard SkippedBy;
  /// Where a function that does not fit it released it.
  Cond Mismatched;
  /// A phrase for Fate::Reason.
  llvm::StringRef Excuse;
  /// How many effects, and changes of device or context, came before it.
  size_t Time = 0;
  unsigned Epoch = 0;
  /// It is a scope of the kind ScopeMode::IntoHandle.
  bool FillsHandle = false;
  /// A callee emptied its holder, as `release()` does.
  bool IsTakenOut = false;
  /// It is counted, and a reference besides this one is given up through it.
  bool IsOverReleased = false;
  bool IsReported = false;

  const model::Resource &kind() const { return Of->Resource; }
  /// Where this function is responsible for it.
  Cond owed() const { return Live - Excused - Lent; }
};

/// Something that a function does and that its callers or the checks need.
struct Effect {
  enum Kind : uint8_t {
    Release, ///< Mode is a ReleaseMode. Of is null for `free` and `delete`.
    Undo,    ///< Likewise. On is the key.
    Use,
    Escape,  ///< Mode is an EscapeMode.
    Forgive, ///< Loses track of the handles in field Part of the array On.
    Reset,
    Switch,
    NeedsContext,
    MakesContext,
    Work, ///< A toolkit call that is not set-up. Mode is set for a callback.
    Setup,
    Wait,
    Lost,  ///< The defect Fault happened, and matters if the process goes on.
    Audit, ///< Compares an amount of memory with an earlier one, kept in On.
    Skip,
    Success,   ///< Returns an object that says that all is well.
    Failure,   ///< Returns an empty object, which says that all is not.
    TestFails, ///< Mode is set if the failure is fatal.
    Acts, ///< Does more than log. Recorded only after a handler was entered.
  };

  Kind K = Use;
  uint8_t Mode = 0;
  Cond When;
  const Term *On = nullptr;
  const Family *Of = nullptr;
  const Trace *At = nullptr;
  Guard By;
  uint64_t Part = 0;
  const Defect *Fault = nullptr;
  /// A release that only makes room for a new handle.
  bool IsRenewal = false;

  /// Whether it is a release or an undo that does take place.
  bool isCleanup() const {
    return (K == Release || K == Undo) &&
           ReleaseMode{Mode} != ReleaseMode::Check;
  }
};

/// A wrong step, as opposed to a missing one.
struct Misuse {
  enum Kind {
    DoubleRelease,
    UseAfterRelease,
    LateRelease,
    Mismatch,
    WrongDeleter,
    NullOnly
  };

  Kind K;
  Cond When;
  const Term *On;
  /// What the call takes, or null if it is no release of a modelled resource.
  const Family *Of;
  const Trace *At;
  /// The release or reset that came first.
  const Trace *Earlier = nullptr;
  /// For NullOnly, the test.
  Place Condition;
};

struct Handler {
  Place At;
  Cond Entered;
  /// How many effects came before the `try`, and before the handler.
  size_t TryTime = 0, Time = 0;
  /// A resource that the `try` failed to acquire, and its use afterwards.
  std::optional<size_t> Missing;
  const Trace *Use = nullptr;
};

class Ledger {
public:
  Ledger(Algebra &Alg, Memory &Mem) : Alg(Alg), Mem(Mem) {}

  /// Adds a resource that no path has yet.
  Resource &create(const Family &, const Trace *Origin, bool HasHandle);
  void acquire(Resource &, Cond When);
  Resource &resource(const Term *Handle) { return Resources[Handle->Imm]; }

  /// Carries out \p E, whose operand is \p On, and records it. \p Reached holds
  /// the paths that reach the call, of which E.When is a part.
  void perform(Effect E, const Value &On, Cond Reached);
  void record(const Effect &E) {
    if (E.When)
      Effects.push_back(E);
  }
  void escape(const Value &, EscapeMode, Cond When, llvm::StringRef Why);
  /// Notes that \p New is about to be stored to a cell.
  void noteStore(const Memory::Cell &, const Value &New, Cond When,
                 const Trace *At);
  /// The handles among \p Held that \p By keeps from being released.
  void noteSkipped(const Value &Held, Cond Reached, Cond When, Guard By);

  /// The address of the cell that holds the value of a switch.
  const Term *switchCell(const Family &);
  /// What a switch holds when nobody can be blamed for its value.
  const Term *unsettled() { return Alg.constant(Term::Lowest + 1); }

  /// The latest decision that \p Where lies on one side of, and that \p Accept
  /// takes. Its second argument is that side.
  const Decision *
  guardOf(Cond Where,
          llvm::function_ref<bool(const Decision &, Cond)> Accept) const;
  Guard flagGuarding(Cond Where) const;

  /// The user's field that \p T lies in or was read from, if any.
  const Field *fieldOf(const Term *T) const;
  /// The variable or parameter from which \p T is reached.
  const Term *variableOf(const Term *T) const;
  /// The global variable from which \p T is reached, if any.
  const Global *globalOf(const Term *T) const {
    return variableOf(T)->global();
  }
  /// The name by which the user knows what is at, or came from, \p T.
  llvm::StringRef nameOf(const Term *T) const;

  /// The function being executed, for the names of its parameters.
  const Function *Subject = nullptr;
  std::deque<Resource> Resources;
  std::vector<Effect> Effects;
  std::vector<Misuse> Misuses;
  std::vector<Decision> Decisions;
  std::vector<Handler> Handlers;
  llvm::SmallMapVector<uint64_t, const Family *, 2> Switches;
  /// Where the value that a switch had on entry was put in a variable.
  llvm::SmallDenseMap<const Term *, Cond, 2> Saves;
  /// The heap objects that someone else may hold.
  llvm::DenseMap<const Term *, Cond> Escaped;
  /// The guards under which a handle of the caller's was released.
  std::vector<Place> BorrowedReleases;

private:
  struct Past {
    Cond When;
    const Trace *At = nullptr;
    const Family *Of = nullptr;
  };

  void release(Effect);
  void releaseOwn(const Effect &);
  void releaseInput(Effect);
  void releaseNull(const Effect &, const Term *, Cond Reached);
  void use(Effect);
  void useMissing(const Effect &, const Value &);
  void undo(Effect, const Value &Key);
  void reset(const Effect &);
  void switchTo(const Effect &);
  void forgive(const Effect &);
  void forgiveArrayOf(const Term *Unknown, Cond When);
  void noteField(Resource &, const Term *Address) const;
  bool followsReset(const Effect &) const;
  bool certainlyFollows(Cond Later, Cond Earlier, const Term *On);

  Algebra &Alg;
  Memory &Mem;
  /// The releases of what the caller passed.
  llvm::MapVector<const Term *, Past> ReleasedInputs;
  /// The latest reset, if the device or context has not changed since.
  Past LastReset;
  const Term *ResetContext = nullptr;
  /// Where each heap object's address was stored.
  llvm::DenseMap<const Term *, const Term *> Homes;
  unsigned Epoch = 0;
};

/// Whether \p T is, or lies in, something that the caller can name.
bool comesFromCaller(const Term *T);

/// Calls \p Visit on each handle or object that \p T is, or is computed from.
void forEachReference(const Term *T,
                      llvm::function_ref<void(const Term *)> Visit);

} // namespace cudaleak::flow

#endif // CUDALEAK_FLOW_EXEC_LEDGER_H
