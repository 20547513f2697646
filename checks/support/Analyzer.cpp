// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Calls the checks on each execution and each unit, and gathers what they
/// find.

#include "checks/support/Analyzer.h"
#include "checks/support/BlindSpots.h"
#include "checks/support/Inspection.h"
#include "checks/support/Sifter.h"
#include "llvm/Support/TimeProfiler.h"

namespace cudaleak::checks {

static std::vector<SkippedFunction> skippedFunctions(const Accesses &Index) {
  using Cause = SkippedFunction::Cause;
  std::set<SkippedFunction> All;
  auto Add = [&](const Function &F, Cause Why) {
    if (F.is(Function::Reported))
      All.insert({placeOf(F).location(), F.Name, Why});
  };
  for (const Function &F : Index.unit().Functions) {
    if (F.is(Function::HasErrors))
      Add(F, Cause::CompileError);
    else if (F.is(Function::CallsHIP))
      Add(F, Cause::CallsHIP);
    else if (F.is(Function::NestsTooDeeply))
      Add(F, Cause::TooComplex);
  }
  for (const Conduct *R : Index.conducts(Index.unit()))
    if (R->GaveUp &&
        Index.calls().involvement(*R->Of) == Involvement::Lifetimes)
      Add(*R->Of, Cause::TooComplex);
  return {All.begin(), All.end()};
}

class Analyzer::Impl : Observer {
public:
  Impl(llvm::ArrayRef<const Check *> Checks, Options Opts, Linker *Link,
       Explains WantsFates)
      : Checks(Checks), WantsFates(WantsFates == Explains::Yes), Calls(Link),
        Whole(Calls, Opts, *this) {}

  UnitResults analyze(const Unit &U) {
    const Accesses Index(Whole, U);
    const llvm::TimeTraceScope Timed("Check unit", U.File);
    Sifter Found(Index);
    std::vector<std::pair<const Inspection *, std::vector<Custody>>> Reported;
    for (const Conduct *Each : Index.conducts(U)) {
      const Function &F = *Each->Of;
      if (!F.is(Function::Reported))
        continue;
      const Inspection &Seen = inspectionOf(*Each);
      std::vector<Custody> &Custodies =
          Reported.emplace_back(&Seen, std::vector<Custody>()).second;
      for (const Holding &H : Each->Holdings)
        Custodies.push_back(custodyOf(Index, H, *Each));
      Found.addFromPaths(Seen.Found, F);
      Found.add(runAll(F.Name, &Check::checkSlots,
                       SlotFacts{Index, *Each, Custodies,
                                 playClients(Index, *Each, Custodies)}),
                [&](Draft &D) { D.restsOnClassOf(F); });
    }
    if (!Whole.results(U).empty()) {
      for (const Record &Class : U.Records)
        if (const std::optional<Biography> Lives = biographyOf(Index, Class))
          Found.add(
              runAll(Class.Name, &Check::checkClass, ClassFacts{Index, *Lives}),
              [&](Draft &D) { D.restsOn(Class, U); });
      Found.add(runAll("", &Check::checkUnit, Index),
                [&](Draft &D) { D.restsOn(U); });
    }

    UnitResults Out{Found.finish(), skippedFunctions(Index)};
    if (!WantsFates)
      return Out;
    for (const auto &[Seen, Custodies] : Reported)
      for (const OpenFate &Each : Seen->Fates)
        Out.Fates.push_back(closeFate(Each, Custodies, Found));
    merge(Out.Fates);
    Out.BlindSpots = blindSpots(Index);
    return Out;
  }

private:
  template <class Facts>
  std::deque<Draft> runAll(llvm::StringRef Scope,
                           void (Check::*Hook)(const Facts &, Drafts &) const,
                           const Facts &In) const {
    std::deque<Draft> All;
    for (const Check *Each : Checks) {
      Drafts Out(All, Each->name(), Scope);
      (Each->*Hook)(In, Out);
    }
    return All;
  }

  std::unique_ptr<FunctionResult> observe(const Execution *Run,
                                          const Summary *Summarised) override {
    auto Seen = std::make_unique<Inspection>();
    if (!Run)
      return Seen;
    const llvm::TimeTraceScope Timed("Check function", Run->F.Name);
    Seen->read(*Run);
    Seen->Context = readContextUse(*Run);
    if (!Run->F.is(Function::Reported))
      return Seen;
    const Leaks Lost = findLeaks(*Run, Calls);
    llvm::append_range(Seen->Found,
                       runAll(Run->F.Name, &Check::checkFunction,
                              FunctionFacts{*Run, Lost.Standing, Calls}));
    if (WantsFates && !Run->overflowed()) {
      Seen->Fates = openFates(*Run, Summarised, Lost, Seen->Holdings);
      Seen->Missed = missedCalls(*Run, Calls);
    }
    return Seen;
  }

  const std::vector<const Check *> Checks;
  const bool WantsFates;
  CallGraph Calls;
  Program Whole;
};

Analyzer::Analyzer(llvm::ArrayRef<const Check *> Checks, Options Opts,
                   Linker *Link, Explains WantsFates)
    : Self(std::make_unique<Impl>(Checks, Opts, Link, WantsFates)) {}

Analyzer::~Analyzer() = default;

UnitResults Analyzer::analyze(const Unit &U) { return Self->analyze(U); }

} // namespace cudaleak::checks
