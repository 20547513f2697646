// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Takes fingerprints, and pairs those of two runs.

#include "report/Fingerprint.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/xxhash.h"
#include <filesystem>

using namespace llvm;

namespace cudaleak::report {

/// Enough to tell two calls apart, and a bound on the work for each finding.
constexpr size_t MaxCodeBytes = 256;

static std::string digest(StringRef Text) {
  return utohexstr(xxh3_64bits(Text), /*LowerCase=*/true, /*Width=*/16);
}

/// The characters that a formatter leaves alone, from the start of \p Text to
/// the end of the first call, or of the enclosing condition or statement.
static std::string significantCode(StringRef Text) {
  std::string Code;
  int Depth = 0;
  while (!Text.empty() && Code.size() < MaxCodeBytes) {
    if (Text.consume_front("//")) {
      Text = Text.substr(Text.find_first_of("\r\n"));
      continue;
    }
    if (Text.consume_front("/*")) {
      Text = Text.split("*/").second;
      continue;
    }
    char C = Text.front();
    Text = Text.drop_front();
    Depth += C == '(' ? 1 : 0;
    if (StringRef(";{}").contains(C) || (C == ')' && --Depth <= 0))
      break;
    if (!isSpace(C) && C != '\\')
      Code += C;
  }
  return Code;
}

std::string relativePath(StringRef Root, StringRef File) {
  if (std::optional<std::string> Below = pathBelow(Root, File))
    return validUTF8(*Below);
  std::error_code Ignored;
  std::filesystem::path Relative =
      std::filesystem::relative(File.str(), Root.str(), Ignored);
  return validUTF8(Relative.empty() ? File : StringRef(Relative.native()));
}

bool fileExists(const Fingerprint &Print, StringRef Root) {
  return sys::fs::exists(Root + "/" + Print.File);
}

std::vector<Fingerprint> fingerprints(ArrayRef<Finding> Findings,
                                      Sources &Files, StringRef Root) {
  std::vector<Fingerprint> Prints;
  for (const Finding &F : Findings)
    Prints.push_back({relativePath(Root, F.Where.File), F.Check,
                      validUTF8(F.Scope), validUTF8(F.Subject),
                      digest(significantCode(Files.textFrom(F.Where)))});
  return Prints;
}

/// What stays of a fingerprint when its call is edited. Without a subject,
/// only the code says what the finding is about.
static Fingerprint withoutCode(Fingerprint Print) {
  if (!Print.Subject.empty())
    Print.Code.clear();
  return Print;
}

static Fingerprint withoutFile(Fingerprint Print) {
  Print.File.clear();
  return Print;
}

std::vector<std::string> identifiers(ArrayRef<Fingerprint> Prints) {
  std::vector<std::string> Names;
  StringMap<unsigned> Seen;
  for (const Fingerprint &P : map_range(Prints, withoutCode)) {
    std::string Hash =
        digest(join_items('\n', P.File, P.Check, P.Scope, P.Subject, P.Code));
    Names.push_back(Hash + ":" + utostr(++Seen[Hash]));
  }
  return Names;
}

Comparison compare(ArrayRef<Fingerprint> Current, ArrayRef<Fingerprint> Earlier,
                   StringRef Root) {
  Comparison Result{std::vector<bool>(Current.size()), Earlier};
  auto PairBy = [&](function_ref<Fingerprint(Fingerprint)> Key,
                    function_ref<bool(const Fingerprint &)> Eligible) {
    std::multimap<Fingerprint, Fingerprint> Candidates;
    for (Fingerprint &Print : std::exchange(Result.Unused, {})) {
      if (Eligible(Print))
        Candidates.emplace(Key(Print), Print);
      else
        Result.Unused.push_back(std::move(Print));
    }
    for (auto [Index, Print] : enumerate(Current))
      if (!Result.Known[Index])
        Result.Known[Index] = !Candidates.extract(Key(Print)).empty();
    append_range(Result.Unused, make_second_range(Candidates));
  };
  auto Any = [](const Fingerprint &) { return true; };
  PairBy([](Fingerprint Print) { return Print; }, Any);
  PairBy([](Fingerprint Print) { return withoutCode(std::move(Print)); }, Any);
  PairBy([](Fingerprint Print) { return withoutFile(std::move(Print)); },
         [&](const Fingerprint &Print) { return !fileExists(Print, Root); });
  return Result;
}

} // namespace cudaleak::report
