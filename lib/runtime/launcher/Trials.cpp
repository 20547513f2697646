// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Decides what a failure lost, and whether it ended the process.

#include "runtime/launcher/Trials.h"
#include "llvm/ADT/STLExtras.h"
#include <set>

using namespace llvm;

namespace cudaleak::launcher {

void addFaults(const Tally &Call, std::vector<Fault> &Faults) {
  Faults.push_back({&Call, 1});
  if (Call.Total > 1)
    Faults.push_back({&Call, Call.Total});
}

Baseline::Baseline(const Run &Normal, Symbolizer &Symbols)
    : Symbols(Symbols), Sites(mergeSites(Normal.Ledgers)),
      ByLine(liveByLine(Sites)) {
  for (const Tally &S : Sites)
    ByHash[S.Hash] = &S;
  EndsAbruptly = any_of(Normal.Ledgers, [](const Ledger &L) {
    return !L.Sites.empty() && !L.exit();
  });
}

/// Bulk release is release, but only in the hands of the owner: the function
/// that, in the normal run, spans the acquisition and its release. What is
/// swept after that function has returned was lost, and counts as live.
std::vector<Tally> Baseline::sitesOfTrial(const Run &R) const {
  std::vector<Tally> All = mergeSites(R.Ledgers);
  for (Tally &S : All) {
    auto It = ByHash.find(S.Hash);
    if (It == ByHash.end() || S.SweepDepth >= It->second->ReleaseDepth) {
      S.Swept = 0;
      continue;
    }
    S.Swept -= std::min(S.Swept, It->second->Swept);
    S.Live += S.Swept;
    S.Bytes += S.SweptBytes - std::min(S.SweptBytes, It->second->SweptBytes);
  }
  return All;
}

std::map<Baseline::Line, uint64_t> Baseline::liveByLine(ArrayRef<Tally> All) {
  std::map<Line, uint64_t> Sums;
  for (const Tally &S : All)
    if (S.Live)
      Sums[{S.Is, Symbols.blame(S).describe()}] += S.Live;
  return Sums;
}

/// GoogleTest carries on after a test that has failed, though the last one may
/// be followed by nothing but an error return from `main`.
static bool isInTest(const Stack &Calls) {
  return any_of(Calls, [](const Place &P) {
    StringRef Name = P.Function;
    return Name.starts_with("testing::Test::Run(") ||
           Name.starts_with("testing::TestInfo::Run(") ||
           Name.ends_with("::TestBody()");
  });
}

bool Baseline::endedProcess(const Ledger &Failing, int RunStatus) {
  const Tally *Exit = Failing.exit();
  // A process that is killed has had no chance to release anything, whatever
  // it did in between.
  if (!Exit)
    return !EndsAbruptly || RunStatus != 0;
  if (isInTest(Symbols.stackOf(*Exit)))
    return true;
  if (Failing.Head.WorkedAfterFailure ||
      isInTest(Symbols.stackOf(*Failing.failed())))
    return false;
  return Failing.Head.ExitStatus != 0 || !ByHash.contains(Exit->Hash);
}

Trial Baseline::judge(const Run &Faulty) {
  if (Faulty.TimedOut)
    return {Trial::TimedOut};
  Trial Result{Trial::NotReached, {}, Faulty.problems()};
  for (const Ledger &L : Faulty.Ledgers)
    if (L.failed() && Result.Outcome != Trial::EndedProcess)
      Result.Outcome = endedProcess(L, Faulty.Status) ? Trial::EndedProcess
                                                      : Trial::Survived;
  if (Result.Outcome != Trial::Survived)
    return Result;

  // A failure may only change the route to something that always leaks, such as
  // a lazy singleton. So the line has to leak more, and not just the stack.
  std::vector<Tally> All = sitesOfTrial(Faulty);
  std::map<Line, uint64_t> Sums = liveByLine(All);
  for (Tally &S : All) {
    if (auto Normal = ByHash.find(S.Hash); Normal != ByHash.end()) {
      S.Live -= std::min(S.Live, Normal->second->Live);
      S.Bytes -= std::min(S.Bytes, Normal->second->Bytes);
    }
    if (!S.Live)
      continue;
    if (Line Key{S.Is, Symbols.blame(S).describe()}; Sums[Key] > ByLine[Key])
      Result.Excess.push_back(std::move(S));
  }
  return Result;
}

Expected<std::vector<Trial>> Baseline::run(Runner &P, ArrayRef<Fault> Faults) {
  std::vector<Trial> Trials(Faults.size());
  if (Error E = P.runTrials(Faults, [&](size_t Index, const Run &R) {
        Trials[Index] = judge(R);
      }))
    return std::move(E);
  return Trials;
}

Expected<FailEachResult> failEach(Runner &P, const Run &Normal,
                                  Symbolizer &Symbols) {
  Baseline Base(Normal, Symbols);
  FailEachResult Result;
  std::vector<Fault> Faults;
  for (const Tally &S : Base.sites()) {
    if (S.Is == Kind::Call) {
      addFaults(S, Faults);
      ++Result.Sites;
    }
  }
  Expected<std::vector<Trial>> Trials = Base.run(P, Faults);
  if (!Trials)
    return Trials.takeError();
  Result.Runs = Faults.size();

  // One finding for each site that loses something, with every call whose
  // failure makes it do so.
  std::map<uint64_t, size_t> Index;
  std::set<std::pair<uint64_t, uint64_t>> Causes;
  for (const auto &[Failing, Done] : zip_equal(Faults, *Trials)) {
    const Tally &Call = *Failing.Where;
    Result.EndedProcess += Done.Outcome == Trial::EndedProcess;
    Result.NotReached += Done.Outcome == Trial::NotReached;
    append_range(Result.Problems, Done.Problems);
    if (Done.Outcome == Trial::TimedOut)
      Result.Problems.push_back(
          "it ran past the time limit when '" + Call.Callee + "' failed at " +
          Symbols.blame(Call).describe() + "; see --timeout");
    for (const Tally &Lost : Done.Excess) {
      if (!Causes.insert({Lost.Hash, Call.Hash}).second)
        continue;
      RuntimeFinding F = describe(Lost, Symbols, &Call);
      auto [It, IsNew] = Index.try_emplace(Lost.Hash, Result.Findings.size());
      if (IsNew)
        Result.Findings.push_back(std::move(F));
      else
        Result.Findings[It->second].Related.push_back(
            {"has the same effect when it fails", Call.Callee,
             Symbols.stackOf(Call)});
    }
  }
  return Result;
}

} // namespace cudaleak::launcher
