// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Sends a call into a library to the model of its object's type.

#include "lower/models/Models.h"
#include "llvm/ADT/StringSwitch.h"

using namespace clang;

namespace cudaleak::lower::models {

std::optional<BinaryOperatorKind> comparisonNamed(StringRef Name) {
  return llvm::StringSwitch<std::optional<BinaryOperatorKind>>(Name)
      .Case("==", BO_EQ)
      .Case("!=", BO_NE)
      .Case("<", BO_LT)
      .Case("<=", BO_LE)
      .Case(">", BO_GT)
      .Case(">=", BO_GE)
      .Default(std::nullopt);
}

Reg lowerLibraryCall(Builder &B, const Invocation &Call) {
  // An operator may be a member or not.
  const bool IsOperator = Call.Callee && Call.Callee->isOverloadedOperator();
  const Evaluated *Self = Call.Object  ? &*Call.Object
                          : IsOperator ? Call.Args.data()
                                       : nullptr;
  const Operands Args =
      ArrayRef(Call.Args).drop_front(Self && !Call.Object ? 1 : 0);
  const LibraryType Kind =
      Self ? B.Types.libraryType(Self->Type) : LibraryType::None;

  if (const auto Comparison = Self && Args.size() == 1
                                  ? comparisonNamed(Call.Name)
                                  : std::nullopt) {
    if (const std::optional<Reg> Result =
            compareOptional(B, *Comparison, *Self, Args[0]))
      return *Result;
    if (const Reg L = B.scalarOf(*Self), R = B.scalarOf(Args[0]);
        L != Anything && R != Anything)
      return isReverseIterator(Self->Type) ? B.compare(*Comparison, R, L)
                                           : B.compare(*Comparison, L, R);
  }

  if (Call.Callee && Call.Object &&
      isOneOf(Call.Name, {"=", "+=", "push_back", "emplace_back", "insert",
                          "set_exception"}))
    B.mark(Event::ChangesState);
  if (isOneOf(Call.Name, {"push_back", "emplace_back", "emplace", "insert",
                          "resize", "reserve", "make_unique", "make_shared"}) ||
      (Call.Name.empty() && Kind == LibraryType::Sequence && !Args.empty() &&
       Args[0].Type->isIntegerType()))
    B.allocate(Call.At);
  std::optional<Reg> Result;
  if (Call.Callee &&
      B.Types.provenance(*Call.Callee) == Provenance::TestFramework)
    Result = lowerGoogleTest(B, Call);
  else
    Result = lowerAllocator(B, Call);
  if (Result)
    return *Result;
  switch (Kind) {
  case LibraryType::UniquePtr:
    Result = lowerUniquePtr(B, Call, *Self, Args);
    break;
  case LibraryType::SharedPtr:
  case LibraryType::WeakPtr:
    Result = lowerSharedPtr(B, Call, *Self, Args);
    break;
  case LibraryType::Function:
    Result = lowerFunctionObject(B, Call, *Self, Args);
    break;
  case LibraryType::Optional:
    Result = lowerOptional(B, Call, *Self, Args);
    break;
  case LibraryType::Pair:
    if (Call.Name.empty())
      Result = lowerPair(B, Call, Self->Where, Self->Type, Args);
    break;
  case LibraryType::Array:
  case LibraryType::Sequence:
  case LibraryType::Map:
  case LibraryType::Set:
    Result = lowerContainer(B, Call, *Self, Args, Kind);
    break;
  case LibraryType::Pointer:
  case LibraryType::KeyedIterator:
  case LibraryType::Box:
    Result = lowerScalarLike(B, Call, *Self, Args);
    break;
  default:
    if (Call.Name == "shared_from_this" && Self)
      B.store(B.pointee(*(Result = Call.Into)), Self->Where, Sort::Pointer,
              Call.At);
    else if (!Self && !(Result = lowerCFunction(B, Call)))
      Result = lowerUtility(B, Call);
  }
  return Result ? *Result : lowerUnmodelled(B, Call);
}

} // namespace cudaleak::lower::models
