// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Reads, writes, applies and updates baselines. The file is JSON Lines.

#include "report/Baseline.h"
#include "report/JSON.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace cudaleak::report {

constexpr StringLiteral VersionKey = "cudaleak-baseline";
constexpr int FormatVersion = 2;

/// What has its default value is left out.
static json::Value toJSON(const Fingerprint::Details &More) {
  json::Object Fields;
  if (!More.Callee.empty())
    Fields["call"] = More.Callee;
  if (More.Signature)
    Fields["signature"] = utohexstr(More.Signature, /*LowerCase=*/true);
  if (More.Reach.IsEveryPath)
    Fields["every_path"] = true;
  if (More.Reach.Losses)
    Fields["losses"] = More.Reach.Losses;
  if (More.Reach.Releases)
    Fields["releases"] = More.Reach.Releases;
  if (!More.Models.empty())
    Fields["models"] = More.Models;
  return Fields;
}

static bool fromJSON(const json::Value &Value, Fingerprint::Details &More,
                     json::Path Where) {
  json::ObjectMapper Fields(Value, Where);
  std::string Signature = "0";
  return Fields && Fields.mapOptional("call", More.Callee) &&
         Fields.mapOptional("signature", Signature) &&
         to_integer(Signature, More.Signature, 16) &&
         Fields.mapOptional("every_path", More.Reach.IsEveryPath) &&
         Fields.mapOptional("losses", More.Reach.Losses) &&
         Fields.mapOptional("releases", More.Reach.Releases) &&
         Fields.mapOptional("models", More.Models);
}

std::string baselineText(Baseline Entries) {
  std::string Text;
  raw_string_ostream OS(Text);
  sort(Entries);
  OS << json::Object{{VersionKey, FormatVersion}} << '\n';
  for (const Fingerprint &E : Entries) {
    json::Array Fields{E.File, E.Check, E.Scope, E.Subject, E.Code};
    if (E.More)
      Fields.push_back(toJSON(*E.More));
    OS << json::Value(std::move(Fields)) << '\n';
  }
  return Text;
}

static Error checkHeader(StringRef Line) {
  std::optional<json::Value> Header = expectedToOptional(parseShallow(Line));
  const json::Object *Fields = Header ? Header->getAsObject() : nullptr;
  std::optional<int64_t> Version =
      Fields ? Fields->getInteger(VersionKey) : std::nullopt;
  if (!Version)
    return createStringError("not a cudaleak baseline");
  // An entry of version 1 is one of version 2 without its details.
  return *Version == 1 ? Error::success()
                       : checkVersion("baseline", *Version, FormatVersion);
}

static Expected<Fingerprint> parseEntry(StringRef Line) {
  if (Line.starts_with("<<<<<<<"))
    return createStringError(
        "unresolved merge conflict; keep the lines of both sides");
  std::optional<json::Value> Entry = expectedToOptional(parseShallow(Line));
  json::Array *All = Entry ? Entry->getAsArray() : nullptr;
  json::Path::Root Problem;
  std::optional<Fingerprint::Details> More;
  if (All && All->size() == 6) {
    if (!fromJSON(All->back(), More.emplace(), Problem))
      return createStringError("cannot read the details that end the entry");
    All->pop_back();
  }
  std::vector<std::string> Fields;
  if (!All || !fromJSON(*Entry, Fields, Problem) || Fields.size() != 5)
    return createStringError(
        "expected five strings: [file, check, scope, subject, code]");
  return Fingerprint{Fields[0], Fields[1], Fields[2],
                     Fields[3], Fields[4], More};
}

Expected<Baseline> parseBaseline(StringRef Text, StringRef Name) {
  Baseline Entries;
  bool SeenHeader = false;
  size_t Number = 0;
  for (StringRef Line : split(dropByteOrderMark(Text), '\n')) {
    ++Number;
    if (Line.trim().empty())
      continue;
    // A merge that keeps both sides may keep both versions.
    if (!std::exchange(SeenHeader, true) || Line.ltrim().starts_with('{')) {
      if (Error Failure = checkHeader(Line))
        return createFileError(Name, Number, std::move(Failure));
    } else if (Error Failure =
                   parseEntry(Line).moveInto(Entries.emplace_back())) {
      return createFileError(Name, Number, std::move(Failure));
    }
  }
  return Entries;
}

/// A submodule that is not checked out is an empty folder.
static bool wasDeleted(StringRef File) {
  StringRef Folder = File;
  while (!sys::fs::exists(Folder) && sys::path::has_parent_path(Folder))
    Folder = sys::path::parent_path(Folder);
  std::error_code Code;
  return Folder != File && sys::fs::directory_iterator(Folder, Code) !=
                               sys::fs::directory_iterator();
}

static bool wasLookedFor(const Fingerprint &Entry, const Results &Run,
                         const Coverage &Covered, Sources &Files,
                         StringRef Root) {
  const std::string Path = (Root + "/" + Entry.File).str();
  SmallString<256> Real;
  if (sys::fs::real_path(Path, Real))
    return wasDeleted(Path);
  const auto Seen = Covered.Files.find(std::string(Real));
  if (Seen == Covered.Files.end())
    return false;
  const bool IsGap = Entry.Check == GapCheck;
  if (IsGap && Entry.Scope.empty())
    return is_contained(Run.Files, Real);
  // Its code may be under an `#if` that this build does not take.
  return (IsGap || Seen->second.Checks.contains(Entry.Check)) &&
         (!Entry.More ||
          std::ranges::includes(Covered.Models, Entry.More->Models)) &&
         all_of(findCode(Entry.Code, Real, Files), [&](unsigned Line) {
           return Seen->second.Lines.contains(Line);
         });
}

Update updatedBaseline(const Baseline &Old, const Results &Run,
                       const Coverage &Covered, Sources &Files,
                       StringRef Root) {
  std::vector<Finding> All = Run.Findings;
  append_range(All, map_range(Run.NotAnalysed, asFinding));
  Update Result{fingerprints(All, Files, Root)};
  for (Fingerprint &Entry : Result.Entries)
    Entry.More->Models = Covered.Models;
  for (Fingerprint &Entry : compare(Result.Entries, Old, Root).Unused)
    if (!wasLookedFor(Entry, Run, Covered, Files, Root)) {
      Result.Entries.push_back(std::move(Entry));
      ++Result.Kept;
    }
  return Result;
}

std::vector<Comparison::Verdict> lookUp(ArrayRef<Finding> Findings,
                                        const Baseline &Known, Sources &Files,
                                        StringRef Root) {
  return compare(fingerprints(Findings, Files, Root), Known, Root).Verdicts;
}

} // namespace cudaleak::report
