// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Says why no handle is followed from a line.

#ifndef CUDALEAK_DRIVER_UNTRACKED_H
#define CUDALEAK_DRIVER_UNTRACKED_H

#include "driver/Why.h"
#include <map>

namespace cudaleak::driver {

class Untracked {
public:
  explicit Untracked(const SourceLine &Where) : Where(Where) {}

  /// Looks for the line in the units, and stops at the first that has a call on
  /// it.
  void read(const LinkedUnits &);
  Answer tell(const Outcome &) const;

private:
  void read(const ir::Unit &, const LinkedUnits &);
  bool tellGap(const Outcome &, Answer &) const;

  const SourceLine &Where;
  /// What the units say of each call on the line.
  std::map<SourceCall, std::string> Calls;
  /// The place of the innermost function that the line may lie in.
  std::optional<Location> Function;
  bool HasCode = false;
};

} // namespace cudaleak::driver

#endif // CUDALEAK_DRIVER_UNTRACKED_H
