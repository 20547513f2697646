// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Reads, writes, applies and updates baselines. The file is JSON Lines.

#include "report/Baseline.h"
#include "report/JSON.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"

using namespace llvm;

namespace cudaleak::report {

constexpr StringLiteral VersionKey = "cudaleak-baseline";
constexpr int FormatVersion = 1;

std::string baselineText(Baseline Entries) {
  std::string Text;
  raw_string_ostream OS(Text);
  sort(Entries);
  OS << json::Object{{VersionKey, FormatVersion}} << '\n';
  for (const Fingerprint &E : Entries)
    OS << json::Value{E.File, E.Check, E.Scope, E.Subject, E.Code} << '\n';
  return Text;
}

static Error checkHeader(StringRef Line) {
  std::optional<json::Value> Header = expectedToOptional(parseShallow(Line));
  const json::Object *Fields = Header ? Header->getAsObject() : nullptr;
  std::optional<int64_t> Version =
      Fields ? Fields->getInteger(VersionKey) : std::nullopt;
  if (!Version)
    return createStringError("not a cudaleak baseline");
  return checkVersion("baseline", *Version, FormatVersion);
}

static Expected<Fingerprint> parseEntry(StringRef Line) {
  if (Line.starts_with("<<<<<<<"))
    return createStringError(
        "unresolved merge conflict; keep the lines of both sides");
  std::optional<json::Value> Entry = expectedToOptional(parseShallow(Line));
  std::vector<std::string> Fields;
  json::Path::Root Ignored;
  if (!Entry || !fromJSON(*Entry, Fields, Ignored) || Fields.size() != 5)
    return createStringError(
        "expected five strings: [file, check, scope, subject, code]");
  return Fingerprint{Fields[0], Fields[1], Fields[2], Fields[3], Fields[4]};
}

Expected<Baseline> parseBaseline(StringRef Text, StringRef Name) {
  Baseline Entries;
  bool SeenHeader = false;
  size_t Number = 0;
  for (StringRef Line : split(dropByteOrderMark(Text), '\n')) {
    ++Number;
    if (Line.trim().empty())
      continue;
    if (!std::exchange(SeenHeader, true)) {
      if (Error Failure = checkHeader(Line))
        return createFileError(Name, Number, std::move(Failure));
    } else if (Error Failure =
                   parseEntry(Line).moveInto(Entries.emplace_back())) {
      return createFileError(Name, Number, std::move(Failure));
    }
  }
  return Entries;
}

Baseline updatedBaseline(const Baseline &Old, const Results &Run,
                         Sources &Files, StringRef Root) {
  StringSet<> Covered;
  for (const std::string &File : Run.Files)
    Covered.insert(relativePath(Root, File));
  for (const Skipped &Gap : Run.NotAnalysed)
    Covered.erase(relativePath(Root, Gap.Where.File));
  // Any file may be the one that brings out a finding in a header.
  bool CoversAll = Run.WholeProject && Run.NotAnalysed.empty();

  Baseline Entries = fingerprints(Run.Findings, Files, Root);
  for (Fingerprint &Entry : compare(Entries, Old, Root).Unused) {
    bool LookedFor = is_contained(Run.Checks, Entry.Check) &&
                     (CoversAll || Covered.contains(Entry.File));
    if (!LookedFor && fileExists(Entry, Root))
      Entries.push_back(std::move(Entry));
  }
  return Entries;
}

unsigned removeKnown(std::vector<Finding> &Findings, const Baseline &Known,
                     Sources &Files, StringRef Root) {
  Comparison Paired = compare(fingerprints(Findings, Files, Root), Known, Root);
  std::vector<Finding> All = std::exchange(Findings, {});
  for (auto [Index, F] : enumerate(All))
    if (!Paired.Known[Index])
      Findings.push_back(std::move(F));
  return All.size() - Findings.size();
}

} // namespace cudaleak::report
