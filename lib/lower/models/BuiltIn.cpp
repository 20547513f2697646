// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Answers lowering's questions, each from the model that knows.

#include "lower/models/BuiltIn.h"
#include "lower/Libraries.h"
#include "lower/models/Models.h"
#include "llvm/ADT/StringSwitch.h"

using namespace clang;

namespace cudaleak::lower::models {

static LibraryType typeOf(const CXXRecordDecl &Class, Catalog &Types) {
  const QualType T = Class.getASTContext().getCanonicalTagType(&Class);
  using enum LibraryType;
  const StringRef Name = Catalog::nameOf(&Class);
  LibraryType Result =
      llvm::StringSwitch<LibraryType>(Name)
          .Case("unique_ptr", UniquePtr)
          .Cases({"shared_ptr", "__shared_ptr", "__shared_ptr_access"},
                 SharedPtr)
          .Cases({"weak_ptr", "__weak_ptr"}, WeakPtr)
          .Cases({"function", "move_only_function"}, Function)
          .Case("optional", Optional)
          .Case("pair", Pair)
          .Case("array", Array)
          .Cases({"vector", "deque", "list", "queue", "stack"}, Sequence)
          .Cases({"map", "unordered_map"}, Map)
          .Cases({"set", "unordered_set"}, Set)
          .Cases({"__normal_iterator", "__wrap_iter", "_Deque_iterator",
                  "_List_iterator", "_List_const_iterator", "device_ptr",
                  "reference_wrapper", "exception_ptr"},
                 Pointer)
          .StartsWith("_Rb_tree_", KeyedIterator)
          .StartsWith("_Node_iterator", KeyedIterator)
          .Case("_Node_const_iterator", KeyedIterator)
          .Cases({"atomic", "__atomic_base", "AssertionResult"}, Box)
          .Cases({"thread", "jthread"}, Thread)
          .StartsWith("basic_", Text)
          .Case("Message", Text)
          .Default(Other);
  if (Result == Other && Name == "reverse_iterator")
    Result = Types.libraryType(Catalog::typeArgument(T, 0)) == KeyedIterator
                 ? KeyedIterator
                 : Pointer;
  if (Result == Box && Catalog::isObject(Catalog::typeArgument(T, 0)))
    Result = Other;
  return Result;
}

namespace {

class BuiltIn : public Libraries {
  bool holdsTestFramework(StringRef Folder) const override {
    return holdsGoogleTest(Folder);
  }
  LibraryType typeOf(const CXXRecordDecl &Class,
                     Catalog &Types) const override {
    return models::typeOf(Class, Types);
  }
  uint32_t testFlagsOf(const CXXMethodDecl &Method) const override {
    return googleTestFlagsOf(Method);
  }
  bool preparesAllTests(const CXXMethodDecl &Method) const override {
    return setsUpEnvironment(Method);
  }
  std::optional<Reg> lowerDescribed(Builder &B,
                                    const Invocation &Call) const override {
    return models::lowerDescribed(B, Call);
  }
  StringRef loadedName(Builder &B, const Invocation &Call) const override {
    return models::loadedName(B, Call);
  }
  std::optional<Reg> lowerLoaded(Builder &B,
                                 const Invocation &Call) const override {
    return models::lowerLoaded(B, Call);
  }
  Reg lowerLibraryCall(Builder &B, const Invocation &Call) const override {
    return models::lowerLibraryCall(B, Call);
  }
  void startHeapObject(Builder &B, Reg Object, QualType Type,
                       SiteId At) const override {
    acquireDeviceVectors(B, Object, Type, At);
  }
  void endHeapObject(Builder &B, Reg Object, QualType Type,
                     SiteId At) const override {
    releaseDeviceVectors(B, Object, Type, At);
  }
  void markCode(Builder &B, const Expr &Code) const override {
    models::markCode(B, Code);
  }
  void markResultObject(Builder &B, const Expr &Given) const override {
    models::markResultObject(B, Given);
  }
};

} // namespace

const Libraries &builtIn() {
  static const BuiltIn Instance;
  return Instance;
}

} // namespace cudaleak::lower::models
