// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Orders the analysis of functions, and shares it out among threads.

#include "flow/program/Program.h"
#include "flow/exec/Execute.h"
#include "flow/program/Survival.h"
#include "flow/summary/Normalise.h"
#include "flow/summary/Summarize.h"

namespace cudaleak::flow {

/// How often functions that call each other are analysed. In the first round a
/// recursive call does not return; in each later one it goes one level deeper.
static constexpr unsigned RecursionRounds = 2;
/// How many times more work a function is allowed if it handles resources, and
/// again once it has failed in full detail.
static constexpr size_t BudgetFactor = 3;
/// The observer may do this many times the work that the function took, and
/// this much more.
static constexpr size_t ObserverFactor = 4, ObserverSteps = 200'000;

const FunctionResult *Program::finished(const Function &F) {
  const std::scoped_lock Guard(Lock);
  return Results.lookup(&F);
}

const FunctionResult &Program::result(const Function &Definition) {
  Calls.forEachComponent(
      Definition, [&](const Function &F) { return finished(F) != nullptr; },
      [&](Component Members) {
        if (claim(Members))
          return analyze(Members);
        // The other thread waits for nothing, since callees come first.
        std::unique_lock Guard(Lock);
        Finishes.wait(Guard, [&] { return Results.contains(Members.front()); });
      });
  return *finished(Definition);
}

llvm::ArrayRef<const FunctionResult *> Program::results(const Unit &U) {
  if (const std::scoped_lock Guard(Lock); UnitResults.contains(&U))
    return UnitResults[&U];
  std::vector<const Function *> Wanted;
  for (const Function &F : U.Functions)
    if (F.is(Function::HasBody) && !F.is(Function::Stub) &&
        Calls.touchesToolkit(F))
      Wanted.push_back(&F);

  // First do what does not have to wait for another thread.
  llvm::DenseSet<const Function *> Postponed;
  auto IsPostponed = [&](const Function *F) {
    return Postponed.contains(F) && !finished(*F);
  };
  for (const Function *Root : Wanted)
    Calls.forEachComponent(
        *Root,
        [&](const Function &F) {
          return Postponed.contains(&F) || finished(F);
        },
        [&](Component Members) {
          const bool MustWait =
              !Postponed.empty() && llvm::any_of(Members, [&](auto *F) {
                return llvm::any_of(Calls.callees(*F), IsPostponed);
              });
          if (!MustWait && claim(Members))
            analyze(Members);
          else
            Postponed.insert_range(Members);
        });

  std::vector<const FunctionResult *> Result;
  Result.reserve(Wanted.size());
  for (const Function *F : Wanted)
    Result.push_back(&result(*F));
  const std::scoped_lock Guard(Lock);
  return UnitResults.try_emplace(&U, std::move(Result)).first->second;
}

const FunctionResult *Program::result(const Unit &U, uint32_t Index) {
  const Function *Body = Index ? Calls.definition(U.Functions[Index]) : nullptr;
  return Body ? &result(*Body) : nullptr;
}

const Summary *Program::summary(const Function &Definition) {
  const FunctionResult *Done = finished(Definition);
  return Done ? Done->Summarised.get() : nullptr;
}

/// Takes one function through the stages, at the finest level of detail that
/// fits its budget.
std::unique_ptr<FunctionResult> Program::analyze(const Function &F,
                                                 Callees &Others) {
  // Little depends on the detail of a function that handles no resource.
  const bool Matters = Calls.involvement(F) == Involvement::Lifetimes;
  FunctionResult Own;
  Own.Of = &F;
  std::unique_ptr<FunctionResult> Observed;
  for (const Detail Level : {Detail::Full, Detail::Coarse, Detail::SmallCallees,
                             Detail::TinyCallees, Detail::SomePaths}) {
    if (!Matters && Level != Detail::Full && Level != Detail::SmallCallees)
      continue;
    const size_t Budget = !Matters                ? 1
                          : Level == Detail::Full ? BudgetFactor
                                                  : BudgetFactor * BudgetFactor;
    const std::unique_ptr<const Execution> Run =
        normalise(execute(F, Others, Opts, Level, Budget));
    if (!Run)
      continue;
    // The first execution that fits gives the summary, whatever the observer
    // goes on to need.
    if (Own.AllTraces.empty() && !Run->IsPruned && !F.is(Function::Coroutine))
      Own.Summarised = summarize(*Run);
    Own.AllTraces.push_back(Run->OwnTraces);

    Diagram &Paths = Run->Alg.diagram();
    Paths.resetSteps(ObserverFactor * Paths.steps() + ObserverSteps);
    Own.CalleesLosses = fateOfCalleesLosses(*Run);
    Observed = Watcher.observe(Run.get(), Own.Summarised.get());
    Own.GaveUp = Run->IsPruned;
    if (!Run->overflowed())
      break;
    Observed = nullptr;
  }
  if (!Observed) {
    Observed = Watcher.observe(nullptr, nullptr);
    Own.GaveUp = true;
  }
  *Observed = std::move(Own);
  return Observed;
}

/// Whether this thread is the one to analyse \p Members.
bool Program::claim(Component Members) {
  const std::scoped_lock Guard(Lock);
  return Claimed.insert(*llvm::min_element(Members)).second;
}

void Program::analyze(Component Members) {
  /// Gives the members' calls to each other the latest round's summaries.
  class Rounds : public Callees {
  public:
    explicit Rounds(Program &Whole) : Whole(Whole) {}
    const Function *definition(const Function &F) override {
      return Whole.calls().definition(F);
    }
    std::vector<Implementation>
    implementations(const Unit &From, const Interface &Called) override {
      return Whole.implementations(From, Called);
    }
    const Summary *summary(const Function &F) override {
      auto Member = Latest.find(&F);
      if (Member == Latest.end())
        return Whole.summary(F);
      Recurses = true;
      if (!Member->second)
        return &NeverReturns;
      // One that has not been seen to return yet would cut its callers off.
      const Summary *S = Member->second->Summarised.get();
      return S && !S->Returns && IsLastRound ? nullptr : S;
    }

    Program &Whole;
    llvm::SmallDenseMap<const Function *, const FunctionResult *> Latest;
    Summary NeverReturns;
    bool Recurses = false, IsLastRound = false;
  } Others(*this);

  // The order must not depend on where the search came in.
  auto Ordered = llvm::to_vector(Members);
  llvm::sort(Ordered, [](const Function *L, const Function *R) {
    return std::tuple(placeOf(*L).location(), L->Symbol,
                      L - L->Parent->Functions.data()) <
           std::tuple(placeOf(*R).location(), R->Symbol,
                      R - R->Parent->Functions.data());
  });
  for (const Function *F : Ordered)
    Others.Latest[F] = nullptr;

  std::vector<std::unique_ptr<FunctionResult>> Made;
  for (unsigned Round = 0; Round < RecursionRounds; ++Round) {
    Others.IsLastRound = Round + 1 == RecursionRounds;
    for (const Function *F : Ordered) {
      Made.push_back(analyze(*F, Others));
      Others.Latest[F] = Made.back().get();
    }
    if (!Others.Recurses)
      break;
    // Callers must not be cut off by a function that returns only from deeper.
    if (Others.IsLastRound)
      for (auto &R : llvm::drop_begin(Made, Made.size() - Ordered.size()))
        if (R->Summarised && !R->Summarised->Returns)
          R->Summarised = nullptr;
  }

  const std::scoped_lock Guard(Lock);
  for (auto [F, R] : Others.Latest)
    Results.try_emplace(F, R);
  llvm::move(Made, std::back_inserter(Owned));
  Finishes.notify_all();
}

} // namespace cudaleak::flow
