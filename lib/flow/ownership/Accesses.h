// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// The index of who does what with each slot, as one unit sees it.

#ifndef CUDALEAK_FLOW_OWNERSHIP_ACCESSES_H
#define CUDALEAK_FLOW_OWNERSHIP_ACCESSES_H

#include "flow/ownership/Owner.h"
#include <map>

namespace cudaleak::flow {

/// How many of a record's methods the index can see.
enum class Visibility : uint8_t {
  Partial,
  Linked, ///< All, but some are in other units.
  Local,  ///< All, and in the unit itself.
};

/// The program's observer has to give objects of the class Conduct. Not
/// thread-safe.
class Accesses {
public:
  /// Analyses the functions of the unit that have to do with the toolkit.
  Accesses(Program &, const Unit &);

  Program &program() const { return Whole; }
  CallGraph &calls() const { return Whole.calls(); }
  const Unit &unit() const { return U; }

  // See Program::result and Program::results.
  const Conduct &conduct(const Function &Definition) const {
    return *cast(&Whole.result(Definition));
  }
  const Conduct *conduct(const Unit &In, uint32_t Index) const {
    return cast(Whole.result(In, Index));
  }
  auto conducts(const Unit &In) const {
    return llvm::map_range(Whole.results(In), &cast);
  }
  /// Null if the unit has no `main` that has to do with the toolkit.
  const Conduct *main() const { return Main; }

  /// The functions of this unit that access a slot in any way.
  llvm::ArrayRef<const Conduct *> local(uint64_t Slot) const;
  /// The units besides this one whose functions may use a field. A struct that
  /// is private to another file is met in the summaries of its functions.
  std::vector<const Unit *> otherUsers(const Field &) const;
  /// Whether all of those are at hand. They are not for a public field that the
  /// unit only reads.
  bool knowsUsers(const Field &) const;
  /// Like local(), and those of all units whose text names the field. This
  /// analyses them.
  std::vector<const Conduct *> everywhere(const Field &) const;
  const Owner &owner(const Record &, const Unit &In) const;

  /// Whether a function of this unit accesses a slot in one of these ways.
  bool any(uint64_t Slot, uint16_t How) const;
  /// Likewise, or a method of \p Owner in another unit.
  bool any(uint64_t Slot, uint16_t How, const Record &Owner) const;
  /// Whether the value of a switch may be stored in a slot of \p Owner. A
  /// method that cannot be seen may well do that.
  bool mayBeSaved(uint64_t Slot, const Record &Owner) const {
    return any(Slot, Saves, Owner) ||
           visibility(Owner, U) == Visibility::Partial;
  }
  /// The functions of a unit whose text names a field or a global, whether or
  /// not they have to do with the toolkit.
  llvm::ArrayRef<const Function *> mentioners(uint64_t Slot,
                                              const Unit &In) const;
  std::vector<const Conduct *> mentioning(uint64_t Slot, const Unit &In) const;
  /// Whether one of the field's unit does more than read it, clear it, or copy
  /// it from its like.
  bool mayBeSet(const Field &) const;
  /// Says whether an answer of "none" is complete.
  Visibility visibility(const Record &Owner, const Unit &In) const;

private:
  struct Mentions {
    std::vector<const Function *> By;
    bool MaySet = false;
  };
  using TextIndex = llvm::DenseMap<uint64_t, Mentions>;

  static const Conduct *cast(const FunctionResult *R) {
    return static_cast<const Conduct *>(R);
  }
  const TextIndex &text(const Unit &) const;

  Program &Whole;
  const Unit &U;
  const Conduct *Main = nullptr;
  llvm::DenseMap<uint64_t, llvm::SmallVector<const Conduct *, 2>> BySlot;
  mutable std::map<const Unit *, TextIndex> Texts;
  mutable std::map<const Record *, Owner> Owners;
  mutable llvm::DenseMap<uint64_t, std::vector<const Conduct *>> Users;
  mutable std::optional<std::vector<std::string>> Needed;
};

} // namespace cudaleak::flow

#endif // CUDALEAK_FLOW_OWNERSHIP_ACCESSES_H
