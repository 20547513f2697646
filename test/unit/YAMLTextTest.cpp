// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Tests that `cudaleak init` can add to a list in each style of YAML.

#include "tool/cudaleak/YAMLText.h"
#include "gtest/gtest.h"

using namespace llvm;
using cudaleak::tool::YAMLText;

namespace {

std::string add(StringRef Text) {
  Expected<YAMLText> Parsed = YAMLText::parse(Text);
  return Parsed ? Parsed->append("K", {{"x"}, "'x'"})
                : toString(Parsed.takeError());
}

TEST(YAMLText, AddsTheKey) {
  EXPECT_EQ(add(""), "K:\n  - x\n");
  EXPECT_EQ(add("# c"), "# c\nK:\n  - x\n");
  EXPECT_EQ(add("---\nA:\n  K: 1\n...\n"), "---\nA:\n  K: 1\nK:\n  - x\n...\n");
  EXPECT_EQ(add("K:\nB: 1\n"), "K:\n  - x\nB: 1\n");
}

TEST(YAMLText, ExtendsStrings) {
  EXPECT_EQ(add("K: a,b # c\n"), "K: a,b,x # c\n");
  EXPECT_EQ(add("K: ''\n"), "K: 'x'\n");
  EXPECT_EQ(add("K: \"a,\n  b,\"\nB: 1"), "K: \"a,\n  b,x\"\nB: 1");
  EXPECT_EQ(add("K: >\n  a,\n  b\n\n# c\nB: 1"),
            "K: >\n  a,\n  b,\n  x\n\n# c\nB: 1");
  EXPECT_EQ(add("K: |-\n    a,\n"), "K: |-\n    a,\n    x\n");
}

TEST(YAMLText, ExtendsLists) {
  EXPECT_EQ(add("K: []"), "K: ['x']");
  EXPECT_EQ(add("K: [a, b] # [c]\n"), "K: [a, b, 'x'] # [c]\n");
  EXPECT_EQ(add("K: # c\n  [\n  a, # d\n  b # e\n  ]\n"),
            "K: # c\n  [\n  a, # d\n  b, 'x' # e\n  ]\n");
  EXPECT_EQ(add("K:\n# c\n-   a: [1] # d\n    b: 2\n\nB: 1\n"),
            "K:\n# c\n-   a: [1] # d\n    b: 2\n- x\n\nB: 1\n");
}

TEST(YAMLText, TakesNoPartOfAValueForAComment) {
  EXPECT_EQ(add("K: >\n  a,\n  # b,\n# c\nB: 1"),
            "K: >\n  a,\n  # b,\n  x\n# c\nB: 1");
  EXPECT_EQ(add("K:\n- a: |\n    #b\n# c\n"), "K:\n- a: |\n    #b\n- x\n# c\n");
}

TEST(YAMLText, LeavesALayoutThatHasNoPlace) {
  for (const char *Text : {"{A: 1}\n", "{}", "{\nA: 1\n}\n", "  A: 1\n"})
    EXPECT_EQ(add(Text), Text);
}

TEST(YAMLText, KnowsWhenAValueIsLost) {
  const YAMLText Old = cantFail(YAMLText::parse("K: a\nB: b\n"));
  EXPECT_TRUE(cantFail(YAMLText::parse("K: a,x\nB: b\n")).keeps(Old, "K"));
  EXPECT_FALSE(cantFail(YAMLText::parse("K: a\nB: b,x\n")).keeps(Old, "K"));
  EXPECT_FALSE(cantFail(YAMLText::parse("K: x\nB: b\n")).keeps(Old, "K"));
}

TEST(YAMLText, KeepsEncodingAndLineEnds) {
  EXPECT_EQ(add("\xEF\xBB\xBFK:\r\n - a\r\nB: 1\r\n"),
            "\xEF\xBB\xBFK:\r\n - a\r\n - x\r\nB: 1\r\n");
  EXPECT_EQ(add("# caf\xE9\nK: a\n"), "# caf\xE9\nK: a,x\n");
}

TEST(YAMLText, NamesWhatIsWrong) {
  EXPECT_EQ(add("- a\n"), "line 1: expected keys and values");
  EXPECT_TRUE(add("A: 1\nK: 'a\n").starts_with("line "));
}

} // namespace
