// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Reports a handler that hides the failure of GPU work.

#include "checks/Phrases.h"

namespace cudaleak::checks {
namespace {

class SwallowedException : public Check {
  llvm::StringRef name() const override {
    return "cudaleak-swallowed-exception";
  }

  std::optional<Wording> word(const Defect &D) const override {
    switch (D.What) {
    case Defect::Kind::SwallowedAsSkip:
      return Wording{"this handler turns a failure into a skip, but its 'try' "
                     "covers more than set-up",
                     "keep only the set-up inside the 'try'"};
    case Defect::Kind::SwallowedAsSuccess:
      return Wording{"this handler turns a failure into a success, but its "
                     "'try' covers more than set-up",
                     "return or record the failure"};
    case Defect::Kind::CarriesOn:
      return Wording{"this handler carries on, and " + resource(D) +
                         " is then used although acquiring it failed",
                     "return, rethrow or fall back to something else"};
    default:
      return std::nullopt;
    }
  }
};

} // namespace

const Check &swallowedException() {
  static const SwallowedException Instance;
  return Instance;
}

} // namespace cudaleak::checks
