// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// The part of the ledger that follows who holds a handle, and lets go of those
/// whose holder is not known.

#include "flow/exec/Ledger.h"
#include "llvm/ADT/STLExtras.h"

namespace cudaleak::flow {

/// How many heap objects a name or a field is looked for behind.
static constexpr unsigned MaxHops = 4;

bool comesFromCaller(const Term *T) {
  for (; T->parent(); T = T->parent())
    if (T->K == Term::Initial && T->B)
      return false;
  return T->K == Term::Param || T->K == Term::Global;
}

void forEachReference(const Term *T,
                      llvm::function_ref<void(const Term *)> Visit) {
  if (T->K == Term::Arith && Operator{T->Mode} == Operator::Query &&
      T->Of != Sort::Pointer)
    return;
  if (T->K == Term::Offset || T->K == Term::Arith) {
    forEachReference(T->A, Visit);
    if (T->B)
      forEachReference(T->B, Visit);
  } else if (T->K == Term::Index) {
    // A pointer to one element leads to them all.
    Visit(T->A);
  } else if (T->K != Term::Const && T->Of != Sort::Bool &&
             T->Of != Sort::Status) {
    Visit(T);
  }
}

void Ledger::escape(const Value &V, EscapeMode Mode, Cond When,
                    llvm::StringRef Why) {
  if (Mode == EscapeMode::Share) {
    // A new object stays in view, so that a cycle through it can be found.
    const Term *Object = V.only();
    if (!Object || Object->K != Term::Heap)
      return escape(V, EscapeMode::Keep, When, "held by a shared_ptr");
    const_cast<Term *>(Object)->Mode = static_cast<uint8_t>(HeapMode::Shared);
    return;
  }
  llvm::SmallDenseMap<const Term *, Cond> Seen;
  llvm::SmallVector<std::pair<const Term *, Cond>> Work;
  auto Add = [&](const Value &Held, Cond Where) {
    for (auto [Guard, Whole] : Held)
      forEachReference(Whole, [&](const Term *T) {
        if (const Cond New = (Where & Guard) - Seen[T]) {
          Seen[T] |= New;
          Work.emplace_back(T, New);
        }
      });
  };
  auto Excuse = [&](Resource &R, Cond Where, bool IsDirect = false) {
    if (IsDirect)
      R.Enclosed -= Where;
    else if (!R.Fields.empty())
      R.Enclosed |= (Where & R.owed());
    (Mode == EscapeMode::Lend ? R.Lent : R.Excused) |= Where;
    R.Excuse = Why;
  };

  Add(V, When);
  const size_t NumDirect = Work.size();
  for (size_t I = 0; I < Work.size(); ++I) {
    const auto [T, Where] = Work[I];
    const bool OnlyContents = Mode == EscapeMode::Contents && I < NumDirect;
    const Term *Object = T->object();
    if (Object->K == Term::Handle && !OnlyContents)
      Excuse(resource(Object), Where, I < NumDirect);
    if (Object->K == Term::Heap && !OnlyContents)
      Escaped[Object] |= Where;
    if (T->K == Term::Initial && I < NumDirect)
      forgiveArrayOf(T, Where);
    if (comesFromCaller(T)) {
      record({.K = Effect::Escape,
              .Mode = static_cast<uint8_t>(Mode == EscapeMode::Contents &&
                                                   !OnlyContents
                                               ? EscapeMode::Keep
                                               : Mode),
              .When = Where,
              .On = T});
      // What was released may have been replaced.
      for (auto &[Input, Earlier] : ReleasedInputs)
        if (Input->isReachedFrom(T))
          Earlier.When -= Where;
      for (Resource &R : Resources)
        if (R.Holder && R.Holder->object() != Object &&
            R.Holder->isReachedFrom(T))
          Excuse(R, Where);
    }
    if (const Term *Original = Mem.copiedFrom(T))
      Add(Original, Where);
    Mem.forEachCell(T, [&](Memory::Cell &C) {
      for (auto [Guard, Held] : C.Holds) {
        // A handle that was released may have been replaced too.
        if (Held->K == Term::Handle)
          resource(Held).Released -= Where & Guard;
      }
      Add(C.Holds, Where);
    });
  }
}

/// An element that is not known may be any of the array's handles.
void Ledger::forgiveArrayOf(const Term *Unknown, Cond When) {
  const Term *Address = Unknown->A;
  const bool AtKnownIndex = !Address->anyPart([](const Term &T) {
    return T.K == Term::Index && T.B->K != Term::Const;
  });
  if (!Unknown->IsInternal && AtKnownIndex)
    return;
  const Term *Array = Address;
  while (Array->K == Term::Field)
    Array = Array->A;
  const Term *Part = Address->userField();
  // That it may be null says nothing of the handles that it stands for.
  forgive({.K = Effect::Forgive,
           .When = When.forSome([&](const Variable &V) {
             return V.Subject == Unknown || V.Subject->IsBlurred;
           }),
           .On = Array->K == Term::Index ? Array->A : Array,
           .Part = Part ? static_cast<uint64_t>(Part->Imm) : 0});
}

void Ledger::forgive(const Effect &E) {
  Mem.forEachCell(E.On, [&](Memory::Cell &C) {
    const Term *Part = C.Address->userField();
    if (Part && Part->isReachedFrom(E.On) &&
        static_cast<uint64_t>(Part->Imm) != E.Part)
      return;
    for (auto [Guard, T] : C.Holds) {
      if (T->K == Term::Handle) {
        resource(T).Excused |= E.When & Guard;
        resource(T).Excuse = "its array is released by a computed index";
      } else if (T->K == Term::Heap &&
                 !(E.When & Guard).implies(Escaped.lookup(T))) {
        escape(T, EscapeMode::Keep, E.When & Guard,
               "its array is released by a computed index");
      }
    }
  });
  record(E);
}

void Ledger::noteField(Resource &R, const Term *Address) const {
  const Field *F = fieldOf(Address);
  if (!F || llvm::is_contained(R.Fields, F))
    return;
  R.Anchor = R.Anchor ? R.Anchor : R.Origin;
  R.Fields.push_back(F);
}

void Ledger::noteStore(const Memory::Cell &C, const Value &New, Cond When,
                       const Trace *At) {
  const Term *Object = C.Address->object();
  const bool IsKnown = Object->K == Term::Local || Object->K == Term::Heap ||
                       comesFromCaller(Object);
  if (const Cond Foreign = IsKnown ? Escaped.lookup(Object) & When : When)
    escape(New, EscapeMode::Keep, Foreign, "stored where it is not followed");

  bool IsCounted = false;
  for (auto [Guard, T] : New) {
    if (T->K == Term::Heap && !C.Address->isReachedFrom(T)) {
      const Term *&Home = Homes[T];
      if (!Home || (!Home->userField() && !nameOf(C.Address).empty() &&
                    (C.Address->userField() || nameOf(Home).empty() ||
                     C.Address->root()->global())))
        Home = C.Address;
      // The handles in a container move with it.
      if (HeapMode{T->Mode} == HeapMode::Storage && C.Address->userField())
        Mem.forEachCell(T, [&](const Memory::Cell &Element) {
          for (auto [Where, Held] : Element.Holds)
            if (Held->K == Term::Handle)
              noteField(resource(Held), Element.Address);
        });
    }
    if (T->K == Term::Initial && T->A->K == Term::Global && !T->A->global() &&
        T->A != C.Address)
      Saves[T] |= When & Guard;
    if (T->K != Term::Handle)
      continue;
    Resource &R = resource(T);
    // The loop that releases `A[N - 1]` runs, since that is an element.
    if (C.Address->K == Term::Index && C.Address->B->K == Term::Offset)
      R.Excused |= Alg.less(C.Address->B, 0);
    IsCounted |= R.kind().Lifetime == model::Resource::Kind::Counted;
    if (const llvm::StringRef Name = nameOf(C.Address); !Name.empty()) {
      R.Holder = C.Address;
      if (!R.FirstHolder) {
        R.FirstHolder = C.Address;
        R.Name = Name;
      }
    }
    noteField(R, C.Address);
  }

  for (auto [Guard, T] : C.Holds) {
    if (T->K != Term::Handle)
      continue;
    Resource &Old = resource(T);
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
      Old.Overwrites.emplace_back(Replaced, At);
      Old.IsTakenOut |= At->Inner && !At->IsImplicit && New.only() &&
                        New.only()->K == Term::Const;
    }
    // Another reference to a counted handle may have the same value.
    if (IsCounted && Old.kind().Lifetime == model::Resource::Kind::Counted)
      Old.Excused |= Replaced;
  }
}

const Field *Ledger::fieldOf(const Term *T) const {
  for (unsigned Hop = 0; T && Hop < MaxHops; ++Hop) {
    if (const Term *Part = T->userField())
      return &Part->field();
    T = Homes.lookup(T->root());
  }
  return nullptr;
}

const Term *Ledger::variableOf(const Term *T) const {
  T = T->root();
  for (unsigned Hop = 0; Homes.contains(T) && Hop < MaxHops; ++Hop)
    T = Homes.lookup(T)->root();
  return T;
}

llvm::StringRef Ledger::nameOf(const Term *T) const {
  if (T->K == Term::Handle)
    return Resources[T->Imm].Name;
  if (const Field *F = fieldOf(T))
    return F->Name;
  T = variableOf(T);
  if (T->K == Term::Local && T->Ref)
    return static_cast<const Slot *>(T->Ref)->Name;
  if (T->K == Term::Param && Subject &&
      static_cast<size_t>(T->Imm) < Subject->Params.size())
    return Subject->Params[T->Imm];
  return T->global() ? llvm::StringRef(T->global()->Name) : "";
}

} // namespace cudaleak::flow
