// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Tests the parts of lib/project that decide without Clang: linking, outlines,
/// the plan of preambles, workers and fixes.

#include "driver/Fix.h"
#include "project/cache/Outline.h"
#include "project/cache/Respelling.h"
#include "project/config/Exclusions.h"
#include "project/link/Linking.h"
#include "project/preamble/PreamblePlan.h"
#include "support/Files.h"
#include "support/Workers.h"
#include "llvm/Support/FileSystem.h"
#include "gmock/gmock.h"

using namespace cudaleak;
using namespace cudaleak::driver;
using namespace cudaleak::project;
using namespace testing;
using llvm::StringRef;

namespace {

TEST(Archive, ReadsOnlyWhatWasWritten) {
  Member Written{"a.cu", "target", 1, 2, {3, 4}, {}};
  std::string Bytes = encode(Written);
  EXPECT_EQ(encode(decode<Member>(Bytes).value()), Bytes);
  EXPECT_FALSE(decode<Member>(Bytes + "x"));
  for (size_t Size = 0; Size < Bytes.size(); ++Size)
    EXPECT_FALSE(decode<Member>(Bytes.substr(0, Size)));
}

Member member(StringRef File, StringRef Target,
              const std::vector<std::string> &Defined) {
  return {File.str(), Target.str(), 0, 0, hashSymbols(Defined), {1}};
}

/// The file that a call of 'f' in the first member reaches.
std::string callee(std::vector<Member> Members) {
  LinkTable Table(std::move(Members));
  std::optional<size_t> Found = Table.definer(0, hashBytes("f"));
  return Found ? Table.members()[*Found].File : "none";
}

TEST(Linking, OwnTargetComesBeforeLibraries) {
  EXPECT_EQ(callee({member("/m", "app", {"main"}), member("/l", "lib", {"f"}),
                    member("/o", "app", {"f"})}),
            "/o");
}

TEST(Linking, NothingCallsIntoAnotherProgram) {
  for (StringRef Caller : {"app", "lib"})
    EXPECT_EQ(
        callee({member("/c", Caller, {}), member("/m", "app", {"main"}),
                member("/n", "other", {"main"}), member("/f", "other", {"f"})}),
        "none");
  EXPECT_EQ(callee({member("/a", "", {"g"}), member("/b", "", {"f", "g"})}),
            "none");
}

TEST(Linking, AChoiceBetweenFilesIsNotGuessed) {
  Member Caller = member("/m", "app", {"main"});
  EXPECT_EQ(
      callee({Caller, member("/a", "x", {"f"}), member("/b", "y", {"f"})}),
      "none");
  EXPECT_EQ(
      callee({Caller, member("/a", "x", {"f"}), member("/a", "y", {"f"})}),
      "/a");
}

TEST(Linking, SharersLeaveOutOtherPrograms) {
  LinkTable Table({member("/a", "x", {"main"}), member("/b", "y", {"main"}),
                   member("/c", "lib", {})});
  EXPECT_THAT(Table.sharers(0, 1), ElementsAre(0, 2));
  EXPECT_THAT(Table.sharers(2, 1), ElementsAre(0, 1, 2));
}

TEST(Outline, TellsDefinitionsFromCalls) {
  Outline Found = outline(R"(
    void declared(int);
    int plain(int (*Callback)(int)) { if (tested(1)) called(2); }
    auto Class::method() const -> int { return "quoted() {"; }
    Made::Made(int X) : Field(X) {}
    Ended::~Ended() = default;
    void Functor::operator()(int) noexcept {}
    // commented() {}
  )");
  for (StringRef Name : {"plain", "method", "Made", "Ended", "Functor"})
    EXPECT_THAT(Found.Defines, Contains(hashBytes(Name))) << Name.str();
  for (StringRef Name : {"declared", "tested", "called", "quoted", "commented"})
    EXPECT_THAT(Found.Defines, Not(Contains(hashBytes(Name)))) << Name.str();
}

TEST(Outline, TellsWhatAHeaderExportsAndUses) {
  Outline Found = outline(R"(
    #include <outer/first.h>
    #define NEXT "second.h"
    namespace pool {
    void declared(int);
    void exported() { called(); }
    inline void inlined() {}
    struct Pool { void method() {} int Field = initial(); };
    DEFINE_RELEASE(generated, float)
    }
  )");
  auto Has = [](StringRef Name) { return Contains(hashBytes(Name)); };
  EXPECT_THAT(Found.Exports,
              AllOf(Has("exported"), Has("generated"), Not(Has("declared")),
                    Not(Has("inlined")), Not(Has("method"))));
  EXPECT_THAT(Found.Uses,
              AllOf(Has("called"), Has("initial"), Not(Has("declared"))));
  EXPECT_THAT(Found.Includes, ElementsAre("outer/first.h", "second.h"));
  EXPECT_FALSE(Found.Pastes);
}

TEST(Respelling, JoinsChevronsAndDropsOwnArguments) {
  EXPECT_EQ(respell("k << <f<int>(), 2 >> >(P);"),
            "k <<< f<int>(), 2 >>> (P);");
  EXPECT_EQ(respell("k<<<1, 2> > >(P);"), "k<<<1, 2>>>  (P);");
  EXPECT_EQ(respell("template <class T, int... N> void A::f<T, N...>() {}"),
            "template <class T, int... N> void A::f         () {}");
}

TEST(Respelling, LeavesStandardCodeAlone) {
  for (StringRef Text :
       {"k<<<1, 2>>>(P);", "friend S &operator<< <V<V<T>> >(S &, T);",
        "template <> void f<int>() {}", "template <class T> void f<T *>() {}",
        "template <class T> enable_if_t<fits<T>(), int> f();",
        "template <class T> Vector<T> (max)(T, T);",
        "template <class T> Vector<T> (*get())();",
        "template <class T> bool Fits = fits<T>();",
        "template <class T> operator Vector<T>();"})
    EXPECT_EQ(respell(Text), std::nullopt) << Text.str();
}

TEST(Exclusions, MatchNamesPathsAndFolders) {
  auto Excludes = [](StringRef Glob, StringRef File) {
    Exclusions Rules;
    cantFail(Rules.add(Glob, "/none/tests/top"));
    return Rules.contains(("/none/tests/top/" + File).str());
  };
  for (StringRef Glob :
       {"vendor", "vendor/", "*.cu", "a.cu", "src/vendor", "src/*",
        "./src/vendor/*.cu", "*/vendor/*", "**/a.cu", "*/src/*",
        "/none/tests/top/src", "../top/src", "*.{c,cu}"})
    EXPECT_TRUE(Excludes(Glob, "src/vendor/a.cu")) << Glob.str();
  for (StringRef Glob : {"vend", "vendor/a.cu", "*.c", "tests", "*/tests/*"})
    EXPECT_FALSE(Excludes(Glob, "src/vendor/a.cu")) << Glob.str();
}

TEST(Linking, ConfigurationsKeepToThemselves) {
  auto Built = [](Member Each, unsigned Configuration) {
    Each.Configuration = Configuration;
    return Each;
  };
  const Member Main = member("/m", "app", {"main"}),
               Callee = member("/l", "lib", {"f"}),
               Once = member("/o", "once", {"g"});
  LinkTable Table({Built(Main, 0), Built(Main, 1), Built(Callee, 0),
                   Built(Callee, 1), Once});
  EXPECT_EQ(Table.definer(0, hashBytes("f")), 2U);
  EXPECT_EQ(Table.definer(1, hashBytes("f")), 3U);
  EXPECT_EQ(Table.definer(1, hashBytes("g")), 4U);
  EXPECT_THAT(Table.program(1), ElementsAre(1));
}

/// A file that includes one large header for each letter.
Includes including(StringRef Letters) {
  Includes Scan;
  for (char Letter : Letters)
    Scan.Headers.push_back({Hash(Letter), 5'000'000, "", {Letter}});
  return Scan;
}

TEST(PreamblePlan, SharesWhatIsCommonAndNothingElse) {
  PreamblePlanner Planner;
  std::vector<StringRef> Files{"abx", "ba", "aby", "ac", "cad", "ac", "z"};
  for (auto [Index, Letters] : enumerate(Files))
    Planner.addFile(Index, including(Letters), 1);
  PreamblePlan Plan;
  Planner.plan(Plan, {}, [](Hash) { return true; }, 0, /*WillBeKept=*/false);

  auto HeadersOf = [&](size_t File) {
    return Plan.Preambles[Plan.OfFile.at(File)].Headers;
  };
  EXPECT_THAT(Plan.Preambles, SizeIs(3));
  EXPECT_THAT(HeadersOf(0), ElementsAre('a', 'b'));
  EXPECT_THAT(HeadersOf(4), ElementsAre('a', 'c'));
  EXPECT_FALSE(Plan.OfFile.contains(6));
}

TEST(Workers, ACrashCostsOneTask) {
  std::vector<std::string> Replies(4);
  auto Run = [](size_t Task) {
    if (Task == 1)
      raise(SIGKILL);
    return std::string(Task << 20, 'x');
  };
  auto Done = [&](size_t Task, Reply Got) {
    Replies[Task] = std::move(Got.Bytes);
  };
  cantFail(runInWorkers({Replies.size(), Run, Done}, {.Workers = 2}));
  EXPECT_THAT(Replies, ElementsAre("", "crashed (Killed)", SizeIs(2 << 20),
                                   SizeIs(3 << 20)));
}

TEST(Workers, ATaskWaitsUntilItIsReady) {
  std::vector<size_t> Order;
  cantFail(
      runInWorkers({3, [](size_t) { return std::string(); },
                    [&](size_t Task, const Reply &) { Order.push_back(Task); },
                    [&](size_t Task) { return Task + Order.size() == 2; }},
                   {.Workers = 3}));
  EXPECT_THAT(Order, ElementsAre(2, 1, 0));
}

class FixTest : public Test {
protected:
  void SetUp() override {
    ASSERT_FALSE(llvm::sys::fs::createTemporaryFile("fix", "cu", File));
    cantFail(replaceFile(File, "abcdef\n"));
  }
  void TearDown() override { EXPECT_FALSE(llvm::sys::fs::remove(File)); }

  Edit edit(unsigned Column, unsigned Length, StringRef Text) {
    return {{File.str().str(), 1, Column}, Length, Text.str()};
  }

  /// The file's text afterwards, or the error.
  std::string
  apply(const std::vector<std::vector<Edit>> &Fixes,
        llvm::sys::TimePoint<> Analysed = std::chrono::system_clock::now()) {
    std::vector<Finding> Findings;
    for (const std::vector<Edit> &Fix : Fixes)
      Findings.emplace_back().Fix = Fix;
    auto Check =
        [](llvm::ArrayRef<const Finding *>,
           const report::Overlay &Texts) -> llvm::Expected<std::string> {
      return StringRef(Texts.begin()->second).contains('!') ? "it shouts" : "";
    };
    if (llvm::Error Failure =
            applyFixes(Findings, Analysed, Check).moveInto(Done))
      return toString(std::move(Failure));
    return (*llvm::MemoryBuffer::getFile(File))->getBuffer().str();
  }

  llvm::SmallString<128> File;
  Fixed Done;
};

TEST_F(FixTest, ASharedEditIsMadeOnce) {
  EXPECT_EQ(apply({{edit(2, 0, "X")}, {edit(2, 0, "X")}, {edit(2, 0, "Y")}}),
            "aXYbcdef\n");
}

TEST_F(FixTest, AFixThatOverlapsIsLeftOutWhole) {
  EXPECT_EQ(apply({{edit(1, 3, "X")}, {edit(6, 1, "Y"), edit(3, 2, "Z")}}),
            "Xdef\n");
  EXPECT_EQ(Done.Deferred, 1U);
}

TEST_F(FixTest, AFixThatFailsItsCheckCostsNoOther) {
  EXPECT_EQ(apply({{edit(1, 1, "A")},
                   {edit(2, 1, "!")},
                   {edit(3, 1, "C")},
                   {edit(4, 1, "D")},
                   {edit(5, 1, "!")}}),
            "AbCDef\n");
  EXPECT_THAT(Done.Refused,
              ElementsAre(Pair(_, "it shouts"), Pair(_, "it shouts")));
}

TEST_F(FixTest, AFileThatChangedIsLeftAlone) {
  EXPECT_THAT(apply({{edit(1, 1, "X")}}, {}), HasSubstr("changed during"));
  EXPECT_THAT(apply({{edit(1, 99, "X")}}), HasSubstr("changed during"));
  EXPECT_EQ(apply({}), "abcdef\n");
}

} // namespace
