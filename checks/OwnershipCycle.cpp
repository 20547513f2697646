// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Reports a cycle of shared pointers that keeps a GPU resource alive.

#include "checks/Phrases.h"

namespace cudaleak::checks {
namespace {

class OwnershipCycle : public Check {
  llvm::StringRef name() const override { return "cudaleak-ownership-cycle"; }

  std::optional<Wording> word(const Defect &D) const override {
    switch (D.What) {
    case Defect::Kind::Cycle:
      return Wording{
          "this closes a cycle of shared pointers" +
              (D.Subject.empty() ? "" : " through " + quoted(D.Subject)) +
              ", which keeps " + D.Noun + " alive",
          "make one link a 'std::weak_ptr', or reset one when the work is "
          "done"};
    default:
      return std::nullopt;
    }
  }
};

} // namespace

const Check &ownershipCycle() {
  static const OwnershipCycle Instance;
  return Instance;
}

} // namespace cudaleak::checks
