// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Says which of the user's variables and fields an address belongs to.

#ifndef CUDALEAK_FLOW_EXEC_HOLDERS_H
#define CUDALEAK_FLOW_EXEC_HOLDERS_H

#include "flow/symbolic/Term.h"

namespace cudaleak::flow {

/// An address in a heap object belongs to the variable that points to that
/// object. Ex) After `Layer->Buffers = new float *[N]`, each element belongs to
/// the field `Buffers`.
class Holders {
public:
  /// \p F names the parameters.
  explicit Holders(const Function &F) : F(F) {}

  /// Notes that the address of a heap object is stored in \p Cell.
  void notePointer(const Term *Object, const Term *Cell);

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
  const Function &F;
  /// For each heap object, the most telling of the cells that point to it.
  llvm::DenseMap<const Term *, const Term *> Homes;
};

} // namespace cudaleak::flow

#endif // CUDALEAK_FLOW_EXEC_HOLDERS_H
