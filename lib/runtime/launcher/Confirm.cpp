// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Matches a finding's calls with the sites of a run, and gives the verdict.

#include "runtime/launcher/Confirm.h"
#include "model/Model.h"
#include "runtime/launcher/Trials.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace cudaleak::launcher {
namespace {

/// Outermost first.
using Chain = ArrayRef<SourceCall>;

class Confirmer {
public:
  Confirmer(const Run &Normal, Symbolizer &Symbols)
      : Symbols(Symbols), Base(Normal, Symbols) {}

  Expected<Confirmation> judge(ArrayRef<Finding> Findings, Runner &P);

private:
  bool matches(const Tally &S, Chain Calls);
  Judgement explainAbsence(Chain Calls, StringRef Part);
  Judgement confirmed(const Tally &S, const Tally *Failed);
  Judgement judgeRelease(const Finding &F);
  Judgement judgeLoss(const Finding &F);
  Judgement judgeFailure(const Finding &F, ArrayRef<size_t> Own,
                         ArrayRef<Fault> Faults, ArrayRef<Trial> Trials);

  Symbolizer &Symbols;
  Baseline Base;
};

} // namespace

StringRef nameOf(Verdict V) {
  constexpr StringLiteral Names[] = {"confirmed", "not reproduced",
                                     "not reached", "ambiguous", "unsupported"};
  return Names[static_cast<int>(V)];
}

static bool isLoss(StringRef Check) {
  return is_contained({"cudaleak-unreleased-resource", "cudaleak-leak-on-error",
                       "cudaleak-unguarded-context",
                       "cudaleak-unreleased-member",
                       "cudaleak-ownership-cycle"},
                      Check);
}

static bool isFaultyRelease(StringRef Check) {
  return is_contained(
      {"cudaleak-double-release", "cudaleak-mismatched-release"}, Check);
}

static bool endsInToolkit(Chain Calls) {
  static const Regex Toolkit("^(cu(da|blas|dnn|fft|rand|solver|sparse)?|nccl|"
                             "nv(rtc|tx|vm|JitLink))[A-Z]");
  return !Calls.empty() && Toolkit.match(Calls.back().Callee);
}

/// The program may have been built in another checkout, or on another machine.
static bool isSameFile(StringRef A, StringRef B) {
  return sys::path::filename(A) == sys::path::filename(B) &&
         (!sys::fs::exists(A) || !sys::fs::exists(B) ||
          sys::fs::equivalent(A, B));
}

static bool isAt(const Place &P, const SourceCall &C) {
  return P.Source.Line >= C.Where.Line &&
         P.Source.Line <= std::max(C.Where.Line, C.LastLine) &&
         isSameFile(P.Source.File, C.Where.File);
}

/// The function that was called may be further out than the one that was seen:
/// a C++ overload calls another function, and static cudart calls the driver.
static bool reaches(const Tally &S, const Stack &Calls, const SourceCall &C) {
  StringRef Name = model::documentedName(C.Callee);
  return S.Callee == Name || any_of(Calls, [&](const Place &P) {
           StringRef Function = P.Function;
           Function.consume_front("cudaError ");
           return Function.take_until(
                      [](char C) { return C == '(' || C == '<'; }) == Name;
         });
}

bool Confirmer::matches(const Tally &S, Chain Calls) {
  Stack Frames = Symbols.stackOf(S);
  return reaches(S, Frames, Calls.back()) &&
         all_of(Calls, [&](const SourceCall &C) {
           return any_of(Frames, [&](const Place &P) { return isAt(P, C); });
         });
}

/// No site matches. That shows the call was not made only if every call of that
/// function which was made can be placed with certainty.
Judgement Confirmer::explainAbsence(Chain Calls, StringRef Part) {
  const std::string &Callee = Calls.back().Callee;
  for (const Tally &S : Base.sites()) {
    Stack Frames = Symbols.stackOf(S);
    if (!reaches(S, Frames, Calls.back()))
      continue;
    if (!blame(Frames, S.Callee).isUsers())
      return {Verdict::Ambiguous,
              "a call of '" + Callee +
                  "' has no source line; build with -O0 -g"};
    if (any_of(Frames, [&](const Place &P) {
          return P.isUsers() && Symbols.isOptimized(P.Code);
        }))
      return {Verdict::Ambiguous,
              "the optimiser may have merged or moved calls of '" + Callee +
                  "'; build with -O0 -g"};
  }
  return {Verdict::NotReached,
          ("the program never made the " + Part + " call of '" + Callee + "'")
              .str()};
}

Judgement Confirmer::confirmed(const Tally &S, const Tally *Failed) {
  return {Verdict::Confirmed,
          Failed && S.Swept
              ? "only a later reset, or the end of its context, released it"
          : Failed ? "it happened when the call was made to fail"
                   : "it happened in the normal run",
          describe(S, Symbols, Failed)};
}

Judgement Confirmer::judgeRelease(const Finding &F) {
  SourceCall Here{F.Where};
  bool IsReached = false;
  for (const Tally &S : Base.sites()) {
    if (none_of(Symbols.stackOf(S),
                [&](const Place &P) { return isAt(P, Here); }))
      continue;
    if (S.Live && (S.Is == Kind::DoubleRelease || S.Is == Kind::Mismatch))
      return confirmed(S, nullptr);
    IsReached = true;
  }
  if (IsReached)
    return {Verdict::NotReproduced, "each release on this line was correct"};
  if (endsInToolkit(F.Acquisition) &&
      none_of(Base.sites(),
              [&](const Tally &S) { return matches(S, F.Acquisition); }))
    return explainAbsence(F.Acquisition, "acquiring");
  return {Verdict::Unsupported,
          "no release by a CUDA function was seen on this "
          "line, and 'free' and 'delete' are not watched"};
}

/// Judges by the normal run alone.
Judgement Confirmer::judgeLoss(const Finding &F) {
  if (!endsInToolkit(F.Acquisition))
    return {Verdict::Unsupported,
            "the resource is not one of the CUDA toolkit's"};
  bool IsReached = false;
  for (const Tally &S : Base.sites()) {
    if (!matches(S, F.Acquisition))
      continue;
    if (S.Live)
      return confirmed(S, nullptr);
    IsReached = true;
  }
  if (!F.Failure.empty() || (IsReached && F.Check == "cudaleak-leak-on-error"))
    return {Verdict::Unsupported,
            "what has to go wrong is not a CUDA call, so it cannot be forced"};
  if (!IsReached)
    return explainAbsence(F.Acquisition, "acquiring");
  return {Verdict::NotReproduced, "on the paths that the program took, it was "
                                  "released or undone"};
}

Judgement Confirmer::judgeFailure(const Finding &F, ArrayRef<size_t> Own,
                                  ArrayRef<Fault> Faults,
                                  ArrayRef<Trial> Trials) {
  if (Own.empty())
    return explainAbsence(F.Failure, "failing");
  for (size_t I : Own)
    for (const Tally &Lost : Trials[I].Excess)
      if (matches(Lost, F.Acquisition))
        return confirmed(Lost, Faults[I].Where);
  if (none_of(Base.sites(),
              [&](const Tally &S) { return matches(S, F.Acquisition); }))
    return explainAbsence(F.Acquisition, "acquiring");

  auto Any = [&](auto Outcome) {
    return any_of(Own, [&](size_t I) { return Trials[I].Outcome == Outcome; });
  };
  std::string Call = "'" + F.Failure.back().Callee + "'";
  if (Any(Trial::TimedOut))
    return {Verdict::Ambiguous,
            "the program ran past the time limit when " + Call + " failed"};
  if (Any(Trial::Survived))
    return {Verdict::NotReproduced,
            "nothing more was lost there when " + Call + " failed"};
  if (Any(Trial::EndedProcess))
    return {Verdict::NotReproduced,
            "the failure of " + Call +
                " ended the process, which leaks nothing"};
  return {Verdict::NotReached,
          "a second run did not reach that call of " + Call};
}

static bool needsFailure(const Finding &F) {
  return isLoss(F.Check) && endsInToolkit(F.Acquisition) &&
         endsInToolkit(F.Failure);
}

Expected<Confirmation> Confirmer::judge(ArrayRef<Finding> Findings, Runner &P) {
  // Findings that name the same call share its runs.
  std::vector<Fault> Faults;
  std::vector<std::vector<size_t>> FaultsOf(Findings.size());
  for (const Tally &S : Base.sites()) {
    size_t First = Faults.size();
    for (const auto &[F, Own] : zip_equal(Findings, FaultsOf)) {
      if (S.Is != Kind::Call || !needsFailure(F) || !matches(S, F.Failure))
        continue;
      if (Faults.size() == First)
        addFaults(S, Faults);
      append_range(Own, seq(First, Faults.size()));
    }
  }
  Expected<std::vector<Trial>> Trials = Base.run(P, Faults);
  if (!Trials)
    return Trials.takeError();

  Confirmation Result;
  for (const Trial &Each : *Trials)
    append_range(Result.Problems, Each.Problems);
  for (const auto &[F, Own] : zip_equal(Findings, FaultsOf))
    Result.Judgements.push_back(
        needsFailure(F)   ? judgeFailure(F, Own, Faults, *Trials)
        : isLoss(F.Check) ? judgeLoss(F)
        : isFaultyRelease(F.Check)
            ? judgeRelease(F)
            : Judgement{Verdict::Unsupported,
                        "a run cannot show what this check reports"});
  return Result;
}

Expected<Confirmation> confirm(ArrayRef<Finding> Findings, Runner &P,
                               const Run &Normal, Symbolizer &Symbols) {
  return Confirmer(Normal, Symbols).judge(Findings, P);
}

} // namespace cudaleak::launcher
