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

void printStatistics(ArrayRef<flow::Fate> Fates, const driver::Effort &Spent) {
  using Kind = flow::Fate::Kind;
  std::map<Kind, size_t> ByKind;
  std::map<StringRef, std::vector<const flow::Fate *>> ByReason;
  for (const flow::Fate &Each : Fates) {
    ++ByKind[Each.What];
    if (Each.What == Kind::Untracked)
      ByReason[Each.Reason].push_back(&Each);
  }
  auto Row = [](size_t Number, const Twine &Label) {
    errs() << formatv("{0,8}  {1}\n", Number, Label);
  };
  Row(Fates.size(), "acquisitions");
  Row(ByKind[Kind::Released], "  proved released");
  Row(ByKind[Kind::HandedOver], "  handed over to a caller or an owner");
  Row(ByKind[Kind::Reported], "  reported");
  Row(ByKind[Kind::Untracked], "  lost track of");
  for (const auto &[Reason, Lost] : ByReason)
    Row(Lost.size(), formatv("    {0}, as at {1}:{2}", Reason,
                             report::displayPath(Lost.front()->Where.File),
                             Lost.front()->Where.Line));
  Row(Spent.Reused, "files taken from the cache");
  Row(Spent.Parsed, "files parsed");
  Row(Spent.UsedPreamble, "  with precompiled headers");
  Row(Spent.FellBack, "  again without the fast path");
  Row(Spent.PreamblesBuilt, "headers precompiled");
  Row(Spent.Analysed, "files analysed anew");
}

} // namespace cudaleak::tool
