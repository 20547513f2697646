// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Reports an activation that some exit does not undo.

#include "checks/support/Check.h"

namespace cudaleak::checks {

namespace {

/// A guard's destructor restores a value, even one that was lost sight of.
bool isMadeByGuard(const Trace &Call) {
  return Call.IsImplicit || (Call.Inner && isMadeByGuard(*Call.Inner));
}

/// Ex) cudaGetDevice(&Old); cudaSetDevice(New); CHECK(work());
/// cudaSetDevice(Old);
void checkUnrestored(const Execution &Run, const Loss &L, Drafts &Out) {
  const Term *Old = Run.Alg.initial(Run.switchCell(*L.Switch), Sort::Pointer);
  const Choices Path = clearestPath(Run, L.When);
  const Effect *Last = nullptr;
  llvm::SmallVector<Step> Restores;
  for (const Effect &E : Run.Book.Effects) {
    if (E.K != Effect::Switch || E.Of->Id != L.Switch->Id)
      continue;
    if (E.On == Old)
      Restores.push_back({E.When, E.At});
    else if (Path.takes(E.When))
      Last = &E;
  }
  if (!Last || isMadeByGuard(*Last->At))
    return;

  Draft &D = Out.add(reportedAt(*Last->At), "", L.Switch);
  D.noteAcquisition(*Last->At);
  const Trigger Why = explainLoss(D, Run, L, L.When, Path);
  noteExit(D, Run, Path);
  if (L.Time)
    D.note(reportedAt(*Run.Book.Effects[*L.Time].At), "this undo is skipped");
  D.setExtent(extentOf(Run, L.When, Last->When, Restores));
  D.say(
      "the " + L.Switch->Resource.Noun + " is not restored" +
          (Why.What == Trigger::Kind::Nothing ? " on every exit"
                                              : Why.phrase()),
      "restore the saved value on that path, or in the destructor of a guard");
}

/// Ex) ~Buffer() { cudaSetDevice(Device); cudaFree(Data); }
void checkDestructor(const Execution &Run, const Loss &L, Drafts &Out) {
  const Effect &Switch = Run.Book.Effects[*L.Time];
  const std::string &Noun = L.Switch->Resource.Noun;
  Draft &D = Out.add(Switch.At->At, Run.nameOf(Switch.On), L.Switch);
  D.noteAcquisition(*Switch.At);
  noteExit(D, Run, Choices::pathIn(L.When));
  // If the class saved the value, this is the restore.
  D.onlyIf([Slot = Run.Names.idOf(Switch.On),
            &Class = recordOf(Run.F)](const Accesses &Index) {
    return !Index.mayBeSaved(Slot, Class);
  });
  D.say(quoted(Run.F.Name) + " changes the " + Noun +
            " and does not restore it",
        "save the " + Noun + " first, and restore it at the end");
}

class UnguardedContext : public Check {
  llvm::StringRef name() const override { return "cudaleak-unguarded-context"; }

  void checkFunction(const FunctionFacts &In, Drafts &Out) const override {
    for (const Leak &L : In.Leaks) {
      if (!L.Of.isScope() || L.IsBehindFlag)
        continue;
      auto [D, Why, SkipsUndo] = addLeak(Out, In.Run, L, Blame::Dropped);
      D.say(L.Of.kind().Noun + " from " +
                quoted(reportedAt(*L.Of.Origin).callee()) + " is left active" +
                Why.phrase(),
            "call " + D.remedy() +
                " on that path, or in the destructor of a guard");
    }
    for (const Loss &L : In.Run.Losses) {
      if (L.What == Loss::Kind::Switch)
        checkUnrestored(In.Run, L, Out);
      else if (L.What == Loss::Kind::Unsaved)
        checkDestructor(In.Run, L, Out);
    }
  }
};

} // namespace

CUDALEAK_REGISTER_CHECK(UnguardedContext)

} // namespace cudaleak::checks
