// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Reports a handle that is lost only when something fails.

#include "checks/support/Check.h"

namespace cudaleak::checks {

namespace {

class LeakOnError : public Check {
  llvm::StringRef name() const override { return "cudaleak-leak-on-error"; }

  void checkFunction(const FunctionFacts &In, Drafts &Out) const override {
    for (const Leak &L : In.Leaks) {
      if (!L.NeedsFailure || L.IsBehindFlag || L.Of.isScope())
        continue;
      auto [D, Why, SkipsRelease] =
          addLeak(Out, In.Run, L, Blame::OnlyOnFailure);
      D.say(D.resource() + " leaks" + Why.phrase(),
            "call " + D.remedy() +
                " on that path, or give it to an owner whose destructor does");
    }
  }

  // Ex) An `open` that fails before it sets the flag that the destructor tests.
  void checkSlots(const SlotFacts &In, Drafts &Out) const override {
    for (const Remnant &Left : In.Remnants) {
      if (!Left.NeedsFailure)
        continue;
      Draft &D =
          addHolding(Out, *Left.Of, Left.Of->Slots[0], Blame::OnlyOnFailure);
      D.say(D.resource() + " leaks" + noteClient(D, Left).phrase(),
            "call " + D.remedy() +
                " on that path, or let the teardown release what is there");
    }
  }
};

} // namespace

CUDALEAK_REGISTER_CHECK(LeakOnError)

} // namespace cudaleak::checks
