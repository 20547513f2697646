// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// What `cudaleak check` writes to standard error.

#include "tool/cudaleak/Totals.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/WithColor.h"

using namespace llvm;

namespace cudaleak::tool {

static constexpr size_t MaxDoubts = 10;

static std::string count(size_t Number, StringRef Noun) {
  return formatv("{0} {1}{2}", Number, Noun, Number == 1 ? "" : "s");
}

void printProgress(StringRef Stage, size_t Done, size_t Total) {
  std::string Line = "\r\033[K";
  if (Done < Total)
    Line += formatv("cudaleak: {0} {1}/{2}", Stage, Done, Total);
  errs() << Line;
}

void printTotals(const Published &Run) {
  outs().flush();
  const report::Results &Shown = Run.Shown;
  StringSet<> Partial, Skipped;
  size_t Functions = 0;
  for (const report::Skipped &Gap : Shown.NotAnalysed) {
    std::string Where = report::displayPath(Gap.Where.File);
    if (!Gap.Function.empty()) {
      ++Functions;
      WithColor::note(errs(), "cudaleak")
          << Where << ':' << Gap.Where.Line << ": " << describe(Gap) << '\n';
      continue;
    }
    bool IsPartial = binary_search(Shown.Files, Gap.Where.File);
    (IsPartial ? Partial : Skipped).insert(Where);
    WithColor::error(errs(), "cudaleak")
        << Where << (IsPartial ? " does not compile: " : " was not analysed: ")
        << Gap.Reason << '\n';
  }

  for (const std::string &File : ArrayRef(Run.Doubts).take_front(MaxDoubts))
    WithColor::warning(errs(), "cudaleak")
        << "--diff cannot tell whether the change to "
        << report::displayPath(File) << " causes a finding that it hides\n";
  if (Run.Doubts.size() > MaxDoubts)
    WithColor::warning(errs(), "cudaleak")
        << "likewise for " << count(Run.Doubts.size() - MaxDoubts, "more file")
        << '\n';
  errs() << "cudaleak: " << count(Shown.Findings.size(), "finding") << " in "
         << count(Shown.Files.size(), "file");
  if (Run.Hidden)
    errs() << "; " << count(Run.Hidden, "known finding") << " hidden";
  if (!Skipped.empty())
    errs() << "; " << count(Skipped.size(), "file") << " skipped";
  if (!Partial.empty())
    errs() << "; " << count(Partial.size(), "file") << " with compile errors";
  if (Functions)
    errs() << "; " << count(Functions, "function") << " skipped";
  if (!Run.Accepted.empty())
    errs() << "; " << count(Run.Accepted.size(), "gap")
           << " accepted by the baseline";
  if (!Shown.Excluded.empty())
    errs() << "; " << count(Shown.Excluded.size(), "file") << " excluded";
  if (!Shown.NotInDatabase.empty())
    errs() << "; " << count(Shown.NotInDatabase.size(), "source")
           << " not in the database";
  errs() << '\n';
}

void printFixed(const driver::Fixed &Done) {
  for (const auto &[Where, Why] : Done.Refused)
    WithColor::note(errs(), "cudaleak")
        << report::displayPath(Where.File) << ':' << Where.Line
        << ": the fix was not applied: " << Why << '\n';
  errs() << "cudaleak: fixed " << count(Done.Applied, "finding") << " in "
         << count(Done.Files, "file");
  if (Done.Deferred)
    errs() << "; run again for " << Done.Deferred << " whose edits overlap";
  errs() << '\n';
}

void printStatistics(const driver::Outcome &Found) {
  using Kind = checks::Disposal::Kind;
  // A call counts once, by the worst that becomes of any handle from it.
  std::map<Location, const checks::Disposal *> Worst;
  for (const checks::Fate &Each : Found.Fates)
    if (Each.IsCounted)
      if (auto *&Known = Worst[Each.Calls.front().Where];
          !Known || Known->What < Each.Disposals.back().What)
        Known = &Each.Disposals.back();
  std::map<Kind, size_t> ByKind;
  std::map<StringRef, std::vector<Location>> ByReason;
  for (const auto &[Where, Each] : Worst) {
    ++ByKind[Each->What];
    if (Each->What == Kind::GivenUp)
      ByReason[describe(Each->Why)].push_back(Where);
  }
  std::map<checks::BlindSpot::Kind, std::vector<Location>> Blind;
  for (const checks::BlindSpot &Each : Found.BlindSpots)
    Blind[Each.What].push_back(Each.Call.Where);

  auto Row = [](size_t Number, const Twine &Label) {
    errs() << formatv("{0,8}  {1}\n", Number, Label);
  };
  auto RowWithExample = [&](ArrayRef<Location> All, const Twine &Label) {
    Row(All.size(),
        All.empty() ? Label.str()
                    : formatv("{0}, as at {1}:{2}", Label,
                              report::displayPath(All[0].File), All[0].Line));
  };
  Row(Worst.size(), "acquisitions");
  Row(ByKind[Kind::Released] + ByKind[Kind::Swept], "  proved released");
  Row(ByKind[Kind::ToCaller] + ByKind[Kind::ToGlobal] +
          ByKind[Kind::ToDeleter] + ByKind[Kind::ToField] +
          ByKind[Kind::ToOwner],
      "  handed over to a caller or an owner");
  Row(ByKind[Kind::ProcessEnds] + ByKind[Kind::CallersEnd] +
          ByKind[Kind::StaysInScope],
      "  held until the process ends");
  Row(ByKind[Kind::Reported], "  reported");
  Row(ByKind[Kind::GivenUp], "  lost track of");
  for (const auto &[Why, Lost] : ByReason)
    RowWithExample(Lost, "    " + Why);
  using enum checks::BlindSpot::Kind;
  RowWithExample(Blind[NoRow], "toolkit-like calls with no row");
  RowWithExample(Blind[Unreachable], "calls judged unreachable");
  RowWithExample(Blind[Unsummarised],
                 "calls of functions too complex to summarise");
  const driver::Effort &Spent = Found.Spent;
  Row(Spent.Reused, "files taken from the cache");
  Row(Spent.Parsed, "files parsed");
  Row(Spent.UsedPreamble, "  with precompiled headers");
  Row(Spent.FellBack, "  again without the fast path");
  Row(Spent.PreamblesBuilt, "headers precompiled");
  Row(Spent.Analysed, "files analysed anew");
}

} // namespace cudaleak::tool
