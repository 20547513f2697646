// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Fails each GoogleTest test that leaks. Write, once in the program,
///
///     CUDALEAK_CHECK_TESTS();
///
/// and run it with `cudaleak run -- PROGRAM`. See docs/per-test-checks.md.

#ifndef CUDALEAK_GTEST_H
#define CUDALEAK_GTEST_H

#include "scope.h"
#include <cstdio>
#include <gtest/gtest.h>
#include <memory>
#include <vector>

namespace cudaleak {

class LeakListener : public testing::EmptyTestEventListener {
public:
  static bool install() {
    testing::UnitTest::GetInstance()->listeners().Append(new LeakListener);
    return true;
  }

  /// Lets the running test keep what it acquires.
  static void allowLeaks() { isAllowed() = true; }

private:
  /// The time outside any test, where suites and environments are set up.
  struct Gap {
    std::string Place;
    std::unique_ptr<LeakScope> Scope;
  };

  /// What a gap still holds now, no suite or environment is going to release.
  void OnEnvironmentsTearDownEnd(const testing::UnitTest &) override {
    closeGap();
    for (const Gap &Each : Gaps)
      if (std::string Report = Each.Scope->check(CUDALEAK_LEAKS);
          !Report.empty())
        ADD_FAILURE_AT(nullptr, -1)
            << "cudaleak: left over from outside any test, " << Each.Place
            << ":\n"
            << Report;
    Gaps.clear();
  }

  void OnEnvironmentsSetUpStart(const testing::UnitTest &) override {
    if (cudaleak_get_api())
      openGap("before the first");
    else
      std::fputs("cudaleak: tests are NOT checked for leaks; run them with "
                 "'cudaleak run -- PROGRAM'\n",
                 stderr);
  }

  void OnTestStart(const testing::TestInfo &) override {
    closeGap();
    isAllowed() = false;
    if (cudaleak_get_api())
      Current = std::make_unique<LeakScope>();
  }

  /// By now the fixture is torn down and destroyed.
  void OnTestEnd(const testing::TestInfo &Test) override {
    if (!Current)
      return;
    if (isAllowed() || !Test.result()->Passed())
      Current->forgive();
    else if (std::string Report = Current->check(); !Report.empty())
      ADD_FAILURE_AT(Test.file(), Test.line()) << "cudaleak:\n" << Report;
    Current.reset();
    openGap(std::string("after ") + Test.test_suite_name() + "." + Test.name());
  }

  void openGap(std::string Place) {
    Gaps.push_back({std::move(Place), std::make_unique<LeakScope>()});
  }

  void closeGap() {
    if (!Gaps.empty())
      Gaps.back().Scope->suspend();
  }

  static bool &isAllowed() {
    static bool IsAllowed = false;
    return IsAllowed;
  }

  std::unique_ptr<LeakScope> Current;
  std::vector<Gap> Gaps;
};

} // namespace cudaleak

/// At namespace scope or in `main`.
#define CUDALEAK_CHECK_TESTS()                                                 \
  [[maybe_unused]] static const bool CudaleakIsInstalled =                     \
      ::cudaleak::LeakListener::install()

/// In a test or its fixture's SetUp: opts that test out.
#define CUDALEAK_ALLOW_LEAKS() ::cudaleak::LeakListener::allowLeaks()

#endif // CUDALEAK_GTEST_H
