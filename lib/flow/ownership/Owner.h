// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// The functions that play a part in the lives of a struct's objects.

#ifndef CUDALEAK_FLOW_OWNERSHIP_OWNER_H
#define CUDALEAK_FLOW_OWNERSHIP_OWNER_H

#include "flow/ownership/Conduct.h"

namespace cudaleak::flow {

class Accesses;

struct Owner {
  const Record *Of = nullptr;
  const Unit *In = nullptr;
  /// What destroys a whole object: its destructor, or each function that frees
  /// one and fills none.
  std::vector<const Conduct *> Destroyers;
  /// The destructor that the user wrote, if any. It may have no body.
  const Function *Destructor = nullptr;
  /// Its methods, and the other functions that release, clear or free any of
  /// it.
  std::vector<const Conduct *> Members;
  /// A method or destructor whose body is in no unit, if there is one.
  const Function *Missing = nullptr;
};

Owner ownerOf(const Accesses &, const Record &, const Unit &In);

/// The functions that stand in one table with \p Opener, or with a caller of
/// it. Ex) const struct Operations Transport = {setUp, destroy};
std::vector<const Conduct *> tableSiblings(const Accesses &,
                                           const Function &Opener);

/// Whether the only objects of a class last as long as the process, as far as
/// \p Units show.
/// \param CleansUp Whether its destructor releases anything.
bool isImmortal(const Record &, llvm::ArrayRef<const Unit *> Units,
                bool CleansUp);

} // namespace cudaleak::flow

#endif // CUDALEAK_FLOW_OWNERSHIP_OWNER_H
