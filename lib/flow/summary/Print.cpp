// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Spells the parts of a summary.

#include "flow/summary/Print.h"
#include "flow/symbolic/Print.h"

namespace cudaleak::flow {

static llvm::StringRef verbOf(Effect::Kind K) {
  switch (K) {
  case Effect::Release:
    return "releases";
  case Effect::Undo:
    return "undoes";
  case Effect::Use:
    return "uses";
  case Effect::Escape:
    return "gives up on";
  case Effect::EscapeElements:
    return "gives up on the elements of";
  case Effect::Indexes:
    return "makes a key of";
  case Effect::Reset:
    return "resets";
  case Effect::Switch:
    return "switches";
  case Effect::NeedsContext:
  case Effect::UsesContext:
    return "needs a context";
  case Effect::MakesContext:
    return "may make a context current";
  case Effect::Work:
    return "does work";
  case Effect::CallsBack:
    return "calls back";
  case Effect::Setup:
    return "does set-up";
  case Effect::Wait:
    return "waits";
  case Effect::Loses:
    return "loses something";
  case Effect::ComparesAmounts:
    return "compares amounts of memory";
  case Effect::Skip:
    return "skips the test";
  case Effect::TestFails:
  case Effect::TestAborts:
    return "fails the test";
  case Effect::Drop:
  case Effect::Success:
  case Effect::Failure:
  case Effect::ChangesState:
    break;
  }
  llvm_unreachable("no summary holds this effect");
}

void print(llvm::raw_ostream &OS, const Function &F, const Summary &S) {
  TermPrinter Terms(F);
  auto EndLine = [&](Cond When) {
    OS << (When.isAlways() ? "" : " if " + Terms.print(When)) << '\n';
  };
  auto Line = [&](const llvm::Twine &Text, Cond When) {
    if (!When)
      return;
    OS << "  " << Text;
    EndLine(When);
  };

  OS << "summary of " << F.Name << '\n';
  for (const Summary::Handover &H : S.Handovers) {
    Line("acquires " + H.Of->Resource.Name + " " +
             (H.Handle ? Terms.print(H.Handle) : Terms.print(H.Key)),
         H.Acquired);
    Line("  live", H.Live);
    Line("  released", H.Released);
    Line("  given up, because " + describe(H.Because.Why) + ",", H.GivenUp);
  }
  for (const Withheld &W : S.NotHandedOver)
    Line("withholds " + W.Of->Resource.Name + ", because " +
             describe(W.Because.Why),
         Cond::always());
  for (const Effect &E : S.Effects) {
    OS << "  " << verbOf(E.K);
    if (E.Of)
      OS << ' ' << E.Of->Resource.Name;
    if (E.On)
      OS << ' ' << Terms.print(E.On);
    if (E.Loss && E.Loss->At)
      OS << " from line " << E.Loss->At.site().Line;
    if (E.Timing != ReleaseMode::Now)
      OS << (E.Timing == ReleaseMode::Eventually ? " eventually"
                                                 : " in a dry run");
    if (E.isEscape())
      OS << ", because " << describe(E.Why) << (E.When.isAlways() ? "" : ",");
    EndLine(E.When);
  }
  for (const Memory::Fill &Each : S.Fills)
    Line("overwrites all of " + Terms.printCell(Each.Address), Each.When);
  for (const Summary::Store &Each : S.Stores) {
    OS << "  sets " << Terms.printCell(Each.Address);
    OS << " to " << Terms.print(Each.New) << '\n';
  }
  for (const Term *Input : S.Invoked)
    Line("calls " + Terms.print(Input), Cond::always());
  for (const Throw &T : S.Throws)
    Line("throws", T.When);
  if (S.Returns)
    Line("returns", S.Returns);
  else
    OS << "  never returns\n";
  if (!S.Result.empty())
    OS << "  gives " << Terms.print(S.Result) << '\n';
}

void dump(const Function &F, const Summary &S) { print(llvm::errs(), F, S); }

} // namespace cudaleak::flow
