// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Plays the life of an object through, from the summaries of its members: it
/// is filled and destroyed, or copied or moved and both objects are destroyed.

#ifndef CUDALEAK_FLOW_OWNERSHIP_LIVES_H
#define CUDALEAK_FLOW_OWNERSHIP_LIVES_H

#include "flow/ownership/Accesses.h"

namespace cudaleak::flow {

/// As in `Object.open(...); Object.~Class();`. What Run returns on is what
/// comes through both.
struct Life {
  const Function *Method = nullptr;
  std::unique_ptr<const Execution> Run;
  /// Those of the destructor.
  llvm::ArrayRef<Conflict> Conflicts;

  /// Whether the destructor never releases \p R, and nothing casts doubt on
  /// that.
  bool outlives(const Acquisition &R) const {
    return !R.Released && !R.givenUp() && !R.lent() &&
           Run->withoutFailure(R.Live & Run->Returns);
  }
};

/// As in `Target = std::move(Source); Target.~Class(); Source.~Class();`.
struct Transfer {
  const Function *Member = nullptr;
  bool IsMove = false;
  std::unique_ptr<const Execution> Run;
  const Term *Source = nullptr;
  /// What the destructors would have done beforehand, what the member does, and
  /// what the two destructors then do.
  llvm::ArrayRef<Effect> Owned, ByMember, ByTarget, BySource;
  /// Memory right after the member, and whether that acquired anything.
  std::vector<Memory::Cell> Written;
  bool Acquires = false;

  /// The release of a handle, or the undo of a scope, that both destructors
  /// make.
  std::optional<Effect> doneTwice() const;
};

struct Biography {
  const Record *Class = nullptr;
  /// That of destroying a whole object.
  const Conduct *Destroy = nullptr;
  /// One for each method that may put a handle in the object.
  std::vector<Life> Lives;
  /// The release or undo that makes the class an owner, if any.
  const Effect *Owning = nullptr;
  /// Only for an owner: one for each copy or move that the user wrote.
  std::vector<Transfer> Transfers;
};

/// Nothing unless \p Class, of the index's unit, has a destructor in the
/// project and has to do with the toolkit.
std::optional<Biography> biographyOf(const Accesses &, const Record &Class);

} // namespace cudaleak::flow

#endif // CUDALEAK_FLOW_OWNERSHIP_LIVES_H
