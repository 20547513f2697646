// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Tells a function that is meant to change a switch, such as the current
/// device, from one that fails to restore it.

#include "flow/summary/Normalise.h"

namespace cudaleak::flow {

namespace {

class SwitchHistory {
public:
  SwitchHistory(Execution &Run, const Family &Of)
      : Run(Run), Of(Of), Cell(Run.switchCell(Of)),
        Old(Run.Alg.initial(Cell, Sort::Pointer)) {
    for (auto [Time, E] : llvm::enumerate(Run.Book.Effects))
      if (E.K == Effect::Switch && E.Of->Id == Of.Id)
        Times.push_back(Time);
  }

  void settle() {
    if (Times.empty())
      return;
    Away = changedPaths();
    for (const Memory::Cell &C : Run.Mem.cells())
      if (C.Address != Cell && C.Address->object()->K != Term::Local)
        SavedForOthers |= C.Holds.is(Old);
    const std::optional<size_t> Restore = lastRestore();

    if (const Cond Bad = unrestoredPaths(Restore)) {
      Run.Losses.push_back({.What = Loss::Kind::Switch,
                            .When = Bad,
                            .Id = at(Times.front()).At,
                            .Switch = &Of,
                            .Time = Restore});
      tellCallers(Run.unsettled(), Bad);
    } else if (Run.F.is(Function::Destructor) && !Restore) {
      settleDestructor();
    } else if (Restore && !SavedForOthers) {
      tellCallers(Old, Cond::always());
    } else if (!Run.F.is(Function::Constructor) && !SavedForOthers) {
      // A function that works after its switch is no switching helper.
      tellCallers(Run.unsettled(), Away & Run.Book.workAfter(Times.back()));
    }
  }

private:
  const Effect &at(size_t Time) const { return Run.Book.Effects[Time]; }

  void tellCallers(const Term *Final, Cond When) {
    Run.Mem.write(Run.Mem.cell(Cell, Sort::Pointer), Final, When, nullptr);
  }

  /// Where the switch is known to end with another value than it started with.
  Cond changedPaths() const {
    Cond Changed;
    for (auto [Guard, T] : Run.Mem.read(Cell, Sort::Pointer))
      if (T != Run.unsettled() &&
          !(T->K == Term::Symbol && T->IsOpaque && !T->From))
        Changed |= Guard & Run.Alg.compare(Relation::NotEqual, T, Old);
    // Ex) if (Previous) cuCtxSetCurrent(Previous);
    if (Of.Resource.GivesContext && Run.Alg.isTested(Old))
      Changed -= Run.Alg.equals(Old, 0);
    return Changed;
  }

  std::optional<size_t> lastRestore() const {
    for (const size_t Time : llvm::reverse(Times))
      if (at(Time).On == Old && Run.exits().succeeding(at(Time).When))
        return Time;
    return std::nullopt;
  }

  /// Where the old value was saved, is meant to come back, and does not.
  Cond unrestoredPaths(std::optional<size_t> Restore) const {
    Cond Bad =
        Run.exits().atEnd((Away & Run.Book.Saves.lookup(Old)) - Run.Spins);
    if (Restore) {
      // Ex) if (!KeepDevice) cudaSetDevice(Previous);
      if (at(*Restore).By.TestsTruth)
        Bad &= Run.exits().error();
      // A switch after the restore leaves its value on purpose.
      for (const size_t Time : Times)
        if (Time > *Restore && at(Time).On != Old)
          Bad -= at(Time).When;
      return Bad;
    }
    // A guard whose constructor throws is never destroyed.
    if (Run.F.is(Function::Constructor))
      return Bad & (Run.Throws & SavedForOthers);
    // Ex) cudaThreadExchangeStreamCaptureMode(&Mode), which comes in pairs.
    if (at(Times.front()).IsExchange)
      return (Bad & Run.Book.workAfter(Times.front())) - SavedForOthers;
    return {};
  }

  /// Whether a destructor switches for its own ends, and not as a guard that
  /// was told what to restore. Ex) ~Buffer() { cudaSetDevice(Device);
  /// cudaFree(Data); }
  bool switchesForItself(size_t Time) const {
    const Term *To = at(Time).On;
    // Making no context current restores nothing, but harms nothing.
    if (To->K == Term::Const)
      return !Of.Resource.GivesContext;
    return To->isInput() &&
           llvm::any_of(llvm::drop_begin(Run.Book.Effects, Time + 1),
                        [](const Effect &E) {
                          return E.isWork() || (E.K == Effect::Release && E.Of);
                        });
  }

  void settleDestructor() {
    const Cond Bad = Run.exits().succeeding(Away & Run.Returns);
    if (!Bad)
      return;
    const Choices Path = Choices::pathIn(Bad);
    const auto Last = llvm::find_if(llvm::reverse(Times), [&](size_t Time) {
      return Path.takes(at(Time).When);
    });
    if (Last == Times.rend() || at(*Last).At->IsImplicit ||
        !switchesForItself(*Last))
      return;
    Run.Losses.push_back({.What = Loss::Kind::Unsaved,
                          .When = Bad,
                          .Switch = &Of,
                          .Time = *Last});
    tellCallers(Run.unsettled(), Away);
  }

  Execution &Run;
  const Family &Of;
  /// The address of the switch, and its value on entry.
  const Term *const Cell, *const Old;
  /// Of the effects that set it.
  llvm::SmallVector<size_t> Times;
  /// Where it ends changed, and where the old value is left for others to
  /// restore.
  Cond Away, SavedForOthers;
};

} // namespace

void settleSwitch(Execution &Run, const Family &Of) {
  SwitchHistory(Run, Of).settle();
}

} // namespace cudaleak::flow
