// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Reports a handle that is lost on a path where nothing fails.

#include "checks/support/Check.h"
#include "flow/ownership/Allocators.h"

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

  void checkSlots(const SlotFacts &In, Drafts &Out) const override {
    for (auto [H, Verdict] : llvm::zip_equal(In.Own.Holdings, In.Custodies)) {
      if (Verdict.What != Custody::Kind::Forgotten || !H.root())
        continue;
      // Ex) static std::vector<cudaEvent_t> Trace; ... Trace.push_back(Mark);
      if (H.Appended) {
        Draft &D = addHolding(Out, H, *Verdict.In, Blame::Dropped);
        D.say("each call adds " + H.Of->Resource.Noun + " to " +
                  quoted(H.root()->Name) + ", which never loses one",
              "release and remove the elements that are no longer needed");
      } else if (H.root()->IsThreadLocal && !Verdict.In->field()) {
        Draft &D = addHolding(Out, H, *Verdict.In, Blame::Dropped);
        D.say(D.resource() + " is not released when its thread ends",
              "keep it in a thread-local owner whose destructor calls " +
                  D.remedy());
      }
    }
  }

  void checkUnit(const Accesses &Index, Drafts &Out) const override {
    for (const BrokenAllocator &Each : brokenAllocators(Index)) {
      const Summary::Handover &Given = *Each.Gives;
      Draft &D = Out.addIn(Each.Allocate->Name, reportedAt(*Given.Origin),
                           Given.Name, Given.Of);
      D.noteAcquisition(*Given.Origin);
      D.note(placeOf(*Each.Deallocate),
             "this takes it back, and neither releases nor keeps it");
      D.restsOnClassOf(*Each.Allocate);
      unlessKeysAreReleased(D, Given.KeyOf);
      D.say(D.resource() + " is not released by " +
                quoted(Each.Deallocate->Name),
            "call " + D.remedy() + " there");
    }
  }
};

} // namespace

CUDALEAK_REGISTER_CHECK(UnreleasedResource)

} // namespace cudaleak::checks
