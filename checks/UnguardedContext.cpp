// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Reports an activation that some exit does not undo.

#include "checks/Phrases.h"

namespace cudaleak::checks {
namespace {

class UnguardedContext : public Check {
  llvm::StringRef name() const override { return "cudaleak-unguarded-context"; }

  std::optional<Wording> word(const Defect &D) const override {
    switch (D.What) {
    case Defect::Kind::ScopeLeftOpen:
      return Wording{D.Noun + " from " + quoted(D.Callee) + " is left active" +
                         trigger(D),
                     "call " + remedy(D) +
                         " on that path, or in the destructor of a guard"};
    case Defect::Kind::SwitchNotRestored:
      return Wording{"the " + D.Noun + " is not restored" +
                         (D.When == Defect::Trigger::Nothing ? " on every exit"
                                                             : trigger(D)),
                     "restore the saved value on that path, or in the "
                     "destructor of a guard"};
    case Defect::Kind::DestructorSwitches:
      return Wording{quoted(D.Scope) + " changes the " + D.Noun +
                         " and does not restore it",
                     "save the " + D.Noun +
                         " first, and restore it at the end"};
    default:
      return std::nullopt;
    }
  }
};

} // namespace

const Check &unguardedContext() {
  static const UnguardedContext Instance;
  return Instance;
}

} // namespace cudaleak::checks
