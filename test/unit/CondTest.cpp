// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Holds the decision diagrams against truth tables.

#include "flow/symbolic/Cond.h"
#include "llvm/ADT/Sequence.h"
#include "gtest/gtest.h"
#include <random>

using namespace cudaleak::flow;

namespace {

/// Bit P says whether path P is in a set. Bit T of P is the outcome of test T.
using Table = uint64_t;
constexpr unsigned NumTests = 6, NumPaths = 1 << NumTests;

bool has(Table Paths, unsigned Path) { return (Paths >> Path) & 1; }

Table tabulate(llvm::function_ref<bool(unsigned)> Holds) {
  Table Result = 0;
  for (const unsigned Path : llvm::seq(NumPaths))
    Result |= Table{Holds(Path)} << Path;
  return Result;
}

/// The table with one test fixed to an outcome.
Table fixed(Table Paths, unsigned Test, bool Outcome) {
  return tabulate([&](unsigned Path) {
    return has(Paths, (Path & ~(1U << Test)) | unsigned{Outcome} << Test);
  });
}

struct Sample {
  Cond Paths;
  Table Expected;
};

/// The parameter is the seed. It decides the order of the tests too.
class CondTest : public testing::TestWithParam<unsigned> {
protected:
  CondTest() : Random(GetParam()) {
    Order.allowSteps(SIZE_MAX);
    for (const unsigned Test : llvm::seq(NumTests)) {
      if (Test > 0 && Random() % 2)
        Order.near(Literals[Random() % Test]);
      Literals.push_back(Order.add({.Bound = Test,
                                    .Otherwise = Failures[Test],
                                    .Expected = Random() % 2 == 0}));
    }
  }

  static unsigned numberOf(const Variable &V) { return V.Bound; }
  const Variable &test(unsigned Number) const { return Literals[Number].top(); }

  static Table tableOf(Cond Paths) {
    return tabulate([&](unsigned Path) {
      Cond Left = Paths;
      while (!Left.isConstant())
        Left = (Path >> numberOf(Left.top())) & 1 ? Left.high() : Left.low();
      return Left.isAlways();
    });
  }

  /// A random formula, worked out both ways.
  Sample formula(unsigned Depth = 4) {
    if (Depth == 0) {
      const unsigned Test = Random() % NumTests;
      return {Literals[Test],
              tabulate([&](unsigned Path) { return (Path >> Test) & 1; })};
    }
    const Sample A = formula(Depth - 1), B = formula(Random() % Depth);
    switch (Random() % 5) {
    case 0:
      return {A.Paths & B.Paths, A.Expected & B.Expected};
    case 1:
      return {A.Paths | B.Paths, A.Expected | B.Expected};
    case 2:
      return {A.Paths - B.Paths, A.Expected & ~B.Expected};
    case 3:
      return {~A.Paths, ~A.Expected};
    default:
      const Sample C = formula(Depth - 1);
      return {A.Paths.select(B.Paths, C.Paths),
              (A.Expected & B.Expected) | (~A.Expected & C.Expected)};
    }
  }

  std::vector<Sample> samples() {
    std::vector<Sample> All{{Cond(), 0}, {Cond::always(), ~Table{0}}};
    std::generate_n(std::back_inserter(All), 40, [&] { return formula(); });
    return All;
  }

  static constexpr FailureKind Failures[NumTests] = {
      NoFailure, WorkFails, NoFailure, SetupFails, Unlikely, WorkFails};
  std::mt19937 Random;
  Diagram Order;
  std::vector<Cond> Literals;
};

TEST_P(CondTest, OperatorsAgreeWithTables) {
  for (auto [Paths, Expected] : samples())
    EXPECT_EQ(tableOf(Paths), Expected);
}

TEST_P(CondTest, SetsAreEqualExactlyIfTheirTablesAre) {
  const std::vector<Sample> All = samples();
  for (const Sample &A : All) {
    for (const Sample &B : All) {
      EXPECT_EQ(A.Paths == B.Paths, A.Expected == B.Expected);
      EXPECT_EQ(~(A.Paths & B.Paths), ~B.Paths | ~A.Paths);
      EXPECT_EQ(A.Paths.meets(B.Paths), (A.Expected & B.Expected) != 0);
      EXPECT_EQ(A.Paths.implies(B.Paths), (A.Expected & ~B.Expected) == 0);
    }
  }
}

TEST_P(CondTest, DependsOnlyOnTestsThatMatter) {
  for (auto [Paths, Expected] : samples())
    for (const unsigned Test : llvm::seq(NumTests))
      EXPECT_EQ(Paths.dependsOn(
                    [&](const Variable &V) { return numberOf(V) == Test; }),
                fixed(Expected, Test, false) != fixed(Expected, Test, true));
}

TEST_P(CondTest, ExistsJoinsBothOutcomes) {
  for (auto [Paths, Expected] : samples()) {
    const unsigned Chosen = Random() % NumPaths;
    for (const unsigned Test : llvm::seq(NumTests))
      if (has(Chosen, Test))
        Expected = fixed(Expected, Test, false) | fixed(Expected, Test, true);
    EXPECT_EQ(tableOf(Paths.exists(
                  [&](const Variable &V) { return has(Chosen, numberOf(V)); })),
              Expected);
  }
}

TEST_P(CondTest, AssumingNoFailureFixesThoseTests) {
  for (const FailureKind Kinds : {WorkFails, Unlikely, CallFails, AnyFailure}) {
    for (auto [Paths, Expected] : samples()) {
      for (const unsigned Test : llvm::seq(NumTests))
        if (Failures[Test] & Kinds)
          Expected = fixed(Expected, Test, test(Test).Expected);
      EXPECT_EQ(tableOf(Paths.assumingNo(Kinds)), Expected);
    }
  }
}

TEST_P(CondTest, RestrictKeepsThePathsThatAreCaredFor) {
  for (const Sample &A : samples()) {
    const Sample Care = formula();
    if (!Care.Paths)
      continue;
    EXPECT_EQ(tableOf(A.Paths.restrict(Care.Paths)) & Care.Expected,
              A.Expected & Care.Expected);
    EXPECT_TRUE(Care.Paths.restrict(Care.Paths).isAlways());
  }
}

TEST_P(CondTest, ProjectionKeepsRelations) {
  for (const Sample &A : samples()) {
    const Sample Onto = formula(), B = formula();
    if (!Onto.Paths)
      continue;
    Projection Project(Onto.Paths);
    EXPECT_EQ(tableOf(Project(A.Paths)) & Onto.Expected,
              A.Expected & Onto.Expected);
    EXPECT_EQ(Project(A.Paths).meets(Project(B.Paths)),
              (A.Expected & B.Expected & Onto.Expected) != 0);
  }
}

TEST_P(CondTest, ChoicesFixTheirOutcomes) {
  for (auto [Paths, Expected] : samples()) {
    Choices Some;
    for (const unsigned Test : llvm::seq(NumTests)) {
      if (Random() % 2)
        continue;
      const bool Outcome = Random() % 2;
      Some.set(test(Test), Outcome);
      Expected = fixed(Expected, Test, Outcome);
    }
    EXPECT_EQ(tableOf(Some.fix(Paths)), Expected);
  }
}

TEST_P(CondTest, APathInASetHasNoFailureThatItCanDoWithout) {
  for (auto [Paths, Expected] : samples()) {
    if (!Paths)
      continue;
    const Choices Found = Choices::pathIn(Paths);
    unsigned Path = 0;
    bool HasFailure = false;
    for (const unsigned Test : llvm::seq(NumTests)) {
      Path |= unsigned{Found.outcome(test(Test))} << Test;
      HasFailure |= Failures[Test] != NoFailure &&
                    Found.outcome(test(Test)) != test(Test).Expected;
    }
    EXPECT_TRUE(has(Expected, Path));
    EXPECT_TRUE(Found.takes(Paths));
    EXPECT_EQ(HasFailure, !Paths.assumingNo(AnyFailure));
  }
}

TEST_P(CondTest, OldSetsOutliveAnOverflow) {
  const std::vector<Sample> Before = samples();
  Order.resetSteps(10);
  samples();
  ASSERT_TRUE(Order.overflowed());
  Order.resetSteps(1'000'000);
  for (auto [A, B] : llvm::zip_equal(Before, samples()))
    EXPECT_EQ(tableOf(A.Paths & B.Paths), A.Expected & B.Expected);
  EXPECT_FALSE(Order.overflowed());
}

INSTANTIATE_TEST_SUITE_P(Seeds, CondTest, testing::Range(1U, 9U));

TEST(Diagram, IndependentFlagsCostNoMoreThanTheirSquare) {
  constexpr unsigned Flags = 200;
  Diagram Order;
  Order.allowSteps(size_t{8} * Flags * Flags);
  Cond Leaks;
  for (unsigned I = 0; I < Flags; ++I) {
    const Cond Wanted = Order.add({});
    Leaks |= Wanted & Order.add({});
  }
  EXPECT_FALSE(Order.overflowed());
  EXPECT_FALSE(Leaks.isConstant());
}

} // namespace
