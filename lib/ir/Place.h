// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Places in any unit, and chains of calls between them.

#ifndef CUDALEAK_IR_PLACE_H
#define CUDALEAK_IR_PLACE_H

#include "ir/Unit.h"

namespace cudaleak::ir {

/// A site in any unit.
struct Place {
  const Unit *In = nullptr;
  SiteId Id = 0;

  explicit operator bool() const { return Id != 0; }
  bool operator==(const Place &) const = default;

  const Site &site() const { return In->Sites[Id]; }
  const std::string &file() const { return In->Strings[site().File]; }
  llvm::StringRef callee() const { return In->Strings[site().Callee]; }
  llvm::StringRef macro() const { return In->Strings[site().Macro]; }
  const Patch &patch() const { return In->Patches[site().Patch]; }
  std::optional<Edit> edit() const {
    if (Id == 0 || site().Patch == 0)
      return std::nullopt;
    Edit Result = patch().Change;
    Result.Where.File = file();
    return Result;
  }
  Location location() const { return {file(), site().Line, site().Column}; }
};

inline Place placeOf(const Function &F) { return {F.Parent, F.Site}; }

/// The calls that lead to an event, outermost first.
struct Trace {
  Place At;
  /// The user did not write this call, so what follows is reported in place.
  bool IsImplicit = false;
  const Trace *Inner = nullptr;

  const Trace &innermost() const {
    const Trace *T = this;
    while (T->Inner)
      T = T->Inner;
    return *T;
  }
  const Trace &firstExplicit() const {
    const Trace *T = this;
    while (T->IsImplicit && T->Inner)
      T = T->Inner;
    return *T;
  }
  /// Whether it passes through more than \p Limit calls.
  bool isDeeperThan(unsigned Limit) const {
    return Limit == 0 || (Inner && Inner->isDeeperThan(Limit - 1));
  }
};

/// The first call of \p T that the user wrote, where a finding about it goes.
inline Place reportedAt(const Trace &T) { return T.firstExplicit().At; }

} // namespace cudaleak::ir

#endif // CUDALEAK_IR_PLACE_H
