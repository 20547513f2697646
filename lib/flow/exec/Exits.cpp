// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Says how a function's paths end, and what is still held there.

#include "flow/exec/Execution.h"

namespace cudaleak::flow {

bool isAboutUnwinding(const Variable &V) {
  return V.Subject->anyPart(
      [](const Term &T) { return T.K == Term::Unwinding; });
}

Cond Execution::notUnwinding(Cond C) {
  llvm::SmallVector<const Term *, 2> Counts;
  C.forEachTest([&](const Variable &V) {
    if (isAboutUnwinding(V))
      Counts.push_back(V.Subject);
  });
  for (const Term *Count : Counts)
    C &= Alg.equals(Count, 0);
  return C;
}

Cond Execution::onShutdown(Cond C) {
  // The value of cudaErrorCudartUnloading and of CUDA_ERROR_DEINITIALIZED.
  constexpr int64_t ShutdownError = 4;
  llvm::SmallPtrSet<const Term *, 4> Statuses;
  C -= C.barring(Unlikely);
  C.forEachTest([&](const Variable &V) {
    if (V.Subject->isSymbol(Term::CleanupStatus) && V.Bound == ShutdownError)
      Statuses.insert(V.Subject);
  });
  for (const Term *Status : Statuses)
    C &= Alg.equals(Status, 0) | Alg.equals(Status, ShutdownError);
  return C;
}

Cond Execution::errorExits() {
  const Function &F = *Book.Subject;
  Cond Errors = Throws | (Returns & Failed);
  if (F.is(Function::HasResultSlot)) {
    Cond Successes;
    for (const Effect &E : Book.Effects) {
      if (E.K == Effect::Success)
        Successes |= E.When;
      else if (E.K == Effect::Failure)
        Errors |= Returns & E.When;
    }
    return Successes ? Errors | (Returns - Successes) : Errors;
  }
  if (!F.is(Function::ReturnsValue))
    return Errors;
  for (auto [Guard, T] : Result) {
    Cond Fails;
    if (F.is(Function::Main) || F.Result == Sort::Status)
      Fails = ~Alg.equals(T, 0);
    else if (F.Result == Sort::Bool || F.Result == Sort::Pointer)
      Fails = Cond::when(T->isZero());
    else // Negative, or as in `if (int Code = step()) return Code;`.
      Fails = Cond::when(T->Max < 0 || (T->isSymbol(Term::Opaque) && T->From &&
                                        Alg.isTested(T) &&
                                        !(Guard & Returns & Alg.equals(T, 0))));
    Errors |= Returns & Guard & Fails;
  }
  return Errors;
}

llvm::DenseMap<const Term *, Cond>
Execution::reachable(bool SharedObjectsLive) {
  llvm::DenseMap<const Term *, Cond> Held;
  llvm::SmallVector<const Term *> Work;
  auto Reach = [&](const Value &V, Cond When) {
    for (auto [Guard, Whole] : V)
      forEachReference(Whole, [&](const Term *Part) {
        const Term *T = Part->object();
        if (T->K != Term::Handle && T->K != Term::Heap && T->K != Term::Local)
          return;
        if (const Cond New = (When & Guard) - Held[T]) {
          Held[T] |= New;
          Work.push_back(T);
        }
      });
  };

  const Function &F = *Book.Subject;
  for (const Memory::Cell &C : Mem.cells()) {
    const Term *Object = C.Address->object();
    const Term *Root = Object->root();
    if (Object->K == Term::Heap) {
      if (SharedObjectsLive && HeapMode{Object->Mode} == HeapMode::Shared)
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
    Mem.forEachCell(Object,
                    [&](Memory::Cell &C) { Reach(C.Holds, Held[Object]); });
  }
  return Held;
}

} // namespace cudaleak::flow
