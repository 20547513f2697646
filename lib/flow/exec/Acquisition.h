// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// One handle or activation, and the paths on which it is in each state.

#ifndef CUDALEAK_FLOW_EXEC_ACQUISITION_H
#define CUDALEAK_FLOW_EXEC_ACQUISITION_H

#include "flow/symbolic/Term.h"

namespace cudaleak::flow {

/// Why, and where, the analysis gives up on a handle.
struct Cause {
  Reason Why = {};
  const Trace *At = nullptr;
  /// If it is given to a call there: as which argument, as a row counts them.
  std::optional<uint8_t> Argument;
};

/// The test of a flag that decides whether a release runs.
/// Ex) if (OwnsBuffer) cudaFree(Buffer);
struct Guard {
  Place At;
  /// It tests just for truth, and not against a number.
  bool TestsTruth = false;
  /// The release runs if the flag is false.
  bool WantsZero = false;
};

/// A step that is taken on some paths.
struct Step {
  Cond When;
  const Trace *At = nullptr;
};

/// A map, by the field or global that holds it, and the unit that adds a key.
struct KeyUse {
  uint64_t Slot = 0;
  const Unit *In = nullptr;

  bool operator==(const KeyUse &) const = default;
};

/// The terms that one call made, by Term::Id.
struct TermRange {
  unsigned Begin = 0, End = 0;
  bool contains(unsigned Id) const { return Begin <= Id && Id < End; }
};

/// How far the path to a handle has been named.
struct Reach {
  uint8_t NumFields = 0;
  bool IsGlobal = false;
};

/// What one execution of an acquiring or activating call produced. A loop that
/// is run twice produces two.
class Acquisition {
public:
  struct Doubt {
    Cond When;
    Cause Because;
  };

  const Family *Of = nullptr;
  /// Null for a scope or a registration, which has a key instead.
  const Term *Handle = nullptr;
  Value Key;
  /// The calls down to the one that acquires. No two acquisitions share it.
  const Trace *Origin = nullptr;
  /// The part of Origin that starts in the function that put it in a field.
  const Trace *Anchor = nullptr;

  /// Of the paths that acquire it, those that still hold it, those that have
  /// released it, and those on which a reset has.
  Cond Acquired, Live, Released, Swept;
  /// Where it is released after it was lent.
  Cond Reclaimed;
  /// Where it is given up only because an object that holds it escapes.
  Cond Enclosed;

  llvm::StringRef Name;
  /// The first and the latest named address that it was stored to.
  const Term *FirstHolder = nullptr, *Holder = nullptr;
  /// All the user's fields that it was stored in.
  llvm::SmallVector<const Field *, 1> Fields;
  /// The cells of those, and of globals.
  llvm::SmallVector<const Term *, 1> Cells;
  /// How much of its slot a callee has named: the most fields, and whether a
  /// global.
  Reach Named;
  /// The maps that it is a key of.
  llvm::SmallVector<KeyUse, 0> KeyOf;
  llvm::SmallVector<Step, 1> Overwrites, Releases;
  /// If a callee acquires it, the other values that come from that call.
  TermRange Companions;
  /// The latest reset.
  const Trace *Sweeper = nullptr;
  /// The flag that kept a release from it.
  Guard SkippedBy;
  /// The functions, this one or callees, that leave this scope open although
  /// their own code suggests that they should close it.
  llvm::SmallVector<const Function *, 0> LeftOpenBy;
  /// The inputs that a callee tests before it acquires, of which its summary
  /// says nothing.
  llvm::SmallVector<const Term *, 0> Unsaid;
  /// For a scope, how many effects came before it was last closed.
  size_t UndoTime = 0;
  /// How many effects, and changes of device or context, came before it.
  size_t Time = 0;
  unsigned Epoch = 0;
  /// The device that was current, if this function had chosen it.
  const Term *Device = nullptr;
  /// For a scope, how many of Ledger::Calls came before it.
  size_t NumCalls = 0;
  /// It comes from an allocator that decides, by state which is not followed,
  /// whether and what to acquire. Ex) return UsesPool ? fromPool(N) :
  /// fromDevice(N);
  bool IsVague = false;
  /// A callee acquires it or not by tests that its summary leaves out.
  bool HasHiddenTests = false;
  /// It is acquired by recorded work, and so once for each time that is run.
  bool IsRecorded = false;
  /// This function takes it from its holder and releases it.
  bool IsReleasedByValue = false;
  /// It is put in a global or a field only if some state says that it is
  /// needed.
  bool IsLazy = false;
  /// It is a scope that this function fails to close, so that no caller can.
  bool IsAbandoned = false;
  /// It is a scope of the kind AcquireMode::IntoHandle.
  bool FillsHandle = false;
  /// A callee emptied its holder, as `unique_ptr::release` does.
  bool IsTakenOut = false;
  /// It has been in an array or an object, or a loop has moved it.
  bool MayBeListed = false;
  /// It is counted, and a reference besides this one is released through it.
  bool IsOverReleased = false;

  const model::Resource &kind() const { return Of->Resource; }
  bool isCounted() const {
    return kind().Lifetime == model::Resource::Kind::Counted;
  }
  bool isScope() const {
    return kind().Lifetime == model::Resource::Kind::Scope;
  }

  /// Stops holding this function responsible on some paths. This and lend() are
  /// the only ways to do so, so that the user can always be told why.
  void giveUp(Cond When, Cause Because) {
    doubt(GivenUp, Doubts, When, Because);
  }
  /// Like giveUp(), until endLoans().
  void lend(Cond When, Cause Because) { doubt(Lent, Loans, When, Because); }
  /// Says that those who were given the handle only borrowed it.
  void endLoans() {
    Lent = {};
    Loans.clear();
  }

  Cond givenUp() const { return GivenUp; }
  Cond lent() const { return Lent; }
  /// Where this function is responsible for it.
  Cond owed() const { return Live - GivenUp - Lent; }
  /// The calls of giveUp(), then of lend(), that added a path.
  auto doubts() const { return llvm::concat<const Doubt>(Doubts, Loans); }

private:
  static void doubt(Cond &Paths, std::vector<Doubt> &Log, Cond When,
                    Cause Because) {
    const Cond Before = std::exchange(Paths, Paths | When);
    if (Paths != Before)
      Log.push_back({When, Because});
  }

  Cond GivenUp, Lent;
  std::vector<Doubt> Doubts, Loans;
};

/// A handle that a callee leaves where its caller can reach it, but of which
/// its summary does not tell.
struct Withheld {
  const Family *Of = nullptr;
  const Trace *Origin = nullptr;
  Cause Because;
};

} // namespace cudaleak::flow

#endif // CUDALEAK_FLOW_EXEC_ACQUISITION_H
