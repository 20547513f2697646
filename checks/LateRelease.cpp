// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Reports a release that comes after the end of the device, the context or the
/// runtime.

#include "checks/Phrases.h"

namespace cudaleak::checks {
namespace {

class LateRelease : public Check {
  llvm::StringRef name() const override { return "cudaleak-late-release"; }

  std::optional<Wording> word(const Defect &D) const override {
    switch (D.What) {
    case Defect::Kind::ReleasedAfterReset:
      return Wording{resource(D) + " is released after its device was reset or "
                                   "its context destroyed",
                     "release it before that, or leave it to that call"};
    case Defect::Kind::ReleasedAtExit:
      return Wording{"static object " + quoted(D.Subject) + " calls " +
                         quoted(D.Callee) +
                         " at exit, when CUDA may have shut down" +
                         (D.When == Defect::Trigger::CallFails
                              ? ", and treats a failure as fatal"
                              : ""),
                     "empty it before 'main' ends, or allocate it with 'new' "
                     "and never destroy it"};
    default:
      return std::nullopt;
    }
  }
};

} // namespace

const Check &lateRelease() {
  static const LateRelease Instance;
  return Instance;
}

} // namespace cudaleak::checks
