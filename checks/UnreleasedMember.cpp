// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Reports a handle in a field that is never released, or is overwritten.

#include "checks/Phrases.h"

namespace cudaleak::checks {
namespace {

class UnreleasedMember : public Check {
  llvm::StringRef name() const override { return "cudaleak-unreleased-member"; }

  std::optional<Wording> word(const Defect &D) const override {
    switch (D.What) {
    case Defect::Kind::MemberNeverReleased:
      return Wording{
          resource(D) + " is not released when its object is torn down",
          "call " + remedy(D) + " in the teardown, or make the field an owner"};
    case Defect::Kind::MemberOverwritten:
      return Wording{resource(D) +
                         " is overwritten while it still holds a handle",
                     "call " + remedy(D) + " before the field is filled again"};
    case Defect::Kind::MemberLostInMove:
      return Wording{
          "move assignment overwrites " + resource(D) + " without releasing it",
          "release the old handle first, or swap it into the source"};
    default:
      return std::nullopt;
    }
  }
};

} // namespace

const Check &unreleasedMember() {
  static const UnreleasedMember Instance;
  return Instance;
}

} // namespace cudaleak::checks
