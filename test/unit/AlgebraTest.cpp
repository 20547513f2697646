// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Holds the algebra against arithmetic on actual numbers.

#include "flow/symbolic/Algebra.h"
#include "llvm/ADT/Sequence.h"
#include "gtest/gtest.h"
#include <random>

using namespace cudaleak::flow;

namespace {

using Inputs = std::array<int64_t, 2>;

int64_t evaluate(const Term *T, Inputs In) {
  switch (T->K) {
  case Term::Const:
    return T->Imm;
  case Term::Param:
    return In[T->Imm];
  case Term::Offset:
    return evaluate(T->A, In) + T->Imm;
  case Term::Negate:
    return -evaluate(T->A, In);
  default:
    const int64_t L = evaluate(T->A, In), R = evaluate(T->B, In);
    return T->isArith(Operator::Add)   ? L + R
           : T->isArith(Operator::Sub) ? L - R
           : T->isArith(Operator::Mul) ? L * R
           : T->isArith(Operator::And) ? L & R
                                       : L | R;
  }
}

/// Whether the path that these inputs take is in the set.
bool holds(Cond Paths, Inputs In) {
  while (!Paths.isConstant())
    Paths = evaluate(Paths.top().Subject, In) < Paths.top().Bound ? Paths.high()
                                                                  : Paths.low();
  return Paths.isAlways();
}

void forAllInputs(llvm::function_ref<void(Inputs)> Visit) {
  for (const int64_t X : llvm::seq_inclusive(-4, 4))
    for (const int64_t Y : llvm::seq_inclusive(-4, 4))
      Visit({X, Y});
}

struct Expression {
  const Term *Symbolic;
  std::function<int64_t(Inputs)> Actual;
};

class AlgebraTest : public testing::Test {
protected:
  AlgebraTest() { Alg.diagram().allowSteps(SIZE_MAX); }

  int64_t smallNumber() { return static_cast<int64_t>(Random() % 7) - 3; }

  Expression expression(unsigned Depth) {
    if (Depth == 0 && Random() % 3 == 0) {
      const int64_t N = smallNumber();
      return {Alg.constant(N), [N](Inputs) { return N; }};
    }
    if (Depth == 0) {
      const unsigned Which = Random() % 2;
      return {Which ? Y : X, [Which](Inputs In) { return In[Which]; }};
    }
    const std::pair<Operator, std::function<int64_t(int64_t, int64_t)>> All[] =
        {{Operator::Add, std::plus()},
         {Operator::Sub, std::minus()},
         {Operator::Mul, std::multiplies()},
         {Operator::And, std::bit_and()},
         {Operator::Or, std::bit_or()}};
    const auto [Op, Apply] = All[Random() % std::size(All)];
    const Expression L = expression(Depth - 1),
                     R = expression(Random() % Depth);
    return {Alg.arith(Op, L.Symbolic, R.Symbolic, Sort::Signed),
            [=](Inputs In) { return Apply(L.Actual(In), R.Actual(In)); }};
  }

  // NOLINTNEXTLINE(bugprone-random-generator-seed): runs are to repeat.
  std::mt19937 Random{1};
  Algebra Alg;
  const Term *X = Alg.leaf(Term::Param, 0, nullptr, Sort::Signed);
  const Term *Y = Alg.leaf(Term::Param, 1, nullptr, Sort::Signed);
};

TEST_F(AlgebraTest, SimplifyingKeepsTheValue) {
  for (unsigned Round = 0; Round < 500; ++Round) {
    const Expression E = expression(Round % 4);
    forAllInputs(
        [&](Inputs In) { ASSERT_EQ(evaluate(E.Symbolic, In), E.Actual(In)); });
  }
}

TEST_F(AlgebraTest, ComparisonsHoldOnTheRightPaths) {
  for (unsigned Round = 0; Round < 500; ++Round) {
    const Expression L = expression(Round % 3), R = expression(Round % 2);
    auto Compare = [&](Relation Op) {
      return Alg.compare(Op, L.Symbolic, R.Symbolic);
    };
    const Cond Equal = Compare(Relation::Equal), Less = Compare(Relation::Less),
               AtMost = Compare(Relation::LessEqual);
    forAllInputs([&](Inputs In) {
      ASSERT_EQ(holds(Equal, In), L.Actual(In) == R.Actual(In));
      ASSERT_EQ(holds(Less, In), L.Actual(In) < R.Actual(In));
      ASSERT_EQ(holds(AtMost, In), L.Actual(In) <= R.Actual(In));
    });
    EXPECT_EQ(Compare(Relation::NotEqual), ~Equal);
  }
}

/// However the bounds come, a set is empty exactly if no number is in it.
TEST_F(AlgebraTest, TestsOfOneTermNeverContradictEachOther) {
  for (unsigned Round = 0; Round < 500; ++Round) {
    Cond Paths = Cond::always();
    auto Numbers = llvm::to_vector(llvm::seq_inclusive<int64_t>(-8, 8));
    for (unsigned Test = 0; Test < 3; ++Test) {
      const int64_t Added = smallNumber(), Bound = smallNumber();
      const bool Outcome = Random() % 2;
      const Cond Below = Alg.less(Alg.offset(X, Added), Bound);
      Paths &= Outcome ? Below : ~Below;
      llvm::erase_if(Numbers,
                     [&](int64_t N) { return (N + Added < Bound) != Outcome; });
    }
    ASSERT_EQ(!Paths, Numbers.empty());
  }
}

TEST_F(AlgebraTest, BothOrdersOfAComparisonAreOneTest) {
  EXPECT_EQ(Alg.compare(Relation::Less, X, Y),
            ~Alg.compare(Relation::LessEqual, Y, X));
  EXPECT_EQ(Alg.compare(Relation::Less, X, Alg.offset(Y, 1)),
            Alg.compare(Relation::LessEqual, X, Y));
}

TEST_F(AlgebraTest, ARangeDecidesTests) {
  const Term *Digit = Alg.between(0, 9);
  EXPECT_TRUE(Alg.less(Digit, 10).isAlways());
  EXPECT_FALSE(Alg.less(Digit, 0));
  EXPECT_FALSE(Alg.less(Digit, 9).isConstant());
  EXPECT_FALSE(Alg.equals(Alg.leaf(Term::Local, 0), 0));
  EXPECT_FALSE(Alg.compare(Relation::Equal, Alg.leaf(Term::Local, 0),
                           Alg.leaf(Term::Local, 1)));
}

TEST_F(AlgebraTest, ArithmeticOnAlternativesKeepsTheirPaths) {
  const Value Sum =
      Alg.arith(Operator::Add, Alg.boolean(Alg.less(X, 0)),
                Alg.boolean(Alg.compare(Relation::Less, X, Y)), Sort::Signed);
  forAllInputs([&](Inputs In) {
    for (auto [When, Is] : Sum)
      EXPECT_EQ(holds(When, In), Is->Imm == (In[0] < 0) + (In[0] < In[1]));
  });
  EXPECT_EQ(Sum.size(), 3U);
}

TEST_F(AlgebraTest, MergingManyNumbersKeepsTheirSigns) {
  Value Many;
  for (const int64_t N : llvm::seq_inclusive(-10, 10))
    Many.add(Alg.equals(X, N), Alg.constant(N));
  const Value Few = Alg.limit(Many);
  EXPECT_LE(Few.size(), 4U);
  EXPECT_EQ(Alg.less(Few, 0), Alg.less(Many, 0));
  EXPECT_EQ(Alg.equals(Few, 0), Alg.equals(Many, 0));
}

TEST_F(AlgebraTest, QuestionsAfterTheSealAreNotTheCodesTests) {
  Alg.less(X, 1);
  Alg.seal();
  Alg.less(Y, 1);
  EXPECT_TRUE(Alg.isTested(X));
  EXPECT_FALSE(Alg.isTested(Y));
}

} // namespace
