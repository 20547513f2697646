// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Reports a second release of one handle.

#include "checks/support/Check.h"

namespace cudaleak::checks {

namespace {

class DoubleRelease : public Check {
  llvm::StringRef name() const override { return "cudaleak-double-release"; }

  void checkFunction(const FunctionFacts &In, Drafts &Out) const override {
    for (const Conflict &C :
         conflictsAmong(In.Run.Book.Conflicts, Conflict::Action::Release,
                        Conflict::State::Released)) {
      auto [D, Why] = addConflict(Out, In.Run, C, reportedAt(*C.At));
      D.say(D.resource() + " is released twice" + Why.phrase(),
            "remove one release, or reset the variable after the first");
    }
  }
};

} // namespace

CUDALEAK_REGISTER_CHECK(DoubleRelease)

} // namespace cudaleak::checks
