// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Reports the use of a handle that has been released.

#include "checks/Phrases.h"

namespace cudaleak::checks {
namespace {

class UseAfterRelease : public Check {
  llvm::StringRef name() const override { return "cudaleak-use-after-release"; }

  std::optional<Wording> word(const Defect &D) const override {
    switch (D.What) {
    case Defect::Kind::UseAfterRelease:
      return Wording{resource(D) + " is used after it was released" +
                         trigger(D),
                     "move the release after the last use"};
    default:
      return std::nullopt;
    }
  }
};

} // namespace

const Check &useAfterRelease() {
  static const UseAfterRelease Instance;
  return Instance;
}

} // namespace cudaleak::checks
