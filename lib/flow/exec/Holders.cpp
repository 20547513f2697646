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
