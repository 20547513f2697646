// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Reading ledgers that are whole, and ones that are not.

#include "runtime/launcher/Ledgers.h"
#include "gmock/gmock.h"

using namespace cudaleak::launcher;
using namespace llvm;
using testing::HasSubstr;
namespace ledger = cudaleak::runtime::ledger;

namespace {

struct Sample {
  ledger::Header Head{ledger::Magic, ledger::Version, 1, sizeof(Sample)};
  ledger::Record TextHead{Kind::Text, 16};
  char Text[8] = "name";
  ledger::SiteRecord Where{{Kind::Held, sizeof Where + sizeof(ledger::Frame)},
                           7,
                           3,
                           2,
                           64,
                           0,
                           0,
                           0,
                           0,
                           sizeof Head,
                           sizeof Head};
  ledger::Frame Call{0x1234, sizeof Head};

  std::string bytes() const {
    return {reinterpret_cast<const char *>(this), sizeof *this};
  }
};

std::string errorIn(const Sample &S) {
  return toString(parseLedger(S.bytes()).takeError());
}

TEST(Ledger, AddsUpProcesses) {
  Ledger One = cantFail(parseLedger(Sample().bytes()));
  std::vector<Tally> Sum = mergeSites({One, One});
  ASSERT_EQ(Sum.size(), 1U);
  EXPECT_EQ(Sum[0].Live, 4U);
  EXPECT_EQ(Sum[0].Bytes, 128U);
  EXPECT_EQ(Sum[0].Frames, (std::vector<Frame>{{"name", 0x1234}}));
}

TEST(Ledger, RefusesAnotherVersion) {
  Sample S;
  ++S.Head.Version;
  EXPECT_THAT(errorIn(S), HasSubstr("reads ledgers of version 1, not 2"));
}

TEST(Ledger, RefusesAReferenceToNothing) {
  Sample S;
  S.Where.Acquired = offsetof(Sample, Where);
  EXPECT_THAT(errorIn(S), HasSubstr("damaged at byte"));
}

TEST(Ledger, ALedgerThatCouldNotGrowIsAProblem) {
  Sample S;
  S.Head.IsTruncated = true;
  EXPECT_THAT(cantFail(parseLedger(S.bytes())).Problems,
              testing::ElementsAre(HasSubstr("could not grow")));
}

TEST(Ledger, NoPrefixPassesForAWholeLedger) {
  std::string Bytes = Sample().bytes();
  for (size_t Size = 0; Size < Bytes.size(); ++Size)
    EXPECT_TRUE(errorToBool(parseLedger(Bytes.substr(0, Size)).takeError()))
        << Size;
}

} // namespace
