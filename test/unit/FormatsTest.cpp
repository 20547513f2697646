// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Tests SARIF and HTML on text and sizes that real checks rarely produce.

#include "ReportFixture.h"
#include "report/HTML.h"
#include "report/SARIF.h"

using namespace llvm;
using namespace cudaleak;
using namespace cudaleak::report;
using testing::HasSubstr;
using testing::Not;

namespace {

/// The document on one line, with sorted keys.
std::string sarif(const Results &R, StringRef Source = "") {
  std::string Text, Compact;
  raw_string_ostream OS(Text);
  Sources Files({{"/dev/a b#.cu", Source.str()}});
  if (Error Failure = writeSARIF(OS, R, Files, "/dev"))
    return toString(std::move(Failure));
  raw_string_ostream(Compact) << cantFail(json::parse(Text));
  return Compact;
}

TEST(SARIF, EncodesPathsAndMessages) {
  Finding F = leak("/dev/a b#.cu", 1, 1, "P{0}[i](2)");
  F.Notes = {{{"/usr/x y.h", 1, 1}, "outside"}};
  std::string Text = sarif({{F}});
  EXPECT_THAT(Text, HasSubstr(R"("a%20b%23.cu","uriBaseId":"%SRCROOT%")"));
  EXPECT_THAT(Text, HasSubstr(R"({"uri":"file:///usr/x%20y.h"})"));
  EXPECT_THAT(Text, HasSubstr("'P{{0}}[i] (2)' leaks"));
}

TEST(SARIF, CountsUTF16AndKeepsLineEnds) {
  Finding F = leak("/dev/a b#.cu", 1, 12, "P");
  F.Fix = {{F.Where, 7, "h();\n"}};
  std::string Text = sarif({{F}}, "\xEF\xBB\xBF/*\U0001F600*/g();\r\nxy\r\n");
  EXPECT_THAT(Text, HasSubstr(R"("deletedRegion":{"endColumn":2,"endLine":2,)"
                              R"("startColumn":7,"startLine":1})"));
  EXPECT_THAT(Text, HasSubstr(R"("text":"h();\r\n")"));
}

TEST(SARIF, StaysWithinGitHubsLimits) {
  Finding F = leak("/dev/a b#.cu", 1, 1, "P");
  EXPECT_THAT(sarif({std::vector(25001, F)}), HasSubstr("GitHub accepts"));
  F.Notes.assign(2000, {F.Where, "step"});
  F.Notes.back().Message = "the loss";
  std::string Text = sarif({{F}});
  EXPECT_EQ(StringRef(Text).count(R"("location":)"), 1000U);
  EXPECT_EQ(StringRef(Text).count(R"("id":)"), 99U);
  EXPECT_THAT(Text, HasSubstr("the loss"));
}

TEST(HTML, KeepsUsersTextAsText) {
  Finding F = leak("/<i>.cu", 1, 1, "<i>");
  F.Scope = "f<i>";
  F.Notes = {{F.Where, "<i>{0}"}};
  std::string Page;
  raw_string_ostream OS(Page);
  Sources Files({{F.Where.File, "g(); // <i>\xE9"}});
  writeHTML(OS, {{F}, {{F.Where, "<i>", "<i>"}}}, Files, "/dev");
  EXPECT_THAT(Page, Not(HasSubstr("<i>")));
  EXPECT_THAT(Page, HasSubstr("g(); // &lt;i&gt;\uFFFD"));
  EXPECT_THAT(Page, HasSubstr("&lt;i&gt;{0}"));
}

} // namespace
