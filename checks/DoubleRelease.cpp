// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Reports a second release of one handle.

#include "checks/Phrases.h"

namespace cudaleak::checks {
namespace {

class DoubleRelease : public Check {
  llvm::StringRef name() const override { return "cudaleak-double-release"; }

  std::optional<Wording> word(const Defect &D) const override {
    switch (D.What) {
    case Defect::Kind::DoubleRelease:
      return Wording{
          resource(D) + " is released twice" + trigger(D),
          "remove one release, or reset the variable after the first"};
    default:
      return std::nullopt;
    }
  }
};

} // namespace

const Check &doubleRelease() {
  static const DoubleRelease Instance;
  return Instance;
}

} // namespace cudaleak::checks
