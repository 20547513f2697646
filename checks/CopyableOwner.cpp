// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Reports a class that releases a handle, yet can be copied member by member.

#include "checks/Phrases.h"

namespace cudaleak::checks {
namespace {

class CopyableOwner : public Check {
  llvm::StringRef name() const override { return "cudaleak-copyable-owner"; }

  std::optional<Wording> word(const Defect &D) const override {
    switch (D.What) {
    case Defect::Kind::Copyable:
      return Wording{
          quoted(D.Scope) + (D.IsActivation ? " restores the " : " releases ") +
              resource(D) +
              " in its destructor, but a copy of it would do so too",
          "delete its copy operations, or give each copy a handle of its own"};
    case Defect::Kind::MoveLeavesTwoOwners:
      return Wording{"moving a " + quoted(D.Scope) + " leaves two owners of " +
                         resource(D),
                     "reset in the source whatever the destructor tests"};
    default:
      return std::nullopt;
    }
  }
};

} // namespace

const Check &copyableOwner() {
  static const CopyableOwner Instance;
  return Instance;
}

} // namespace cudaleak::checks
