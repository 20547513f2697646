// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Builds the steps of a defect.

#include "flow/program/Explain.h"
#include "llvm/ADT/STLExtras.h"

namespace cudaleak::flow {

/// Of a longer chain of wrappers, only the two ends are shown.
static constexpr size_t MaxCalls = 8;

static llvm::SmallVector<Place> places(const Trace *T) {
  llvm::SmallVector<Place> Result;
  for (; T; T = T->Inner)
    if (T->At && (!T->IsImplicit || !T->At.callee().empty()))
      Result.push_back(T->At);
  if (Result.size() > MaxCalls)
    Result.erase(Result.begin() + MaxCalls / 2, Result.end() - MaxCalls / 2);
  return Result;
}

static std::vector<SourceCall> calls(const Trace *T) {
  std::vector<SourceCall> Result;
  for (const Place &At : places(T))
    Result.push_back({At.location(), At.site().LastLine, At.callee().str()});
  return Result;
}

Defect makeDefect(Defect::Kind What, Place At, llvm::StringRef Scope,
                  llvm::StringRef Subject, const Family *Of) {
  Defect D{What, At.location(), Scope.str(), Subject.str()};
  D.Callee = At.callee();
  for (Place In{At.In, At.site().InMacro}; In; In.Id = In.site().InMacro)
    D.Known.InMacros.push_back(In.location());
  if (Of) {
    D.Noun = Of->Resource.Noun;
    D.Remedy = Of->Resource.Release;
    D.IsActivation = Of->Resource.Lifetime >= model::Resource::Kind::Scope;
  }
  return D;
}

void addStep(Defect &D, Step::Kind What, Place At) {
  if (At)
    D.Steps.push_back(
        {What, At.location(), At.callee().str(), At.macro().str()});
}

void addSteps(Defect &D, Step::Kind Last, const Trace *T) {
  const llvm::SmallVector<Place> Chain = places(T);
  for (const Place &At : Chain) {
    const bool IsLast = &At == &Chain.back();
    const bool IsOwn = At.location() == D.Where;
    if (IsLast ? !IsOwn || Last == Step::Kind::Fails : !IsOwn)
      addStep(D, IsLast ? Last : Step::Kind::Calls, At);
  }
}

void addAcquisition(Defect &D, const Trace &Origin) {
  D.Acquisition = calls(&Origin);
  addSteps(D, Step::Kind::Acquires, &Origin);
}

void addFailure(Defect &D, const Execution &Run, const Choices &Path,
                Cond Paths) {
  // The latest call that fails is the one that the path turns on.
  const Term *Failing = nullptr;
  for (Cond C = Paths; !C.isConstant();) {
    const Variable &V = C.top();
    if (V.Otherwise && Path.outcome(V) != V.Expected && V.Subject->From &&
        (!Failing || V.Subject->Id > Failing->Id))
      Failing = V.Subject;
    C = Path.outcome(V) ? C.high() : C.low();
  }
  if (Failing) {
    D.When = Defect::Trigger::CallFails;
    D.Failure = calls(Failing->From);
    D.Culprit = Failing->From->innermost().At.callee();
    addSteps(D, Step::Kind::Fails, Failing->From);
  }

  const auto Taken = llvm::find_if(
      Run.AllThrows, [&](const Throw &T) { return Path.takes(T.When); });
  if (Taken == Run.AllThrows.end())
    return;
  if (!Failing) {
    const bool InCallee = Taken->At->Inner || Taken->IsAssumed;
    D.When = InCallee ? Defect::Trigger::CallThrows : Defect::Trigger::Throw;
    D.Culprit = Taken->At->At.callee();
  }
  if (Taken->IsMerged)
    addStep(D, Step::Kind::Throws, Taken->At->At);
  else
    addSteps(D, Taken->IsAssumed ? Step::Kind::MayThrow : Step::Kind::Throws,
             Taken->At);
}

void addExit(Defect &D, Execution &Run, const Choices &Path) {
  bool Jumped = false;
  for (const Execution::Departure &Exit : Run.Departures) {
    if (!Path.takes(Exit.When))
      continue;
    if (Exit.K == MarkKind::Return)
      addStep(D, Exit.IsClosingBrace ? Step::Kind::Ends : Step::Kind::Returns,
              Exit.At);
    else if (!Run.withoutFailure(Exit.When) && !std::exchange(Jumped, true))
      addStep(D, Step::Kind::Jumps, Exit.At);
  }
}

void addSkippedRelease(Defect &D, const Resource &R, const Choices &Path) {
  for (auto [When, Release] : R.Releases)
    if (!Path.takes(When))
      return addStep(D, Step::Kind::SkipsRelease, reportedAt(*Release));
}

void addFix(Defect &D, Place At, llvm::StringRef Text) {
  const std::optional<Edit> Edit = At.edit();
  if (!Edit)
    return;
  D.Fix = {*Edit};
  std::string &New = D.Fix.back().Text;
  if (const size_t Hole = New.find('%');
      !Text.empty() && Hole != std::string::npos)
    New.replace(Hole, 1, Text);
}

} // namespace cudaleak::flow
