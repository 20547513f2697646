// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Breaks a small unit in each way that the verifier knows.

#include "ir/Verify.h"
#include "gmock/gmock.h"

using namespace cudaleak::ir;
using testing::HasSubstr;

namespace {

/// `void spin(bool *Flag) { while (*Flag) {} }`
Unit spin() {
  Unit U{.Strings = {""},
         .Sites = {Site()},
         .Functions = {Function()},
         .Fields = {Field()},
         .Records = {Record()}};
  U.Functions.push_back(
      {.Name = "spin",
       .Flags = Function::HasBody,
       .NumLabels = 4,
       .Params = {"Flag"},
       .Code = {op::Const{0}, op::Unknown{}, op::Param{0}, op::Target{1, 1},
                op::Load{2}, op::Branch{4, 2, 3}, op::Target{2}, op::Goto{1},
                op::Target{3}, op::Return{}},
       .Loops = {{.End = 8, .Body = 2, .Exit = 3}}});
  return U;
}

std::string faultOf(Unit U) {
  U.adoptChildren();
  return toString(verify(U));
}

std::string faultWith(Reg At, Instr Replacement) {
  Unit U = spin();
  U.Functions[1].Code[At] = Replacement;
  return faultOf(std::move(U));
}

TEST(Verify, AcceptsALoop) { EXPECT_EQ(faultOf(spin()), ""); }

TEST(Verify, NamesTheInstruction) {
  EXPECT_EQ(faultWith(4, op::Load{5}),
            "%4 of 'spin': it reads a register that has no value yet");
}

TEST(Verify, RefusesEachFault) {
  EXPECT_THAT(faultWith(0, op::Const{1}), HasSubstr("starts or ends wrongly"));
  EXPECT_THAT(faultWith(9, op::Goto{}), HasSubstr("starts or ends wrongly"));
  EXPECT_THAT(faultWith(4, op::Load{3}), HasSubstr("no value yet"));
  EXPECT_THAT(faultWith(2, op::Param{1}), HasSubstr("out of range"));
  EXPECT_THAT(faultWith(4, op::Field{2, 1}), HasSubstr("out of range"));
  EXPECT_THAT(faultWith(4, op::Load{.At = 1}), HasSubstr("out of range"));
  EXPECT_THAT(faultWith(7, op::Target{2}), HasSubstr("placed twice"));
  EXPECT_THAT(faultWith(8, op::Mark{}), HasSubstr("not placed"));
  EXPECT_THAT(faultWith(7, op::Goto{2}), HasSubstr("jumps back"));
}

TEST(Serialize, GivesTheUnitBack) {
  const std::string Bytes = serialize(spin());
  const std::shared_ptr<const Unit> Read = deserialize(Bytes);
  ASSERT_TRUE(Read);
  EXPECT_EQ(Read->Functions[1].Parent, Read.get());
  EXPECT_EQ(Read->Functions[1].Code[5].as<op::Branch>().Else, 3U);
  EXPECT_EQ(serialize(*Read), Bytes);
}

TEST(Serialize, RefusesTooFewAndTooManyBytes) {
  const std::string Bytes = serialize(spin());
  for (size_t Size = 0; Size < Bytes.size(); ++Size)
    EXPECT_FALSE(deserialize(Bytes.substr(0, Size))) << Size;
  EXPECT_FALSE(deserialize(Bytes + '\0'));
}

} // namespace
