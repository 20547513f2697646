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
  for (const Finding &F : Findings) {
    Prints.push_back(
        {relativePath(Root, F.Where.File),
         F.Check,
         validUTF8(F.Scope),
         validUTF8(F.Subject),
         digest(significantCode(Files.textFrom(F.Where))),
         {{F.Acquisition.empty() ? "" : validUTF8(F.Acquisition.front().Callee),
           F.Known.Signature, F.Known.Reach}},
         F.Known.Overloads});
    Fingerprint &New = Prints.back();
    New.IsInCallee =
        !F.Acquisition.empty() && F.Acquisition.front().Where != F.Where;
    New.Path.emplace_back(New.File, New.Code);
    for (const Note &Step : F.Notes)
      New.Path.emplace_back(
          Step.Where.File == F.Where.File ? New.File
                                          : relativePath(Root, Step.Where.File),
          digest(significantCode(Files.textFrom(Step.Where))));
  }
  return Prints;
}

std::vector<unsigned> findCode(StringRef Code, StringRef File, Sources &Files) {
  auto IsWordPart = [](char C) { return isAlnum(C) || C == '_'; };
  std::vector<unsigned> Found;
  for (auto [Index, Line] : enumerate(Files.lines(File))) {
    const unsigned Number = Index + 1;
    const StringRef Rest = Files.textFrom({File.str(), Number, 1});
    const StringRef Own = dropByteOrderMark(Line);
    for (size_t At = 0; At < Own.size(); ++At)
      if (!isSpace(Own[At]) &&
          (At == 0 || !IsWordPart(Own[At - 1]) || !IsWordPart(Own[At])) &&
          digest(significantCode(Rest.substr(At))) == Code) {
        Found.push_back(Number);
        break;
      }
  }
  return Found;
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

/// An earlier fingerprint may name a file by way of a link.
static Fingerprint withRealFile(Fingerprint Print, StringRef Root) {
  if (SmallString<256> Real; !sys::fs::real_path(Root + "/" + Print.File, Real))
    Print.File = relativePath(Root, Real);
  return Print;
}

/// Whether the details allow the two to be one finding.
static bool mayBeOne(const Fingerprint &Now, const Fingerprint &Old) {
  return !Now.More || !Old.More ||
         (!is_contained(Now.Overloads, Old.More->Signature) &&
          (Now.Code == Old.Code || Now.More->Callee == Old.More->Callee));
}

static bool isNoWorse(const Fingerprint &Now, const Fingerprint &Old) {
  return !Now.More || !Old.More ||
         !Now.More->Reach.isWorseThan(Old.More->Reach);
}

static bool reachesAsFar(const Fingerprint &Now, const Fingerprint &Old) {
  return Now.More && Old.More && Now.More->Reach == Old.More->Reach;
}

/// Whether a better analysis of the same code may give a fault of one check to
/// another. A leak that needed a failure and now needs none is a new fault.
static bool mayBecome(StringRef Old, StringRef Now) {
  auto IsLoss = [](StringRef Check) {
    return is_contained(
        {"cudaleak-unreleased-resource", "cudaleak-unreleased-member",
         "cudaleak-inverted-guard", "cudaleak-mismatched-release"},
        Check);
  };
  return Old == Now ||
         (IsLoss(Old) && (IsLoss(Now) || Now == "cudaleak-leak-on-error"));
}

/// Whether two scopes are one, or a class and one of its members.
static bool areRelated(StringRef L, StringRef R) {
  if (L.size() < R.size())
    std::swap(L, R);
  return L.consume_front(R) && (L.empty() || L.starts_with("::"));
}

/// Whether release 0.1.0 reported as \p Old the fault that is now \p Now.
static bool wasReportedAs(const Fingerprint &Now, const Fingerprint &Old) {
  if (Old.More || !mayBecome(Old.Check, Now.Check))
    return false;
  if (!is_contained(Now.Path, std::pair(Old.File, Old.Code)))
    return Old.Check != Now.Check && Old.File == Now.File &&
           !Old.Subject.empty() && Old.Subject == Now.Subject &&
           areRelated(Old.Scope, Now.Scope);
  // The same call in another function is another fault, unless a class has it.
  return areRelated(Old.Scope, Now.Scope) || Now.IsInCallee ||
         Old.Code != Now.Code || Now.Check == "cudaleak-unreleased-member" ||
         Old.Check == "cudaleak-unreleased-member";
}

static void pairAcrossReleases(ArrayRef<Fingerprint> Current,
                               Comparison &Result) {
  std::multimap<std::string, Fingerprint> ByFile;
  for (Fingerprint &Print : std::exchange(Result.Unused, {}))
    ByFile.emplace(Print.File, Print);
  for (auto [Now, Judged] : zip_equal(Current, Result.Verdicts))
    for (const std::string &File : make_first_range(Now.Path)) {
      if (Judged != Comparison::Verdict::New)
        break;
      const auto [Begin, End] = ByFile.equal_range(File);
      if (const auto Match = std::find_if(
              Begin, End,
              [&](const auto &Old) { return wasReportedAs(Now, Old.second); });
          Match != End) {
        ByFile.erase(Match);
        Judged = Comparison::Verdict::Known;
      }
    }
  append_range(Result.Unused, make_second_range(ByFile));
}

Comparison compare(ArrayRef<Fingerprint> Current, ArrayRef<Fingerprint> Earlier,
                   StringRef Root) {
  using Verdict = Comparison::Verdict;
  using Test = function_ref<bool(const Fingerprint &, const Fingerprint &)>;
  Comparison Result{std::vector(Current.size(), Verdict::New)};
  for (const Fingerprint &Print : Earlier)
    Result.Unused.push_back(withRealFile(Print, Root));

  auto PairBy = [&](Fingerprint (*Reduce)(Fingerprint), Test Accepts,
                    Verdict Paired) {
    auto Key = [&](const Fingerprint &P) {
      return Reduce({P.File, P.Check, P.Scope, P.Subject, P.Code});
    };
    std::multimap<Fingerprint, Fingerprint> Candidates;
    for (Fingerprint &Print : std::exchange(Result.Unused, {})) {
      if (Reduce != withoutFile || !fileExists(Print, Root))
        Candidates.emplace(Key(Print), Print);
      else
        Result.Unused.push_back(std::move(Print));
    }
    for (auto [Print, Judged] : zip_equal(Current, Result.Verdicts)) {
      if (Judged != Verdict::New)
        continue;
      const auto [Begin, End] = Candidates.equal_range(Key(Print));
      const auto Match = std::find_if(Begin, End, [&](const auto &Old) {
        return mayBeOne(Print, Old.second) && Accepts(Print, Old.second);
      });
      if (Match != End) {
        Candidates.erase(Match);
        Judged = Paired;
      }
    }
    append_range(Result.Unused, make_second_range(Candidates));
  };
  for (Fingerprint (*Reduce)(Fingerprint) :
       {+[](Fingerprint Print) { return Print; }, withoutCode, withoutFile}) {
    PairBy(Reduce, reachesAsFar, Verdict::Known);
    PairBy(Reduce, isNoWorse, Verdict::Known);
    PairBy(Reduce, [](auto &, auto &) { return true; }, Verdict::Worse);
  }
  if (any_of(Result.Unused,
             [](const Fingerprint &Print) { return !Print.More; }))
    pairAcrossReleases(Current, Result);
  return Result;
}

} // namespace cudaleak::report
