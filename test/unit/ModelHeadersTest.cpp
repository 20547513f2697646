// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Holds the built-in tables against installed headers. To try another
/// toolkit, set CUDALEAK_TEST_INCLUDE to its include folders, joined by ':'.

#include "model/Prototypes.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/Regex.h"
#include "gmock/gmock.h"

using namespace cudaleak::model;
using namespace llvm;
using testing::IsEmpty;

namespace {

struct Installed {
  Model Tables;
  Prototypes Declared;
};

const char *otherToolkit() { return std::getenv("CUDALEAK_TEST_INCLUDE"); }

Installed read(ArrayRef<std::string> OptIn) {
  std::vector<std::string> Flags = {"-D_GNU_SOURCE", "-DGL_GLEXT_PROTOTYPES"};
  for (StringRef Folder :
       split(otherToolkit() ? otherToolkit() : CUDALEAK_CUDA_INCLUDE, ':'))
    Flags.push_back("-I" + Folder.str());
  ExitOnError Check;
  Model M = Check(Model::load(OptIn));
  Prototypes Declared = Check(readPrototypes(M, Flags));
  return {std::move(M), std::move(Declared)};
}

const Installed &installed() {
  static const Installed All = read({"libc", "opengl"});
  return All;
}

void expectFits(const Clause &E, const Prototype &P, StringRef Symbol) {
  // These give a `void *`, whose pointee only the callee knows.
  if (E.Does == Action::Take || E.Does == Action::Measure) {
    ASSERT_LT(E.On.Arg, P.Parameters.size()) << Symbol.str();
    return;
  }
  std::vector<Operand> All = E.Bytes;
  All.push_back(E.On);
  for (const Operand &Op : All)
    EXPECT_EQ(toString(locate(Op, P).takeError()), "") << Symbol.str();
}

TEST(ModelHeaders, EveryOperandFitsItsPrototype) {
  const auto &[Tables, Declared] = installed();
  ASSERT_TRUE(Declared.contains("cudaMalloc"));
  for (const auto &[Symbol, P] : Declared) {
    const Function *Row = Tables.function(Symbol);
    if (!Row)
      continue;
    for (const Clause &E : Row->Clauses)
      expectFits(E, P, Symbol);
    if (Row->NeedsContextIfNull)
      EXPECT_THAT(P.Parameters.at(*Row->NeedsContextIfNull).Type.Spelling,
                  testing::ContainsRegex("CUctx|CUstream"))
          << Symbol;
  }
}

/// A wrong position usually still names some pointer, but not of the same type.
TEST(ModelHeaders, AcquireAndReleaseAgreeOnTheHandleType) {
  const auto &[Tables, Declared] = installed();
  std::map<ResourceId, std::pair<std::string, std::string>> FirstSeen;
  for (const auto &[Symbol, P] : Declared) {
    const Function *Row = Tables.function(Symbol);
    for (const Clause &E : Row ? Row->Clauses : std::vector<Clause>()) {
      if ((E.Does != Action::Acquire && E.Does != Action::Release) ||
          E.On.Where == Operand::Form::Result || !E.On.Fields.empty())
        continue;
      const CType *T = &P.Parameters.at(E.On.Arg).Type;
      if (E.On.Where != Operand::Form::Value)
        T = T->Pointee.get();
      StringRef Type = T->Spelling;
      Type.consume_front("const ");
      auto [First, IsNew] =
          FirstSeen.try_emplace(E.Resources.front(), Symbol, Type.str());
      EXPECT_EQ(First->second.second, Type.str())
          << Symbol << " and " << First->second.first;
    }
  }
}

TEST(ModelHeaders, EveryRowIsDeclaredInItsHeader) {
  if (otherToolkit())
    GTEST_SKIP() << "an older toolkit lacks the newer functions";
  const auto &[Tables, Declared] = installed();
  StringSet<> Headers, Found;
  for (const auto &[Symbol, P] : Declared) {
    Headers.insert(P.Header);
    Found.insert(P.Header + ": " + Symbol);
    Found.insert(P.Header + ": " + documentedName(Symbol).str());
  }
  // In CUDA 13 this is a macro for cuGraphInstantiateWithFlags.
  Found.insert("cuda.h: cuGraphInstantiate");
  std::vector<std::string> Missing;
  for (const Function &Row : Tables.functions())
    if (std::string Key = Row.Header + ": " + Row.Name;
        Headers.contains(Row.Header) && !Found.contains(Key))
      Missing.push_back(Key);
  EXPECT_THAT(Missing, IsEmpty());
}

TEST(ModelHeaders, EveryCreateAndDestroyFunctionHasARow) {
  const auto &[Tables, Declared] = installed();
  Regex Lifetime("([Cc]reate|[Dd]estroy|Malloc|Alloc|Free|Release|Retain|"
                 "Unload|Register|Unregister)($|[A-Z_])");
  // These hand out nothing, or something that another object owns.
  Regex Harmless("^p(nccl)|Alloc(Node|ation)|FreeNode|cudaGraphReleaseUser|"
                 "cuGraphReleaseUser|ConditionalHandleCreate|IdentityPerm|"
                 "RegisterString|nvtxMemRegions|nvtxPayload|nvtxScope|"
                 "nvtxTimeDomain|GraphDestroyNode|PCHCreateStatus");
  StringSet<> Tracked;
  for (const Function &Row : Tables.functions())
    if (const Library *L = Tables.libraryOfHeader(Row.Header))
      Tracked.insert(L->Name);
  Tracked.erase("opengl");

  std::vector<std::string> Uncovered;
  for (const auto &[Symbol, P] : Declared)
    if (Tracked.contains(Tables.libraryOfHeader(P.Header)->Name) &&
        !StringRef(Symbol).starts_with("_") && Lifetime.match(Symbol) &&
        !Harmless.match(Symbol) && !Tables.function(Symbol))
      Uncovered.push_back(Symbol);
  EXPECT_THAT(Uncovered, IsEmpty());
}

} // namespace
