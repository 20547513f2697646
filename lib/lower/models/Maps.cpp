// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Models maps and sets, as arrays that are indexed by their keys.

#include "lower/Objects.h"
#include "lower/models/Models.h"
#include "clang/AST/DeclCXX.h"

namespace cudaleak::lower::models {

using namespace clang;

std::optional<Reg> lowerKeyed(Builder &B, const Invocation &Call,
                              const Evaluated &Self, Operands Args) {
  const StringRef Name = Call.Name;
  const bool IsMap = B.Types.libraryType(Self.Type) == LibraryType::Map;
  // Ex) Blocks.emplace(Start, Size);
  const bool BuildsElement =
      !IsMap && Name == "emplace" &&
      Catalog::isObject(Catalog::typeArgument(Self.Type, 0));
  if (Args.empty() || Name.empty() || BuildsElement)
    return std::nullopt;
  const Reg SizeCell = B.part(Self.Where, "size");
  const Reg Elements = B.load(B.storage(Self.Where), Sort::Pointer);
  const bool IsPair = IsMap && Args.size() == 1 &&
                      isOneOf(Name, {"insert", "emplace"}) &&
                      B.Types.libraryType(Args[0].Type) == LibraryType::Pair;
  const Evaluated Key =
      IsPair ? Evaluated{B.pairMember(Args[0].Where, 0),
                         Catalog::typeArgument(Args[0].Type, 0), true}
             : Args[0];
  // A key that is an object is not compared, so each use may be a new one.
  const bool IsIterator =
      B.Types.libraryType(Key.Type) == LibraryType::KeyedIterator;
  const bool IsScalar = !Catalog::isObject(Key.Type);
  const Reg KeyValue = IsScalar ? B.value(Key) : B.unknown(Sort::Signed);
  const Reg Entry = IsIterator ? B.scalarOf(Key) : B.index(Elements, KeyValue);
  const Reg Present = B.part(Entry, "present");
  const QualType Mapped = Catalog::typeArgument(Self.Type, 1);
  const bool HoldsHandles = IsMap && holdsHandles(B, Mapped);
  auto IsPresent = [&] {
    return IsScalar ? B.load(Present, Sort::Bool) : B.unknown(Sort::Bool);
  };
  auto Add = [&] {
    if (IsScalar)
      B.store(IsMap ? B.pairMember(Entry, 0) : Entry, KeyValue,
              B.Types.sortOf(Key.Type), Call.At, IsMap ? StoreKey : 0);
    else if (B.Types.mayHoldHandle(Key.Type))
      B.escape(Key.Where, Reason::ContainerKey, Call.At, EscapeMode::Contents);
    B.store(Present, B.constant(1), Sort::Bool);
    if (IsScalar && HoldsHandles)
      B.store(B.flag(Entry, "taken"), B.constant(1), Sort::Bool);
    B.store(
        SizeCell,
        B.arith(Operator::Add, B.load(SizeCell, Sort::Unsigned), B.constant(1)),
        Sort::Unsigned);
  };

  if (Name == "find")
    return result(B, Call, B.select(IsPresent(), Entry, Zero, Sort::Pointer));
  if (isOneOf(Name, {"count", "contains"}))
    return IsPresent();
  if (Name == "[]")
    Add();
  if (isOneOf(Name, {"[]", "at"}))
    return B.pairMember(Entry, 1);
  if (Name == "erase" && Args.size() == 1) {
    dropElements(B, Self.Where, Self.Type, Call.At);
    B.store(Present, Zero, Sort::Bool);
    B.store(SizeCell, B.unknown(Sort::Unsigned), Sort::Unsigned);
    // The entry may have been reached by another key.
    if (HoldsHandles)
      B.store(B.flag(Elements, "trimmed"), B.constant(1), Sort::Bool);
    if (HoldsHandles && !Catalog::isObject(Mapped) && IsScalar)
      B.store(B.pairMember(Entry, 1), Zero, B.Types.sortOf(Mapped), Call.At);
    else
      B.escape(Elements, Reason::ContainerOperation, Call.At,
               EscapeMode::Replace);
    return result(B, Call, B.unknown(Sort::Pointer));
  }
  if (!isOneOf(Name, {"insert", "emplace", "try_emplace"}) || IsIterator ||
      B.Types.libraryType(Call.Result) != LibraryType::Pair ||
      Catalog::nameOf(Key.Type->getAsCXXRecordDecl()) ==
          "piecewise_construct_t")
    return std::nullopt;
  // A key is taken to be new unless this code has been seen to add it.
  const Reg IsNew =
      HoldsHandles && IsScalar
          ? B.select(B.load(B.flag(Entry, "taken"), Sort::Bool),
                     B.load(B.flag(Elements, "trimmed"), Sort::Bool),
                     B.constant(1), Sort::Bool)
          : B.constant(1);
  B.when(IsNew, [&] {
    Add();
    if (IsPair)
      transfer(B, B.pairMember(Entry, 1), Mapped,
               {B.pairMember(Args[0].Where, 1),
                Catalog::typeArgument(Args[0].Type, 1), true, Args[0].IsRValue},
               Call.At);
    else if (IsMap)
      emplace(B, B.pairMember(Entry, 1), Mapped, Args.drop_front(), Call);
  });
  B.store(B.pairMember(Call.Into, 0), Entry, Sort::Pointer);
  B.store(B.pairMember(Call.Into, 1),
          B.at(IsNew).is<op::Const>() ? B.unknown(Sort::Bool) : IsNew,
          Sort::Bool);
  return Call.Into;
}

} // namespace cudaleak::lower::models
