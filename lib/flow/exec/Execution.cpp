// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Answers questions about the end of a function's paths.

#include "flow/exec/Execution.h"
#include "flow/exec/Escapes.h"
#include "llvm/ADT/SetVector.h"

namespace cudaleak::flow {

Cond Execution::failed(size_t Time) const {
  for (auto [Since, Paths] : llvm::reverse(Failures))
    if (Since <= Time)
      return Paths;
  return {};
}

Cond Execution::notUnwinding(Cond C) const {
  llvm::SmallVector<const Term *, 2> Counts;
  C.forEachTest([&](const Variable &V) {
    if (isUnwindingTest(V))
      Counts.push_back(V.Subject);
  });
  for (const Term *Count : Counts)
    C &= Alg.equals(Count, 0);
  return C;
}

llvm::DenseMap<const Term *, Cond>
Execution::reachable(bool SharedObjectsLive) const {
  llvm::DenseMap<const Term *, Cond> Found;
  llvm::SmallVector<const Term *> Work;
  auto Reach = [&](const Value &V, Cond When) {
    for (auto [Guard, Whole] : V)
      forEachReference(Whole, [&](const Term *Part) {
        const Term *T = Part->object();
        if (T->K != Term::Handle && T->K != Term::Heap && T->K != Term::Local)
          return;
        if (const Cond New = (When & Guard) - Found[T]) {
          Found[T] |= New;
          Work.push_back(T);
        }
      });
  };

  for (const Memory::Cell &C : Mem.cells()) {
    const Term *Object = C.Address->object();
    const Term *Root = Object->root();
    if (Object->K == Term::Heap) {
      if (SharedObjectsLive && Object->isHeap(HeapMode::Shared))
        Reach(Object, Cond::always());
    } else if (Object->K == Term::Local) {
      Reach(C.Holds, Spins);
    } else if (Root->K == Term::Param && Root->Imm == 0 &&
               F.is(Function::Constructor | Function::HasResultSlot)) {
      // An object whose constructor throws is never destroyed.
      Reach(C.Holds, ~Throws);
    } else {
      Reach(C.Holds, Cond::always());
    }
  }
  Reach(Result, Returns);
  while (!Work.empty()) {
    const Term *Object = Work.pop_back_val();
    Mem.forEachCell(
        Object, [&](const Memory::Cell &C) { Reach(C.Holds, Found[Object]); });
  }
  return Found;
}

llvm::SmallVector<const Term *> Execution::sharedObjects() const {
  llvm::SetVector<const Term *, llvm::SmallVector<const Term *>> Shared;
  for (const Memory::Cell &C : Mem.cells())
    if (C.Address->object()->isHeap(HeapMode::Shared))
      Shared.insert(C.Address->object());
  return Shared.takeVector();
}

bool Execution::keeps(const Term *Old) const {
  return Result.is(Old) ||
         llvm::any_of(Mem.cells(), [&](const Memory::Cell &C) {
           return C.Address != Old->A &&
                  C.Address->object()->K != Term::Local && C.Holds.is(Old);
         });
}

} // namespace cudaleak::flow
