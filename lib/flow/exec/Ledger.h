// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// The record of what a function acquires and does.

#ifndef CUDALEAK_FLOW_EXEC_LEDGER_H
#define CUDALEAK_FLOW_EXEC_LEDGER_H

#include "flow/exec/Effect.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SmallPtrSet.h"

namespace cudaleak::flow {

/// Lifecycle.h and Escapes.h keep it.
struct Ledger {
  /// The use of a variable that holds a handle on only some paths.
  struct PartialUse {
    Value On;
    Cond When;
    const Trace *At = nullptr;
    /// How many handlers had been entered.
    size_t NumHandlers = 0;
  };

  /// The releases so far of something that the caller passed.
  struct Past {
    Cond When;
    const Trace *At = nullptr;
    const Family *Of = nullptr;
  };

  struct Attachment {
    Value Held, To;
    Cond When;
    const Trace *At = nullptr;
  };

  std::deque<Acquisition> Acquisitions;
  /// In order. A number of effects serves as a time.
  std::vector<Effect> Effects;
  std::vector<Conflict> Conflicts;
  /// Recorded only once a handler has been entered.
  std::vector<PartialUse> PartialUses;
  std::vector<Attachment> Attachments;
  /// The paths of each call that the user makes once a scope has been opened.
  std::vector<Cond> Calls;
  bool HasScope = false;
  /// The heap objects that some path frees.
  llvm::SmallPtrSet<const Term *, 2> Freed;
  std::vector<Withheld> WithheldByCallees;
  llvm::MapVector<const Term *, Past> ReleasedInputs;
  /// The switches that are read or set, by Family::Id.
  llvm::SmallMapVector<uint64_t, const Family *, 2> Switches;
  /// Where the value that a switch had on entry was put in a variable.
  llvm::SmallDenseMap<const Term *, Cond, 2> Saves;
  /// The heap objects that someone else may hold.
  llvm::DenseMap<const Term *, Cond> Escaped;
  /// The guards under which a handle of the caller's was released.
  std::vector<Place> BorrowedReleases;

  Acquisition &of(const Term *Handle) {
    assert(Handle->K == Term::Handle);
    return Acquisitions[Handle->Imm];
  }
  const Acquisition &of(const Term *Handle) const {
    assert(Handle->K == Term::Handle);
    return Acquisitions[Handle->Imm];
  }
  void record(const Effect &E) {
    if (E.When)
      Effects.push_back(E);
  }
  /// The paths on which work is done between two times.
  Cond workAfter(size_t Time, size_t End = SIZE_MAX) const {
    Cond Works;
    for (const Effect &E :
         llvm::ArrayRef(Effects).take_front(End).drop_front(Time))
      if (E.isWork())
        Works |= E.When;
    return Works;
  }
};

} // namespace cudaleak::flow

#endif // CUDALEAK_FLOW_EXEC_LEDGER_H
