// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Finds the slots that hold each live handle when a function returns.

#include "flow/ownership/Holding.h"

namespace cudaleak::flow {

/// The paths on which all goes well and \p R is left. Wherever an object goes,
/// its fields are still its teardown's to release.
static Cond leftAtEnd(const Execution &Run, const Acquisition &R) {
  return Run.exits().succeeding((R.owed() | (R.Live & R.Enclosed)) &
                                (Run.Returns | Run.Finishes));
}

static bool leadsTo(const Value &V, const Term *Handle, Cond When) {
  return llvm::any_of(V, [&](const Alternative &A) {
    return A.Is->object() == Handle && A.When.meets(When);
  });
}

/// The cells that hold a handle, and that outlive the function.
static llvm::SmallVector<const Term *>
cellsOf(const Execution &Run, const Acquisition &R, Cond Left) {
  llvm::SmallVector<const Term *> Result;
  if (!Left.meets(Run.Held.lookup(R.Handle) | R.Enclosed))
    return Result;
  for (const Term *Cell : R.Cells)
    if ((Run.Names.variableOf(Cell)->K != Term::Local ||
         Cell->object()->K != Term::Local || R.Enclosed) &&
        leadsTo(Run.Mem.read(Cell, Sort::Pointer), R.Handle, Left))
      Result.push_back(Cell);
  // Ex) cudaMalloc(&Block, Size); Weights = Block + WeightsOffset;
  auto IsView = [&](const Term *Cell) {
    return !Run.Mem.read(Cell, Sort::Pointer).is(R.Handle).meets(Left);
  };
  if (!llvm::all_of(Result, IsView))
    llvm::erase_if(Result, IsView);
  return Result;
}

/// Likewise for the key of a registration.
static llvm::SmallVector<const Term *>
cellsOfKey(const Execution &Run, const Acquisition &R, Cond Left) {
  const Term *Key = R.Key.on(Left).only();
  if (!Key || R.isScope() || Key->K == Term::Const)
    return {};
  if (Key->K == Term::Initial && Key->A->userField())
    return {Key->A};
  llvm::SmallVector<const Term *> Result;
  for (const Memory::Cell &C : Run.Mem.cells())
    if (C.Address->object()->K != Term::Local && C.Holds.is(Key).meets(Left))
      Result.push_back(C.Address);
  return Result;
}

/// Ex) void *take() { if (Idle.empty()) return allocate(); void *Block =
/// Idle.back(); Idle.pop_back(); return Block; }
static const Term *poolOf(const Execution &Run, const Acquisition &R) {
  if (!R.Handle || !Run.Result.is(R.Handle))
    return nullptr;
  for (auto [When, T] : Run.Result)
    if (T->K == Term::Initial && T->root() == Run.subject() &&
        (Run.Mem.read(T->A, T->Of).is(Run.Alg.zero()).meets(When) ||
         llvm::any_of(Run.Book.Effects, [&](const Effect &E) {
           return E.K == Effect::Drop && T->isReachedFrom(E.On);
         })))
      return T->A;
  return nullptr;
}

static bool isSharedGlobal(const Term *T) {
  return T->root()->global() && !T->root()->global()->IsThreadLocal;
}

/// Whether \p Cell is an element of a global container that was not there
/// before. Ex) Trace.push_back(Event);  Jobs.emplace(++LastTicket, Block);
static bool isNewElement(const Term *Cell) {
  while (Cell->K == Term::Field)
    Cell = Cell->A;
  if (Cell->K != Term::Index || !isSharedGlobal(Cell) ||
      Cell->A->K != Term::Initial || Cell->A->A->K != Term::Field ||
      Cell->A->A->field().Of != Field::Kind::Elements)
    return false;
  const Term *Number = Cell->B->K == Term::Offset ? Cell->B->A : Cell->B;
  return Number->K == Term::Initial && isSharedGlobal(Number);
}

/// The element that each call adds to a global container, and that leads to \p
/// R.
static const Memory::Cell *appendedCell(const Execution &Run,
                                        const Acquisition &R, Cond Left) {
  auto MaySkip = [](const Variable &V) {
    return V.Otherwise == NoFailure && V.Subject->anyPart([](const Term &T) {
      return isSharedGlobal(&T) || T.IsOpaque;
    });
  };
  for (const Memory::Cell &C : Run.Mem.cells()) {
    if (!C.Writer || !isNewElement(C.Address))
      continue;
    for (auto [When, T] : C.Holds)
      if ((T == R.Handle ||
           llvm::any_of(R.Cells,
                        [&](const Term *Own) { return Own->object() == T; })) &&
          When.meets(Left) && !(When & Left).dependsOn(MaySkip))
        return &C;
  }
  return nullptr;
}

/// Whether a field that the function sets decides if it acquires \p R.
/// Ex) if (Size == Capacity) return; Capacity = Size;
static bool expectsEarlierCall(const Execution &Run, const Acquisition &R,
                               Cond Left) {
  const Cond Decides = R.Acquired.assumingNo(AnyFailure)
                           .restrict(Run.exits().succeeding(Run.Returns));
  return Decides.dependsOn([&](const Variable &V) {
    return V.Subject->anyPart([&](const Term &T) {
      return T.K == Term::Initial && T.isInput() &&
             T.A->object() == Run.subject() &&
             !Run.withoutFailure(Run.Mem.read(T.A, T.Of).is(&T)).meets(Left);
    });
  });
}

static std::optional<Holding> holdingOf(const Execution &Run,
                                        const Acquisition &R, Cond Left) {
  Holding H{.Of = R.Of,
            .Origin = R.Origin,
            .Anchor = R.Anchor,
            .IsKeyed = !R.Handle,
            .IsVague = R.IsVague};
  if (const Memory::Cell *Added = R.Handle && !R.Named.IsGlobal
                                      ? appendedCell(Run, R, Left)
                                      : nullptr) {
    H.Slots = {Run.Names.slotAt(Added->Address)};
    H.Appended = Added->Writer;
    return H;
  }
  llvm::SmallVector<const Term *> Cells =
      R.Handle ? cellsOf(Run, R, Left) : cellsOfKey(Run, R, Left);
  if (const Term *Pool = Cells.empty() ? poolOf(Run, R) : nullptr) {
    Cells = {Pool};
    H.IsPooled = true;
  }
  // Ex) StreamScope() { cudaStreamCreate(&Own); CurrentStream = Own; }
  auto IsThreads = [&](const Term *Cell) {
    const Global *Root = Run.Names.globalOf(Cell);
    return Root && Root->IsThreadLocal;
  };
  if (!llvm::all_of(Cells, IsThreads))
    llvm::erase_if(Cells, IsThreads);
  for (const Term *Cell : Cells) {
    Slot Own = Run.Names.ownedSlotAt(Cell);
    // What a global holds is safe, whatever else holds it.
    if (Own.Root && !H.Slots.empty() && !H.root())
      H.Slots.clear();
    if (!Own || (!H.Slots.empty() && !H.root() != !Own.Root) ||
        llvm::any_of(H.Slots, [&](const Slot &Old) { return Old.isLike(Own); }))
      continue;
    H.Slots.push_back(std::move(Own));
    H.IsPlain = Cell->userField() == Cell;
    H.IsInSubject = Run.Names.variableOf(Cell) == Run.subject();
    H.IsAtKnownIndex = !Cell->anyPart([](const Term &T) {
      return T.K == Term::Index && T.B->K != Term::Const;
    });
  }
  if (H.Slots.empty() || R.Named.IsGlobal)
    return std::nullopt;

  if (H.root()) {
    R.Acquired.forEachTest([&](const Variable &V) {
      V.Subject->anyPart([&](const Term &T) {
        if (T.global() && !llvm::is_contained(H.Guards, T.global()))
          H.Guards.push_back(T.global());
        return false;
      });
    });
  } else if (R.Handle ? R.Anchor && R.Anchor != R.Origin
                      : R.Named.NumFields > 0) {
    H.NumInner = std::max<uint8_t>(R.Named.NumFields, 1);
    if (H.IsKeyed || H.Slots.size() > 1 ||
        H.Slots[0].Path.size() <= H.NumInner || R.Enclosed.meets(Left))
      return std::nullopt;
  }
  H.IsRepeated = R.Handle && H.IsInSubject && H.NumInner == 0 &&
                 !Run.F.is(Function::Constructor | Function::Assignment) &&
                 expectsEarlierCall(Run, R, Left);
  return H;
}

/// Divides \p Left if each path puts the handle in just one of several fields.
/// Ex) (IsInput ? Source : Target) = Buffer;
static llvm::SmallVector<Cond, 2> byField(const Execution &Run,
                                          const Acquisition &R, Cond Left) {
  if (R.Fields.size() < 2)
    return {Left};
  llvm::SmallMapVector<const Field *, Cond, 2> Paths;
  for (const Term *Cell : cellsOf(Run, R, Left))
    Paths[Run.Names.fieldOf(Cell)] |=
        Left & Run.Mem.read(Cell, Sort::Pointer).is(R.Handle);
  llvm::SmallVector<Cond, 2> Parts;
  Cond Seen;
  for (auto [Part, When] : Paths) {
    if (!When || When.meets(Seen))
      return {Left};
    Seen |= When;
    Parts.push_back(When);
  }
  return Parts.size() > 1 ? Parts : llvm::SmallVector<Cond, 2>{Left};
}

std::vector<Holding> holdingsOf(const Execution &Run) {
  std::vector<Holding> Result;
  for (const Acquisition &R : Run.Book.Acquisitions)
    if (const Cond Left = leftAtEnd(Run, R))
      for (const Cond Part : byField(Run, R, Left))
        if (std::optional<Holding> H = holdingOf(Run, R, Part))
          Result.push_back(std::move(*H));
  return Result;
}

std::vector<Refill> refillsOf(const Execution &Run) {
  std::vector<Refill> Result;
  if (Run.F.is(Function::Constructor | Function::Assignment))
    return Result;
  for (const Acquisition &R : Run.Book.Acquisitions) {
    const Term *Cell = R.Holder;
    if (!Cell || Cell->userField() != Cell || Cell->object() != Run.subject() ||
        (R.Anchor != R.Origin && Cell->A != Run.subject()))
      continue;
    const Cond Left = leftAtEnd(Run, R);
    const Term *Old = Run.Alg.initial(Cell, Sort::Pointer);
    if (!Left.meets(Run.Mem.read(Cell, Sort::Pointer).is(R.Handle)) ||
        llvm::any_of(Run.Book.Effects, [&](const Effect &E) {
          return E.disposesOf(Old) && E.When.meets(Left);
        }))
      continue;
    const bool IsTested = Run.Alg.isTested(Old);
    if ((!IsTested || Left.meets(~Run.Alg.equals(Old, 0))) && !Run.keeps(Old))
      Result.push_back({&Cell->field(), R.Of, R.Origin, IsTested,
                        IsTested && !Left.meets(Run.Alg.equals(Old, 0)),
                        R.Anchor != R.Origin});
  }
  return Result;
}

} // namespace cudaleak::flow
