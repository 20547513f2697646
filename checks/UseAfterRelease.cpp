// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Reports the use of a handle that has been released.

#include "checks/support/Check.h"

namespace cudaleak::checks {

namespace {

class UseAfterRelease : public Check {
  llvm::StringRef name() const override { return "cudaleak-use-after-release"; }

  void checkFunction(const FunctionFacts &In, Drafts &Out) const override {
    for (const Conflict &C :
         conflictsAmong(In.Run.Book.Conflicts, Conflict::Action::Use,
                        Conflict::State::Released)) {
      auto [D, Why] = addConflict(Out, In.Run, C, reportedAt(*C.At));
      D.say(D.resource() + " is used after it was released" + Why.phrase(),
            "move the release after the last use");
    }
  }
};

} // namespace

CUDALEAK_REGISTER_CHECK(UseAfterRelease)

} // namespace cudaleak::checks
