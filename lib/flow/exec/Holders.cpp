// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Follows heap objects back to what points to them.

#include "flow/exec/Holders.h"

namespace cudaleak::flow {

/// How many heap objects a name or a field is looked for behind.
static constexpr unsigned MaxHops = 4;

void Holders::notePointer(const Term *Object, const Term *Cell) {
  const Term *&Home = Homes[Object];
  // A field or a global tells more than a variable, and that more than a
  // temporary.
  if (!Home ||
      (!Home->userField() && !nameOf(Cell).empty() &&
       (Cell->userField() || nameOf(Home).empty() || Cell->root()->global())))
    Home = Cell;
}

bool Slot::endsLike(const Slot &Other, size_t Length) const {
  if ((Root && Other.Root && Root->Id != Other.Root->Id) ||
      (Length == 0) != Other.Path.empty())
    return false;
  for (auto [Own, Theirs] :
       llvm::zip(llvm::reverse(llvm::ArrayRef(Path).take_front(Length)),
                 llvm::reverse(Other.Path))) {
    if (Own->Id != Theirs->Id)
      return false;
  }
  auto IsUsers = [](const Field *Part) {
    return Part->Of == Field::Kind::User;
  };
  return (Root && Other.Root && Length == Other.Path.size()) ||
         llvm::any_of(llvm::ArrayRef(Other.Path).take_back(Length), IsUsers);
}

Slot Holders::slotAt(const Term *T, bool OnlyOwned) const {
  Slot Result;
  const Term *Object = nullptr;
  bool FollowsPointer = false;
  OnlyOwned = OnlyOwned && !globalOf(T);
  for (unsigned Hop = 0;;) {
    if (T->K == Term::Field && (T->field().Of == Field::Kind::User ||
                                T->field().Of == Field::Kind::OfPair)) {
      Result.Path.insert(Result.Path.begin(), &T->field());
      Result.IsBehindPointer |= FollowsPointer;
      Object = T->A;
    }
    if (T->isPart()) {
      T = T->A;
      continue;
    }
    const Term *Pointer = T->K == Term::Initial ? T->A
                          : ++Hop <= MaxHops    ? Homes.lookup(T)
                                                : nullptr;
    if (!Pointer)
      break;
    const bool IsContainer = Pointer->K == Term::Field &&
                             Pointer->field().Of == Field::Kind::Elements;
    if (Result.field() && !IsContainer) {
      if (OnlyOwned && !T->isHeap(HeapMode::New) &&
          !T->isHeap(HeapMode::Nullable))
        break;
      FollowsPointer = true;
    }
    Result.Hops += Result.Path.empty() ? 1 : 0;
    T = Pointer;
  }
  Result.Root = T->global();
  if (Object && Object->K == Term::Param)
    Result.Param = Object->Imm;
  return Result;
}

const Field *Holders::fieldOf(const Term *T) const {
  for (unsigned Hop = 0; T && Hop < MaxHops; ++Hop) {
    if (const Term *Part = T->userField())
      return &Part->field();
    T = Homes.lookup(T->root());
  }
  return nullptr;
}

const Term *Holders::variableOf(const Term *T) const {
  T = T->root();
  for (unsigned Hop = 0; Homes.contains(T) && Hop < MaxHops; ++Hop)
    T = Homes.lookup(T)->root();
  return T;
}

uint64_t Holders::idOf(const Term *T) const {
  if (const Field *Part = fieldOf(T))
    return Part->Id;
  return T->root()->global() ? T->root()->global()->Id : 0;
}

llvm::StringRef Holders::nameOf(const Term *T) const {
  if (const Field *Part = fieldOf(T))
    return Part->Name;
  T = variableOf(T);
  if (T->K == Term::Local)
    return T->local().Name;
  if (T->K == Term::Param)
    return F.Params[T->Imm];
  return T->global() ? llvm::StringRef(T->global()->Name) : "";
}

} // namespace cudaleak::flow
