// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// The model format: what it means, and how mistakes in it are reported.

#include "model/Model.h"
#include "gmock/gmock.h"

using namespace cudaleak::model;
using namespace llvm;
using testing::ElementsAre;
using testing::HasSubstr;
using Form = Operand::Form;

namespace {

Model builtIn(ArrayRef<std::string> Extra = {}) {
  return ExitOnError()(Model::load(Extra));
}

Model with(StringRef Text) {
  Model M = builtIn();
  EXPECT_EQ(toString(M.add({Text, "m.yaml"})), "");
  return M;
}

std::string mistakeIn(StringRef Text) {
  return toString(builtIn().add({Text, "m.yaml"}));
}

std::string mistakeInRow(const std::string &Row) {
  return mistakeIn("version: 1\nfunctions:\n  f: " + Row + "\n");
}

TEST(Model, FindsAFunctionBehindItsSuffixes) {
  Model M = builtIn();
  EXPECT_EQ(M.function("cuStreamBeginCapture_v2_ptsz")->Name,
            "cuStreamBeginCapture");
  EXPECT_EQ(M.function("cuMemcpyHtoD_v2_ptds")->Name, "cuMemcpyHtoD");
  EXPECT_EQ(M.function("cuMemsetD8")->Name, "cuMemsetD8");
  EXPECT_EQ(M.function("cudaMalloc_v"), nullptr);
  EXPECT_EQ(M.function("cudaMalloc2"), nullptr);
}

TEST(Model, AVersionMayHaveItsOwnRow) {
  Model M = builtIn();
  EXPECT_EQ(M.function("cuCtxSynchronize")->Context, ContextUse::Needed);
  EXPECT_EQ(M.function("cuCtxSynchronize_v2")->Context, ContextUse::None);
  EXPECT_EQ(M.function("cuCtxSynchronize_v2")->NeedsContextIfNull, 0U);
}

TEST(Model, ARowInheritsItsLibrarysContext) {
  Model M = builtIn();
  EXPECT_EQ(M.function("cudaMalloc")->Context, ContextUse::Made);
  EXPECT_EQ(M.function("cudaGetDeviceCount")->Context, ContextUse::None);
}

TEST(Model, AFixUsesTheAPIThatAcquired) {
  Model M = builtIn();
  auto ReleaseFor = [&](StringRef Name) {
    return M.resources()[M.function(Name)->Clauses[0].Resources[0]].Release;
  };
  EXPECT_EQ(ReleaseFor("cudaMalloc"), "cudaFree");
  EXPECT_EQ(ReleaseFor("cuMemAlloc"), "cuMemFree");
  EXPECT_EQ(ReleaseFor("cudaMallocAsync"), "cudaFreeAsync");
  EXPECT_EQ(ReleaseFor("cuCtxPushCurrent"), "cuCtxPopCurrent");
  for (const Resource &R : M.resources())
    EXPECT_TRUE(M.function(R.Release) || R.Release == "delete" ||
                R.Release == "deallocate")
        << R.Name;
}

TEST(Model, OptInTablesAreOffByDefault) {
  EXPECT_EQ(builtIn().function("malloc"), nullptr);
  EXPECT_NE(builtIn({"libc", "opengl", "libc"}).function("malloc"), nullptr);
  EXPECT_NE(builtIn().fingerprint(), builtIn({"libc"}).fingerprint());
  EXPECT_THAT(toString(Model::load({"libC"}).takeError()),
              HasSubstr("'libC': No such file or directory (the built-in "
                        "models are libc, opengl)"));
}

TEST(Model, ReadsEveryOperandInAnyOrderOfSections) {
  Model M = with(R"(
functions:
  pool::get: acquire pool-slot result bytes arg0 arg1.count
  fill: acquire pool-slot arg2[arg1], take arg0->a.b
  put: release pool-slot|device-memory *arg3
resources:
  pool-slot: {empty: -1, traits: memory}
version: 1
)");
  const Resource &Slot = M.resources()[*M.resourceNamed("pool-slot")];
  EXPECT_EQ(Slot.Noun, "pool slot");
  EXPECT_EQ(Slot.Release, "put");
  EXPECT_EQ(Slot.Null, -1);
  EXPECT_TRUE(Slot.IsMemory);

  const Clause &Get = M.function("pool::get")->Clauses.at(0);
  EXPECT_EQ(Get.On.Where, Form::Result);
  EXPECT_THAT(Get.Bytes.at(1).Fields, ElementsAre("count"));
  const std::vector<Clause> &Fill = M.function("fill")->Clauses;
  EXPECT_EQ(Fill.at(0).On.Where, Form::Array);
  EXPECT_EQ(Fill.at(0).On.Arg, 2U);
  EXPECT_EQ(Fill.at(0).On.CountArg, 1U);
  EXPECT_EQ(Fill.at(1).On.Where, Form::Address);
  EXPECT_THAT(Fill.at(1).On.Fields, ElementsAre("a", "b"));
  EXPECT_EQ(M.function("put")->Clauses.at(0).Resources.size(), 2U);
}

TEST(Model, AUsersRowReplacesABuiltInOne) {
  Model M = with("version: 1\nfunctions: {cudaMalloc: borrow}");
  EXPECT_EQ(M.function("cudaMalloc")->Clauses.at(0).Does, Action::Borrow);
}

TEST(Model, AcceptsByteOrderMarkCRLFAndLatin1) {
  Model M = with("\xEF\xBB\xBFversion: 1\r\n# caf\xE9 au lait\r\nfunctions:\r\n"
                 "  f: take arg0\r\n");
  EXPECT_NE(M.function("f"), nullptr);
}

TEST(Model, LocatesMistakesInARow) {
  EXPECT_EQ(mistakeInRow("aquire stream *arg0"),
            "m.yaml:3:6: unknown action 'aquire'; did you mean 'acquire'?");
  const std::pair<const char *, const char *> Cases[] = {
      {"acquire streem *arg0", "did you mean 'stream'?"},
      {"acquire stream", "needs an operand"},
      {"acquire", "needs a resource"},
      {"acquire stream|event *arg0", "takes one resource"},
      {"acquire capture *arg0", "does not apply to the kind of 'capture'"},
      {"release stream result", "cannot act on 'result'"},
      {"release stream arg0.x", "cannot act on 'arg0.x'"},
      {"take 0", "'0' is no operand"},
      {"take arg99999999999", "is no operand"},
      {"take arg0 borrow", "expected ',' before 'borrow'"},
      {"take arg0,", "expected an action"},
      {"acquire stream *arg0 bytes", "'bytes' needs an operand"},
      {"[borrow]", "on one line"},
  };
  for (auto [Row, Cause] : Cases)
    EXPECT_THAT(mistakeInRow(Row), HasSubstr(Cause)) << Row;
}

TEST(Model, LocatesMistakesInTheStructure) {
  const std::pair<const char *, const char *> Cases[] = {
      {"", "m.yaml:1:1: a model needs the line 'version: 1'"},
      {"version: 2", "m.yaml:1:10: this cudaleak reads models of version 1"},
      {"- a", "expected entries"},
      {"version: 1\nfunction:", "m.yaml:2:1: unknown key 'function'; did you"},
      {"version: 1\nresources: {stream: {}}", "'stream' is already defined"},
      {"version: 1\nresources: {a: {kind: pair}}", "expected one of owned, "},
      {"version: 1\nresources: {a: {empty: x}}", "expected an integer"},
      {"version: 1\nfunctions:\n f: borrow\n f: borrow",
       "m.yaml:4:2: 'f' is given twice"},
      {"version: 1\nfunctions:\n f(): borrow", "neither the name of a"},
      {"version: 1\nlibraries: {a: {headers: b/c.h}}", "without its folders"},
      {"version: 1\nfunctions: {f: 'borrow", "m.yaml:2:"},
      {"version: 1\n---\nversion: 1", "one YAML document"},
  };
  for (auto [Text, Cause] : Cases)
    EXPECT_THAT(mistakeIn(Text), HasSubstr(Cause)) << Text;
}

} // namespace
