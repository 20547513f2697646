// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Models GoogleTest: its fixtures, and what its assertion macros expand to.

#include "lower/models/Models.h"
#include "llvm/ADT/StringSwitch.h"

using namespace clang;

namespace cudaleak::lower::models {

bool holdsGoogleTest(StringRef Folder) {
  return Folder.contains("include/gtest") || Folder.contains("include/gmock");
}

static bool derivesFromGoogleTest(const CXXRecordDecl &Class, StringRef Name) {
  const CXXRecordDecl *Definition = Class.getDefinition();
  return Definition &&
         llvm::any_of(Definition->bases(), [&](const CXXBaseSpecifier &Base) {
           const CXXRecordDecl *Direct = Base.getType()->getAsCXXRecordDecl();
           const auto *In =
               Direct ? dyn_cast<NamespaceDecl>(Direct->getDeclContext())
                      : nullptr;
           return Direct &&
                  Direct->getCanonicalDecl() != Class.getCanonicalDecl() &&
                  ((Catalog::nameOf(Direct) == Name &&
                    Catalog::nameOf(In) == "testing") ||
                   derivesFromGoogleTest(*Direct, Name));
         });
}

uint32_t googleTestFlagsOf(const CXXMethodDecl &Method) {
  const CXXRecordDecl &Class = *Method.getParent();
  if (!Class.hasDefinition() || !Class.isPolymorphic() ||
      (!derivesFromGoogleTest(Class, "Test") &&
       !derivesFromGoogleTest(Class, "Environment")))
    return 0;
  const StringRef Name = Catalog::nameOf(&Method);
  if (Name == "TestBody")
    return Function::Test;
  if (Name.starts_with("TearDown"))
    return Function::Teardown;
  if (Name.starts_with("SetUp") || isa<CXXConstructorDecl>(Method))
    return Function::Startup;
  return 0;
}

bool setsUpEnvironment(const CXXMethodDecl &Method) {
  return googleTestFlagsOf(Method) == Function::Startup &&
         !derivesFromGoogleTest(*Method.getParent(), "Test");
}

/// Ex) `EXPECT_LT(A, B)` calls `CmpHelperLT("A", "B", A, B)`.
static std::optional<BinaryOperatorKind> comparisonOfHelper(StringRef Name) {
  return llvm::StringSwitch<std::optional<BinaryOperatorKind>>(Name)
      .Cases({"Compare", "CmpHelperEQ"}, BO_EQ)
      .Case("CmpHelperNE", BO_NE)
      .Case("CmpHelperLT", BO_LT)
      .Case("CmpHelperLE", BO_LE)
      .Case("CmpHelperGT", BO_GT)
      .Case("CmpHelperGE", BO_GE)
      .Default(std::nullopt);
}

std::optional<Reg> lowerGoogleTest(Builder &B, const Invocation &Call) {
  const StringRef Name = Call.Name;
  const Operands Args = Call.Args;
  const StringRef Class =
      Call.Object ? Catalog::nameOf(Call.Object->Type->getAsCXXRecordDecl())
                  : "";
  auto Verdict = [&](Reg Holds) {
    return B.store(Call.Into, Holds, Sort::Bool), Call.Into;
  };
  if (Class == "AssertHelper" && Name.empty() && !Args.empty() &&
      Args[0].Source) {
    const auto *Kind =
        dyn_cast<DeclRefExpr>(Args[0].Source->IgnoreParenImpCasts());
    const StringRef Outcome = Kind ? Catalog::nameOf(Kind->getDecl()) : "";
    if (Outcome != "kSuccess")
      B.mark(Outcome == "kSkip"           ? Event::Skip
             : Outcome == "kFatalFailure" ? Event::TestAborts
                                          : Event::TestFails,
             Call.At);
    return Zero;
  }
  // The statement of a death test is meant to be wrong, and runs in a child
  // process. This one only oversees it.
  if (Class == "DeathTest" && Name == "AssumeRole")
    return Zero;
  if (Class == "AssertionResult" && isOneOf(Name, {"", "operator"}))
    return std::nullopt;
  if (isOneOf(Name, {"HasFailure", "HasFatalFailure", "HasNonfatalFailure",
                     "has_new_fatal_failure", "Failed", "Passed"}))
    return B.compare(Name == "Passed" ? Relation::Equal : Relation::NotEqual,
                     B.emit(op::HasFailed{Name == "HasFatalFailure" ||
                                          Name == "has_new_fatal_failure"}),
                     Zero);
  if (isOneOf(Name, {"AlwaysTrue", "operator"}) && Call.Result->isBooleanType())
    return B.constant(1);
  if (Name == "IsTrue" && !Args.empty())
    return B.value(Args[0]);
  if (Call.Into != Zero &&
      B.Types.libraryType(Call.Result) == LibraryType::Box) {
    if (isOneOf(Name, {"AssertionSuccess", "AssertionFailure"}))
      return Verdict(B.constant(Name == "AssertionSuccess"));
    if (const auto Comparison =
            Args.size() == 4 ? comparisonOfHelper(Name) : std::nullopt) {
      const Reg Left = B.scalarOf(Args[2]);
      return Verdict(B.compare(*Comparison, Left, B.scalarOf(Args[3])));
    }
    return Verdict(B.unknown(Sort::Bool));
  }
  // A test framework looks at its arguments and keeps none.
  if (Name == "<<" && Call.Object)
    return Call.Object->Where;
  return Call.Result->isVoidType() || Call.Into != Zero
             ? Call.Into
             : B.unknown(B.Types.sortOf(Call.Result));
}

} // namespace cudaleak::lower::models
