// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Says which of the user's variables and fields an address belongs to.

#ifndef CUDALEAK_FLOW_EXEC_HOLDERS_H
#define CUDALEAK_FLOW_EXEC_HOLDERS_H

#include "flow/symbolic/Term.h"

namespace cudaleak::flow {

/// A way to a cell: from a global or from some object, through fields.
/// Ex) `Input.Device.Data`. Indices, and pointers between the fields, are left
/// out.
struct Slot {
  const Global *Root = nullptr;
  /// The user's fields and the members of pairs, outermost first.
  llvm::SmallVector<const Field *, 2> Path;
  /// How many pointers are followed after the last of those.
  uint8_t Hops = 0;
  /// Whether a pointer is followed between two of the user's fields.
  bool IsBehindPointer = false;
  /// The parameter that points to the object of the first field, if one does.
  std::optional<uint8_t> Param;

  /// The last of the user's fields, if any.
  const Field *field() const {
    for (const Field *Part : llvm::reverse(Path))
      if (Part->Of == Field::Kind::User)
        return Part;
    return nullptr;
  }
  explicit operator bool() const { return Root || field(); }
  /// Whether one of its fields belongs to the struct with this identity.
  bool leadsThrough(uint64_t Record) const {
    return llvm::any_of(
        Path, [&](const Field *Part) { return recordOf(*Part).Id == Record; });
  }
  /// Whether \p Other, or a way that ends as it does, is the first \p Length
  /// steps of this one.
  bool endsLike(const Slot &Other, size_t Length) const;
  bool isLike(const Slot &Other) const {
    return Hops == Other.Hops && endsLike(Other, Path.size());
  }
};

/// An address in a heap object belongs to the variable that points to that
/// object. Ex) After `Layer->Buffers = new float *[N]`, each element belongs to
/// the field `Buffers`.
class Holders {
public:
  /// \p F names the parameters.
  explicit Holders(const Function &F) : F(F) {}

  /// Notes that the address of a heap object is stored in \p Cell.
  void notePointer(const Term *Object, const Term *Cell);

  /// The most telling of the cells that point to a heap object, or null.
  const Term *pointerTo(const Term *Object) const {
    return Homes.lookup(Object);
  }

  Slot slotAt(const Term *Address) const { return slotAt(Address, false); }
  /// Likewise, but it starts after the last pointer that may just be borrowed.
  /// Ex) `Buffer`, for `Parent->Buffer` in a method.
  Slot ownedSlotAt(const Term *Address) const { return slotAt(Address, true); }
  /// The user's field that \p T lies in or was read from, if any.
  const Field *fieldOf(const Term *T) const;
  /// The variable or parameter from which \p T is reached.
  const Term *variableOf(const Term *T) const;
  /// The global variable from which \p T is reached, if any.
  const Global *globalOf(const Term *T) const {
    return variableOf(T)->global();
  }
  /// The identity of the field or global that \p T lies in or came from, or 0.
  uint64_t idOf(const Term *T) const;
  /// The name of that field or variable. Empty for a temporary.
  llvm::StringRef nameOf(const Term *T) const;

private:
  Slot slotAt(const Term *Address, bool OnlyOwned) const;

  const Function &F;
  /// For each heap object, the most telling of the cells that point to it.
  llvm::DenseMap<const Term *, const Term *> Homes;
};

} // namespace cudaleak::flow

#endif // CUDALEAK_FLOW_EXEC_HOLDERS_H
