// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Tests ordering, the text form, the findings file and name suggestions.

#include "ReportFixture.h"
#include "report/JSON.h"
#include "report/Text.h"
#include "support/Nearest.h"

using namespace llvm;
using namespace cudaleak;
using namespace cudaleak::report;
using testing::HasSubstr;

namespace {

std::string text(const Finding &F, StringRef Source, bool Colour = false) {
  std::string Out;
  raw_string_ostream OS(Out);
  OS.enable_colors(Colour);
  Sources Files({{F.Where.File, Source.str()}});
  writeText(OS, F, Files);
  return Out;
}

TEST(Results, KeepsTheShortestPathToEachFault) {
  Finding Short = leak("/a.cu", 9, 1, "P"), Long = Short;
  Long.Message = "a message that sorts first";
  Long.Notes.push_back({{"/a.cu", 10, 1}, "detour"});
  Finding Other = leak("/a.cu", 9, 1, "Q"), Later = leak("/a.cu", 10, 1, "A");
  Results R{{Later, Long, Other, Short, Short}};
  sortAndDeduplicate(R);
  EXPECT_EQ(R.Findings, (std::vector{Short, Other, Later}));
}

TEST(Text, HasClangsForm) {
  Finding F = leak("/a.cu", 1, 3, "P");
  F.Notes = {{{"/a.cu", 2, 1}, "lost here"}, {{"/gone.h", 7, 2}, "unreadable"}};
  EXPECT_EQ(text(F, "  acquire(&P);\n}\n"),
            "/a.cu:1:3: warning: 'P' leaks [cudaleak-unreleased-resource]\n"
            "    1 |   acquire(&P);\n"
            "      |   ^\n"
            "/a.cu:2:1: note: lost here\n"
            "    2 | }\n"
            "      | ^\n"
            "/gone.h:7:2: note: unreadable\n");
}

TEST(Text, PlacesTheCaretWhateverPrecedesIt) {
  EXPECT_THAT(text(leak("/a.cu", 1, 4, "P"), "\xEF\xBB\xBFg();\r\n"),
              HasSubstr("| g();\n      | ^\n"));
  EXPECT_THAT(text(leak("/a.cu", 1, 3, "P"), "a\tg();"),
              HasSubstr("| a       g();\n      |         ^\n"));
  EXPECT_THAT(text(leak("/a.cu", 1, 8, "P"), "/*\u6F22*/g();"),
              HasSubstr("|       ^\n"));
  EXPECT_THAT(text(leak("/a.cu", 1, 7, "P"), "/*\xE9\x1B*/g();"),
              HasSubstr("| /*\uFFFD\uFFFD*/g();\n      |       ^\n"));
}

TEST(Text, IsColouredOnRequest) {
  EXPECT_THAT(text(leak("/a.cu", 1, 1, "P"), "g();", /*Colour=*/true),
              HasSubstr("\x1B[0;1;35mwarning: "));
}

TEST(FindingsFile, RoundTrips) {
  EXPECT_EQ(cantFail(parseJSON(findingsFile())), everyField());
  EXPECT_EQ(cantFail(parseJSON("\xEF\xBB\xBF" + findingsFile())), everyField());
}

TEST(FindingsFile, NamesWhatIsWrong) {
  auto Problem = [](StringRef Text) {
    return toString(parseJSON(Text).takeError());
  };
  EXPECT_THAT(Problem(R"({"version": 2})"), HasSubstr("has version 2"));
  EXPECT_THAT(Problem("a.cu:1:1: warning"), HasSubstr("--format=json"));
  EXPECT_THAT(Problem(R"({"version": 1, "findings": [{"file": 3}]})"),
              HasSubstr("findings[0].file"));
  EXPECT_THAT(Problem(std::string(1 << 20, '[')), HasSubstr("too deeply"));
}

TEST(Nearest, SuggestsOnlyWhatIsClose) {
  StringRef Names[] = {"cudaleak-double-release", "cudaleak-late-release"};
  auto Suggests = HasSubstr("'cudaleak-late-release'");
  EXPECT_THAT(didYouMean("cudaleak-late-relaese", Names), Suggests);
  EXPECT_THAT(didYouMean("Late_Release", Names), Suggests);
  EXPECT_THAT(didYouMean("late", Names), Suggests);
  EXPECT_EQ(didYouMean("cudaleak-spelling", Names), "");
}

} // namespace
