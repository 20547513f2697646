// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Tests what a baseline hides, keeps and refuses, and fuzzes both readers.

#include "report/Baseline.h"
#include "ReportFixture.h"
#include "llvm/ADT/StringExtras.h"
#include <random>

using namespace llvm;
using namespace cudaleak;
using namespace cudaleak::report;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

namespace {

/// A file's text, and a leak of NAME at each `get(&NAME`.
struct Code {
  explicit Code(StringRef Text, const std::string &File = "/none/a.cu")
      : Files({{File, Text.str()}}) {
    for (auto [Index, Line] : enumerate(Files.lines(File)))
      if (size_t At = Line.find("get("); At != StringRef::npos)
        Findings.push_back(
            leak(File, Index + 1, At + 1,
                 Files.textFrom({File, unsigned(Index + 1), unsigned(At + 1)})
                     .split('&')
                     .second.take_while(isAlpha)
                     .str()));
  }

  Baseline baseline() { return fingerprints(Findings, Files, "/"); }

  std::vector<unsigned> linesNewSince(Code Old) {
    std::vector<unsigned> Lines;
    for (auto [F, Judged] :
         zip_equal(Findings, lookUp(Findings, Old.baseline(), Files, "/")))
      if (Judged != Comparison::Verdict::Known)
        Lines.push_back(F.Where.Line);
    return Lines;
  }

  /// Gives the findings these extents, in order.
  Code &reaching(ArrayRef<Extent> Extents) {
    for (auto [F, Reach] : zip_equal(Findings, Extents))
      F.Known.Reach = Reach;
    return *this;
  }

  Sources Files;
  std::vector<Finding> Findings;
};

TEST(Baseline, IsTheSameAfterReformatting) {
  EXPECT_EQ(
      Code("get(&P, N * 4);").baseline(),
      Code("\r\n\r\n\tget( // why\r\n &P, /* bytes; */ N*4 ) ;").baseline());
}

TEST(Baseline, SurvivesAnEditedCallOrARenamedFile) {
  EXPECT_THAT(Code("get(&P, 8);").linesNewSince(Code("get(&P, 4);")),
              IsEmpty());
  EXPECT_THAT(Code("get(&P);", "/none/b.cu").linesNewSince(Code("get(&P);")),
              IsEmpty());
}

TEST(Baseline, ShowsASecondLeakInTheSameFunction) {
  const char *Old = "get(&P, 4);";
  EXPECT_THAT(Code("get(&Q, 4);\nget(&P, 4);").linesNewSince(Code(Old)),
              ElementsAre(1));
  EXPECT_THAT(Code("get(&P, 8);\nget(&P, 4);").linesNewSince(Code(Old)),
              ElementsAre(1));
  EXPECT_THAT(Code("get(&P, 4);\nget(&P, 4);").linesNewSince(Code(Old)),
              ElementsAre(2));
  EXPECT_THAT(Code("get(&Q, 4);").linesNewSince(Code(Old)), ElementsAre(1));
}

TEST(Baseline, DoesNotExcuseACopyOfAFileThatStillExists) {
  EXPECT_THAT(Code("get(&P);").linesNewSince(Code("get(&P);", "/dev/null")),
              ElementsAre(1));
}

TEST(Baseline, ShowsAFindingThatGotWorse) {
  auto IsShown = [](Extent Before, Extent Now) {
    return !Code("get(&P);")
                .reaching(Now)
                .linesNewSince(Code("get(&P);").reaching(Before))
                .empty();
  };
  const Extent Rare{.Losses = 1, .Releases = 2}, Always{.IsEveryPath = true};
  EXPECT_FALSE(IsShown(Rare, Rare));
  EXPECT_TRUE(IsShown(Rare, Always));
  EXPECT_TRUE(IsShown(Rare, {.Losses = 2, .Releases = 2}));
  EXPECT_TRUE(IsShown(Rare, {.Losses = 1, .Releases = 1}));
  EXPECT_FALSE(IsShown(Rare, {.Losses = 1, .Releases = 3}));
  EXPECT_FALSE(IsShown(Always, Rare));
}

TEST(Baseline, PairsTwinsByTheirExtents) {
  const char *Twins = "get(&P);\nget(&P);";
  const Extent Less{.Losses = 1}, More{.Losses = 2};
  EXPECT_THAT(Code(Twins)
                  .reaching({Less, More})
                  .linesNewSince(Code(Twins).reaching({More, Less})),
              IsEmpty());
}

TEST(Baseline, AnEntryWithoutDetailsHidesAnyExtent) {
  Code Now("get(&P);");
  Baseline Old = Now.baseline();
  Old[0].More.reset();
  EXPECT_THAT(lookUp(Now.reaching({{.IsEveryPath = true}}).Findings, Old,
                     Now.Files, "/"),
              ElementsAre(Comparison::Verdict::Known));
}

TEST(Baseline, UpdateDropsOnlyWhatTheRunLookedFor) {
  Code Old("\nget(&P);", "/dev/null");
  Baseline Entries = Old.baseline();
  const std::string Check = Old.Findings[0].Check;
  auto Kept = [&](const Coverage &Covered) {
    return updatedBaseline(Entries, {}, Covered, Old.Files, "/").Entries.size();
  };
  const Coverage::File Seen{{Check}, {2}};
  EXPECT_EQ(Kept({{{"/dev/null", Seen}}}), 0U);
  EXPECT_EQ(Kept({{{"/other.cu", Seen}}}), 1U);
  EXPECT_EQ(Kept({{{"/dev/null", {{"cudaleak-other"}, {2}}}}}), 1U);
  // The build does not compile the entry's line.
  EXPECT_EQ(Kept({{{"/dev/null", {{Check}, {1}}}}}), 1U);
  Entries[0].More->Models = {"libc"};
  EXPECT_EQ(Kept({{{"/dev/null", Seen}}}), 1U);
  EXPECT_EQ(Kept({{{"/dev/null", Seen}}, {"libc"}}), 0U);
}

TEST(Baseline, IsSortedAndReadsWhatWindowsSaves) {
  Baseline Entries = {
      {"b.cu", "c", "s", "", "1", {{"get", 0xab, {false, 2, 1}}}},
      {"a\t.cu", "c", "operator\"\"", "P", "2"}};
  std::string Text = baselineText(Entries);
  EXPECT_EQ(Text, R"({"cudaleak-baseline":2}
["a\t.cu","c","operator\"\"","P","2"]
["b.cu","c","s","","1",{"call":"get","losses":2,"releases":1,"signature":"ab"}]
)");
  std::string Saved = "\xEF\xBB\xBF" + join(split(Text, '\n'), " \r\n\r\n");
  EXPECT_THAT(cantFail(parseBaseline(Saved, "known")),
              ElementsAre(Entries[1], Entries[0]));
}

TEST(Baseline, NamesWhatIsWrong) {
  auto Problem = [](const std::string &Text) {
    return toString(parseBaseline(Text, "known").takeError());
  };
  EXPECT_EQ(Problem("int main;"), "'known': line 1: not a cudaleak baseline");
  EXPECT_THAT(Problem(R"({"cudaleak-baseline":3})"), HasSubstr("version 3"));
  EXPECT_THAT(Problem(baselineText({}) + "<<<<<<< HEAD"),
              HasSubstr("line 2: unresolved merge conflict"));
  EXPECT_THAT(Problem(baselineText({}) + "\n[\"a.cu\"]"),
              HasSubstr("line 3: expected five strings"));
}

/// Calls \p Accepts on damaged copies of \p Valid, some of which it must
/// accept and some refuse.
void fuzz(const std::string &Valid, function_ref<bool(StringRef)> Accepts) {
  constexpr unsigned Rounds = 4000;
  constexpr const char *Tokens[] = {
      "",  "[",    "]",  "{",     "}",    "\"",      "\\",      "\n",
      ",", "null", "-1", "1e999", "\xFF", "\\ud800", "\\u0000", "99999999999"};
  std::mt19937 Random(Valid.size());
  unsigned Accepted = 0;
  for (unsigned Round = 0; Round != Rounds; ++Round) {
    std::string Text = Valid;
    for (unsigned Edits = 1 + (Random() % 3); Edits != 0; --Edits) {
      size_t At = Random() % (Text.size() + 1), Length = Random() % 6;
      std::string Splice = Valid.substr(Random() % Valid.size(), Random() % 40);
      Text.replace(At, Length,
                   Round % 4 ? Tokens[Random() % std::size(Tokens)] : Splice);
    }
    Accepted += Accepts(Text) ? 1 : 0;
  }
  EXPECT_GT(Accepted, 0U);
  EXPECT_LT(Accepted, Rounds);
}

TEST(Fuzz, BaselineIsRefusedOrWrittenBackWhole) {
  fuzz(baselineText(Code("get(&P);\nget(&Q);").baseline()), [](StringRef Text) {
    std::optional<Baseline> Read = expectedToOptional(parseBaseline(Text, ""));
    if (Read)
      EXPECT_THAT(cantFail(parseBaseline(baselineText(*Read), "")),
                  testing::UnorderedElementsAreArray(*Read));
    return Read.has_value();
  });
}

TEST(Fuzz, FindingsFileIsRefusedOrWrittenBackWhole) {
  fuzz(findingsFile(), [](StringRef Text) {
    std::optional<Results> Read = expectedToOptional(parseJSON(Text));
    if (Read)
      EXPECT_EQ(cantFail(parseJSON(findingsFile(*Read))), *Read);
    return Read.has_value();
  });
}

} // namespace
