// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Follows a loss up through the callers.

#include "flow/program/Survival.h"

namespace cudaleak::flow {

llvm::DenseMap<const Trace *, bool> fateOfCalleesLosses(const Execution &Run) {
  llvm::DenseMap<const Trace *, bool> GoesOn;
  for (auto [Time, E] : llvm::enumerate(Run.Book.Effects)) {
    if (E.K != Effect::Loses)
      continue;
    if (E.When.meets(Run.exits().carriesOn(Time)))
      GoesOn[E.Loss] = true;
    else if (Run.F.is(Function::Main) || !E.When.meets(Run.exits().all()))
      GoesOn.try_emplace(E.Loss, false);
  }
  return GoesOn;
}

/// Whether \p F is a header's function that only other files of the program
/// call. Their copies of it are judged instead.
bool Survival::isJudgedElsewhere(const Function &F) {
  CallGraph &Calls = Whole.calls();
  const Location Where = placeOf(F).location();
  return Calls.users(F).empty() &&
         llvm::any_of(Calls.program(U), [&](const Unit *Other) {
           return Other != &U &&
                  llvm::any_of(Whole.results(*Other),
                               [&](const FunctionResult *R) {
                                 return !Calls.users(*R->Of).empty() &&
                                        placeOf(*R->Of).location() == Where;
                               });
         });
}

bool Survival::processGoesOn(const Trace *Loss, const Function &F,
                             llvm::ArrayRef<const Trace *> Others) {
  if (isJudgedElsewhere(F))
    return false;
  if (const Callers Do = callersAfter(Loss); Do != Callers::NeverGetThere)
    return Do == Callers::GoOn;
  auto Any = [&](Callers Do) {
    return llvm::any_of(
        Others, [&](const Trace *Other) { return callersAfter(Other) == Do; });
  };
  return Any(Callers::GoOn) || !Any(Callers::EndProcess);
}

Survival::Callers Survival::callersAfter(const Trace *Loss) {
  auto [Answer, IsNew] = Known.try_emplace(Loss, Callers::NeverGetThere);
  if (!IsNew)
    return Answer->second;
  CallGraph &Calls = Whole.calls();
  std::vector<const Unit *> Units = Calls.program(U);
  const bool SeesAllCallers =
      !Units.empty() ||
      llvm::any_of(Whole.results(U), [](const FunctionResult *R) {
        return R->Of->is(Function::Main);
      });
  if (Units.empty())
    Units.push_back(&U);
  auto IsCalled = [&](const Function &F) {
    return !Calls.users(F).empty() || llvm::any_of(Units, [&](const Unit *In) {
      return llvm::any_of(In->Functions, [&](const Function &Declared) {
        return !F.Symbol.empty() && Declared.Symbol == F.Symbol &&
               !Calls.users(Declared).empty();
      });
    });
  };
  auto PassesItToStrangers = [&](const FunctionResult &R) {
    return R.Summarised && !R.Of->is(Function::Main) &&
           llvm::any_of(R.Summarised->Effects,
                        [&](const Effect &E) { return E.Loss == Loss; }) &&
           (!IsCalled(*R.Of) ||
            (R.Of->is(Function::External) && !SeesAllCallers));
  };

  for (const Unit *In : Units) {
    for (const FunctionResult *R : Whole.results(*In)) {
      if (R->CalleesLosses.lookup(Loss) || PassesItToStrangers(*R))
        return Answer->second = Callers::GoOn;
      if (R->CalleesLosses.contains(Loss))
        Answer->second = Callers::EndProcess;
    }
  }
  return Answer->second;
}

} // namespace cudaleak::flow
