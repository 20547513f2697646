// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Reports a throw that can leave the destructor or deleter of an owner.

#include "checks/Phrases.h"

namespace cudaleak::checks {
namespace {

class ThrowingCleanup : public Check {
  llvm::StringRef name() const override { return "cudaleak-throwing-cleanup"; }

  std::optional<Wording> word(const Defect &D) const override {
    switch (D.What) {
    case Defect::Kind::ThrowsFromCleanup:
      return Wording{
          "an exception can leave " +
              (llvm::StringRef(D.Scope).contains('~') ? quoted(D.Scope)
                                                      : "this deleter") +
              (D.When == Defect::Trigger::CallFails ? trigger(D) : ""),
          "log the error or catch the exception, as one that leaves a "
          "destructor usually ends the process"};
    default:
      return std::nullopt;
    }
  }
};

} // namespace

const Check &throwingCleanup() {
  static const ThrowingCleanup Instance;
  return Instance;
}

} // namespace cudaleak::checks
