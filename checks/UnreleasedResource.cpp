// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Reports a handle that is lost on a path where nothing fails.

#include "checks/support/Check.h"

namespace cudaleak::checks {

namespace {

void sayOverwritten(Draft &D) {
  D.say(D.resource() + " is overwritten before it is released",
        "call " + D.remedy() + " before the variable is filled again");
}

class UnreleasedResource : public Check {
  llvm::StringRef name() const override {
    return "cudaleak-unreleased-resource";
  }

  void checkFunction(const FunctionFacts &In, Drafts &Out) const override {
    // Ex) static float *Scratch; if (N > Capacity) cudaMalloc(&Scratch,
    // Capacity = N);
    for (const Loss &L : In.Run.Losses)
      if (L.What == Loss::Kind::Predecessor && !In.Run.Names.fieldOf(L.Cell))
        sayOverwritten(
            addDroppedPredecessor(Out, In.Run, L, Blame::Overwritten));

    for (const Leak &L : In.Leaks) {
      if (L.NeedsFailure || L.IsBehindFlag || L.Of.isScope() ||
          L.isOwnersFault())
        continue;
      auto [D, Why, SkipsRelease] = addLeak(
          Out, In.Run, L, L.Overwrite ? Blame::Overwritten : Blame::Dropped);
      if (L.Overwrite)
        sayOverwritten(D);
      else
        D.say(D.resource() + (SkipsRelease ? " is not released on every path"
                                           : " is never released"),
              "call " + D.remedy() +
                  " before the handle is lost, or give it to an owner whose "
                  "destructor does");
    }
  }

  // Ex) thread_local cudaStream_t Stream;
  void checkSlots(const SlotFacts &In, Drafts &Out) const override {
    for (auto [H, Verdict] : llvm::zip_equal(In.Own.Holdings, In.Custodies)) {
      if (Verdict.What != Custody::Kind::Forgotten || Verdict.Part)
        continue;
      Draft &D = addHolding(Out, H, In.Own.Of->Name, H.ThreadLocal->Name,
                            Blame::Dropped);
      D.say(D.resource() + " is not released when its thread ends",
            "keep it in a thread-local owner whose destructor calls " +
                D.remedy());
    }
  }
};

} // namespace

CUDALEAK_REGISTER_CHECK(UnreleasedResource)

} // namespace cudaleak::checks
