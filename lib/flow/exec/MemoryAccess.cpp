// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Loads, stores, fills and copies.

#include "flow/exec/MemoryAccess.h"
#include "flow/exec/Escapes.h"

namespace cudaleak::flow {

/// Whether an object is one that this function or its callers keep track of.
static bool isFollowed(const Term *Object) {
  return Object->K == Term::Local || Object->K == Term::Heap ||
         comesFromCaller(Object);
}

static void noteField(const Execution &Run, Acquisition &R,
                      const Term *Address) {
  const Field *Part = Run.Names.fieldOf(Address);
  if ((Part || Run.Names.globalOf(Address) ||
       Address->object()->K == Term::Heap) &&
      !llvm::is_contained(R.Cells, Address))
    R.Cells.push_back(Address);
  if (!Part || llvm::is_contained(R.Fields, Part))
    return;
  R.Anchor = R.Anchor ? R.Anchor : R.Origin;
  R.Fields.push_back(Part);
}

/// Notes that \p Cell is about to hold \p T.
static void noteHolder(Execution &Run, const Term *Cell, const Term *T,
                       const Trace *At) {
  if (T->K == Term::Heap && !Cell->isReachedFrom(T)) {
    Run.Names.notePointer(T, Cell);
    // The handles in a container move with it.
    if (T->isHeap(HeapMode::Storage) && Cell->userField())
      Run.Mem.forEachCell(T, [&](const Memory::Cell &Element) {
        for (auto [Where, Held] : Element.Holds)
          if (Held->K == Term::Handle)
            noteField(Run, Run.Book.of(Held), Element.Address);
      });
  }
  // Ex) Start = static_cast<char *>(Block) + Offset;
  if (T->K == Term::Index && T->A->K == Term::Handle &&
      Run.Book.of(T->A).kind().IsMemory)
    noteField(Run, Run.Book.of(T->A), Cell);
  if (T->K != Term::Handle)
    return;
  Acquisition &R = Run.Book.of(T);
  // Ex) After a store to `Events[N - 1]`, a loop up to N does run.
  if (Cell->K == Term::Index && Cell->B->K == Term::Offset)
    R.giveUp(Run.Alg.less(Cell->B, 0), {Reason::NegativeIndex, At});
  if (const llvm::StringRef Name = Run.nameOf(Cell); !Name.empty()) {
    R.Holder = Cell;
    if (!R.FirstHolder) {
      R.FirstHolder = Cell;
      R.Name = Name;
    }
  }
  noteField(Run, R, Cell);
}

/// Notes the live handles in \p C that \p New is about to replace.
static void noteOverwrites(Ledger &Book, const Memory::Cell &C,
                           const Value &New, Cond When, const Trace *At) {
  const bool StoresCounted = llvm::any_of(New, [&](const Alternative &A) {
    return A.Is->K == Term::Handle && Book.of(A.Is).isCounted();
  });
  for (auto [Guard, T] : C.Holds) {
    if (T->K != Term::Handle)
      continue;
    Acquisition &Old = Book.of(T);
    Cond Replaced = When & Guard & Old.Live;
    // A pointer that is moved along still leads to the handle.
    for (auto [Where, Now] : New)
      forEachReference(Now, [&](const Term *Base) {
        if (Base == T)
          Replaced -= Where;
      });
    if (!Replaced)
      continue;
    if (At && (C.Address == Old.FirstHolder || C.Address == Old.Holder)) {
      Old.Overwrites.push_back({Replaced, At});
      Old.IsTakenOut |= At->Inner && !At->IsImplicit && New.only() &&
                        New.only()->K == Term::Const;
    }
    if (StoresCounted && Old.isCounted())
      Old.giveUp(Replaced, {Reason::SameReference, At});
  }
}

static void noteStore(Execution &Run, const Memory::Cell &C, const Value &New,
                      Cond When, const Trace *At) {
  const Term *Object = C.Address->object();
  if (const Cond Foreign =
          isFollowed(Object) ? Run.Book.Escaped.lookup(Object) & When : When) {
    // Wherever the object is, its field is its teardown's to release.
    llvm::SmallVector<std::pair<Acquisition *, Cond>, 1> Enclosed;
    for (auto [Guard, T] : New)
      if (T->K == Term::Handle && C.Address->userField())
        Enclosed.emplace_back(&Run.Book.of(T),
                              Foreign & Guard & Run.Book.of(T).owed());
    escape(Run.Book, Run.Mem, New, EscapeMode::Keep, Foreign,
           {isFollowed(Object) ? Reason::EscapedObject : Reason::UnknownObject,
            At});
    for (auto [R, Where] : Enclosed)
      R->Enclosed |= Where;
  }
  for (auto [Guard, T] : New) {
    noteHolder(Run, C.Address, T, At);
    if (T->K == Term::Initial && T->A->isSwitchCell() && T->A != C.Address)
      Run.Book.Saves[T] |= When & Guard;
  }
  noteOverwrites(Run.Book, C, New, When, At);
}

/// Gives up on what is stored in an object on the paths where there is none.
/// Ex) Page = malloc(sizeof *Page); cudaMalloc(&Page->Data, Size);
static void noteIfNull(Execution &Run, const Term *Object, const Value &New,
                       Cond When, const Trace *At) {
  if (Object->K == Term::Const || Object->isHeap(HeapMode::Nullable))
    for (auto [Guard, T] : New)
      if (T->K == Term::Handle ||
          (T->K == Term::Heap && Object->K == Term::Const))
        escape(Run.Book, Run.Mem, T, EscapeMode::Keep,
               When & Guard & Run.Alg.equals(Object, 0),
               {Reason::NullObject, At});
}

/// Whether the alternatives of a value may decide the fate of a handle.
static bool isWorthFollowing(const Value &V, const Term *Address, Sort Of) {
  const bool IsLocalFlag =
      Address && Address->object()->K == Term::Local &&
      llvm::all_of(V, [](const Alternative &A) {
        return A.Is->K == Term::Const ||
               (A.Is->K == Term::Initial && A.Is->IsInternal);
      });
  return (Address && Address->isSwitchCell()) || IsLocalFlag ||
         Of == Sort::Status || llvm::any_of(V, [](const Alternative &A) {
           return A.Is->object()->K == Term::Handle || A.Is->Of == Sort::Status;
         });
}

/// One unknown in place of the alternatives of \p V, unless they are worth
/// following. \p Address is where it is kept, if that is known.
Value MemoryAccess::widen(const Value &V, const Term *Address, Sort Of) {
  if (isWorthFollowing(V, Address, Of))
    return V;
  Term Unknown{.K = Term::Symbol,
               .Mode = Term::Widened,
               .Of = Of,
               .Min = Term::Highest,
               .Max = Term::Lowest};
  for (auto [Guard, T] : V) {
    Unknown.Min = std::min(Unknown.Min, T->Min);
    Unknown.Max = std::max(Unknown.Max, T->Max);
    if (Of == Sort::Pointer || Of == Sort::Unsigned)
      escape(Run.Book, Run.Mem, T, EscapeMode::Keep, Cond::always(),
             {Reason::WidenedPointer});
  }
  return Run.Alg.fresh(Unknown);
}

Value MemoryAccess::load(const Value &Address, Sort Of) {
  Value Loaded;
  for (auto [Guard, T] : Address) {
    if (T->K == Term::Const)
      Loaded.add(Guard, Run.Alg.symbol(Term::Opaque, Of));
    else
      Loaded.add(Guard, Run.Mem.read(T, Of));
  }
  Loaded = Run.Alg.limit(Loaded.on(Flow.running()));
  if (Loops.Depth > 0 && llvm::any_of(Loaded, [](const Alternative &A) {
        return A.Is->K == Term::Heap;
      }))
    for (auto [Guard, T] : Address)
      if (T->array())
        Loops.Lists.insert(T->array());
  if (Level == Detail::Full || Loaded.only())
    return Loaded;
  Loaded = widen(Loaded, Address.only(), Of);
  // Reading it again has to give the same.
  if (Address.only() && Loaded.only())
    Run.Mem.write(Run.Mem.cell(Address.only(), Of), Loaded,
                  storeGuard(Address.only(), Cond::always()), nullptr);
  return Loaded;
}

/// Where no other path can still see the cell, a store need not say which paths
/// it is for. That keeps the conditions of straight code small.
Cond MemoryAccess::storeGuard(const Term *Address, Cond When) const {
  const bool OthersSeeIt =
      Flow.numWaiting() > 0 || (Address->object()->K != Term::Local &&
                                (Run.Returns || Run.Throws || Run.Finishes));
  return OthersSeeIt ? Flow.running() & When : When;
}

void MemoryAccess::store(const Value &Address, const Value &New, Sort Of,
                         Cond When, bool IsStep, const Trace *At) {
  for (auto [Guard, T] : Address) {
    const Cond Here = When & Guard;
    if (!Here.meets(Flow.running()))
      continue;
    noteIfNull(Run, T->object(), New, Here & Flow.running(), At);
    if (T->object()->K == Term::Const)
      continue;
    Memory::Cell &C = Run.Mem.cell(T, Of);
    const Cond Where = storeGuard(T, Here);
    if (Level != Detail::Full && !Where.isAlways() && !C.Holds.only())
      C.Holds = widen(C.Holds, T, Of);
    const Cond Storing = Here & Flow.running();
    // What the analysis has lost sight of may well keep a callee from storing.
    for (auto [Held, Old] : C.Holds)
      if (Old->K == Term::Handle && When.dependsOn(isWidenedTest))
        Run.Book.of(Old).giveUp(Storing & Held, {Reason::MayBeReplaced, At});
    noteStore(Run, C, New, Storing, At);
    for (auto [Held, Stored] : New)
      if (Stored->K == Term::Handle && (T->K != Term::Local || Loops.Depth > 0))
        Run.Book.of(Stored).MayBeListed = true;
    if (Loops.Depth > 0 && IsStep)
      Loops.Steps.emplace_back(&C, C.Holds);
    if (const Term *Array = T->array();
        Array && Loops.Depth > 0 && !llvm::is_contained(Loops.Arrays, Array))
      Loops.Arrays.push_back(Array);
    Run.Mem.write(C, New, Where, At);
  }
}

void MemoryAccess::fill(const Value &Address, FillMode Mode, Cond When) {
  auto IsLive = [&](const Term *T) {
    T = T->object();
    return T->K == Term::Handle ? Run.Book.of(T).Live
                                : Cond::when(T->K == Term::Heap);
  };
  for (auto [Guard, T] : Address) {
    if (T->object()->K == Term::Const)
      continue;
    // The flags beside a handle say whether it is owned, so they stay too.
    bool HoldsHandle = false;
    if (Mode == FillMode::Havoc)
      Run.Mem.forEachCell(T, [&](const Memory::Cell &C) {
        for (auto [Where, Held] : C.Holds)
          HoldsHandle |= C.Address->K == Term::Field && C.Address != T &&
                         (Where & IsLive(Held)).meets(Flow.running());
      });
    if (!HoldsHandle)
      Run.Mem.fill(T, Mode, storeGuard(T, When & Guard), [&](const Term *Held) {
        return Mode == FillMode::Havoc ? IsLive(Held) : Cond();
      });
  }
}

Value MemoryAccess::clone(const Value &Array) {
  Value Result;
  for (auto [Guard, Old] : Array) {
    if (!Old->isHeap(HeapMode::Storage)) {
      Result.add(Guard, Old);
      continue;
    }
    const Term *New = Run.Alg.fresh(*Old);
    fill(New, Run.Mem.background(Old, Guard & Flow.running()).first, Guard);
    Run.Mem.forEachCell(Old, [&](const Memory::Cell &C) {
      store(Run.Mem.rebase(C.Address, Old, New), C.Holds.on(Flow.running()),
            C.Of, Guard,
            /*IsStep=*/false, nullptr);
    });
    Result.add(Guard, New);
  }
  return Result;
}

void MemoryAccess::copy(const Value &To, const Value &From, Cond When,
                        const Trace *At) {
  Memory &Mem = Run.Mem;
  const Cond Running = Flow.running();
  for (auto [FromGuard, Source] : From) {
    llvm::SmallVector<Memory::Cell> Written;
    Mem.forEachCell(Source, [&](const Memory::Cell &C) {
      if (Memory::isInObject(C.Address, Source))
        Written.push_back(C);
    });
    for (auto [ToGuard, Target] : To) {
      const Cond Here = When & FromGuard & ToGuard;
      if (Target == Source || Target->object()->K == Term::Const ||
          !Here.meets(Running))
        continue;
      const auto [Mode, Original] = Mem.background(Source, Here & Running);
      if (!isFollowed(Target->object()))
        escape(Run.Book, Mem, Source, EscapeMode::Contents, Here & Running,
               {Reason::UnknownObject, At});
      Mem.fill(
          Target, Mode, storeGuard(Target, Here),
          [](const Term *) { return Cond(); }, Original);
      for (const Memory::Cell &C : Written)
        store(Mem.rebase(C.Address, Source, Target), C.Holds.on(Running), C.Of,
              Here, /*IsStep=*/false, At);
    }
  }
}

} // namespace cudaleak::flow
