// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Analyses the file of the line, and follows its handles to callers and
/// owners.

#include "driver/Why.h"
#include "driver/FateText.h"
#include "driver/Untracked.h"
#include "report/Sources.h"
#include "support/Paths.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using cudaleak::checks::Disposal;
using cudaleak::checks::Fate;

namespace cudaleak::driver {

/// How many of the calls that get a handle from the line are told of.
static constexpr size_t MaxCallers = 5;

static bool has(const Fate &Of, Disposal::Kind What) {
  return any_of(Of.Disposals,
                [&](const Disposal &Each) { return Each.What == What; });
}

static std::vector<const Fate *> fatesAt(const Outcome &Found,
                                         const SourceLine &Where) {
  std::vector<const Fate *> Result;
  for (const Fate &Each : Found.Fates)
    if (Where.holds(Each.Calls.front()))
      Result.push_back(&Each);
  return Result;
}

/// Whether the handle of \p Outer is that of \p Inner, some calls further up.
static bool continues(const Fate &Outer, const Fate &Inner) {
  return Outer.Calls.size() > Inner.Calls.size() &&
         Outer.Resource == Inner.Resource &&
         ArrayRef(Outer.Calls).take_back(Inner.Calls.size()) ==
             ArrayRef(Inner.Calls);
}

/// Tells of the callers that do more with the handle than pass it on, worst
/// first.
static void addCallers(Answer &Out, const Outcome &Found, const Fate &Own) {
  const bool IsTheirs = has(Own, Disposal::Kind::ToCaller);
  std::vector<const Fate *> Callers;
  for (const Fate &Each : Found.Fates)
    if (continues(Each, Own) &&
        (IsTheirs || has(Each, Disposal::Kind::Reported)))
      Callers.push_back(&Each);
  const std::vector<const Fate *> All = Callers;
  erase_if(Callers, [&](const Fate *Each) {
    const Disposal::Kind Worst = Each->Disposals.back().What;
    return Worst == Disposal::Kind::ToField ||
           (Worst == Disposal::Kind::ToCaller &&
            any_of(All, [&](const Fate *Other) {
              return continues(*Other, *Each);
            }));
  });
  if (IsTheirs && Callers.empty())
    Out.Paragraphs.back().Notes.push_back(
        {Own.Calls.front().Where,
         "no analysed call of '" + Own.Function +
             "' gets it: there is none, or it goes through a pointer or a "
             "virtual function"});
  sort(Callers, [](const Fate *L, const Fate *R) {
    return std::pair(R->Disposals.back().What, L) <
           std::pair(L->Disposals.back().What, R);
  });
  for (const Fate *Each : ArrayRef(Callers).take_front(MaxCallers))
    Out.Paragraphs.push_back(tell(*Each, Found.Results));
  if (Callers.size() > MaxCallers)
    Out.Paragraphs.back().Notes.push_back(
        {Own.Calls.front().Where,
         formatv("it reaches {0} more calls, and fares no worse there",
                 Callers.size() - MaxCallers)});
}

/// Tells of the callee that put the handle in a field, where that field is
/// judged.
static void addFiller(Answer &Out, const Outcome &Found, const Fate &Own) {
  for (const Disposal &Each : Own.Disposals)
    if (Each.What == Disposal::Kind::ToField)
      for (const Fate &Inner : Found.Fates)
        if (Inner.Calls.front().Where == Each.Where && continues(Own, Inner))
          Out.Paragraphs.push_back(tell(Inner, Found.Results));
}

/// The files in which a callee puts one of the line's handles in a field, and
/// that the run has not judged.
static std::set<std::string> missingFillers(const Outcome &Found,
                                            const SourceLine &Where) {
  std::set<std::string> Files;
  for (const Fate *Own : fatesAt(Found, Where))
    for (const Disposal &Each : Own->Disposals)
      if (Each.What == Disposal::Kind::ToField && !Each.Where.File.empty() &&
          fatesAt(Found, {Each.Where.File, Each.Where.Line}).empty())
        Files.insert(Each.Where.File);
  return Files;
}

static Error checkLine(const SourceLine &Where) {
  auto Text = MemoryBuffer::getFile(Where.File);
  if (!Text)
    return createFileError(report::displayPath(Where.File), Text.getError());
  if (const size_t Lines = report::Sources().lines(Where.File).size();
      Where.Line > Lines)
    return createStringError(formatv("{0} has no line {1}: its last is {2}",
                                     report::displayPath(Where.File),
                                     Where.Line, Lines));
  return Error::success();
}

Expected<Answer> why(Request Asked, const SourceLine &Where) {
  if (Error Failure = checkLine(Where))
    return Failure;
  Untracked Others(Where);
  Asked.Paths = {Where.File};
  Asked.NeedsFates = Asked.ShowsDependents = true;
  Asked.Inspect = [&](const LinkedUnits &Units) {
    if (fatesAt(Units.SoFar, Where).empty())
      Others.read(Units);
  };
  Expected<Outcome> Found = check(Asked);
  if (!Found)
    return Found.takeError();
  if (const std::set<std::string> More = missingFillers(*Found, Where);
      !More.empty()) {
    append_range(Asked.Paths, More);
    if (!(Found = check(Asked)))
      return Found.takeError();
  }

  const std::vector<const Fate *> Own = fatesAt(*Found, Where);
  Answer Out = Own.empty() ? Others.tell(*Found) : Answer();
  for (const Fate *Each : Own) {
    Out.Paragraphs.push_back(tell(*Each, Found->Results));
    addCallers(Out, *Found, *Each);
    addFiller(Out, *Found, *Each);
    Out.IsComplete &=
        none_of(Found->Results.NotAnalysed, [&](const report::Skipped &Gap) {
          return Gap.Function == Each->Function;
        });
  }
  // One that fills a field may be reached by several ways.
  for (auto At = Out.Paragraphs.begin(); At != Out.Paragraphs.end(); ++At)
    Out.Paragraphs.erase(std::remove(At + 1, Out.Paragraphs.end(), *At),
                         Out.Paragraphs.end());
  return Out;
}

} // namespace cudaleak::driver
