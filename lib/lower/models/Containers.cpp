// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Models the standard containers.
///
/// A container is a size and a pointer to an array. A map's array is indexed by
/// its keys. Copies share the array, and elements that have destructors are
/// trusted to run them.

#include "lower/Lowering.h"

using namespace clang;

namespace cudaleak::lower {

void Lowering::makeEmpty(Reg Container, SiteId At) {
  const Reg Elements = apply(Opcode::New, HeapMode::Storage);
  apply(Opcode::Fill, FillMode::Zero, Elements);
  store(storage(Container), Elements, Sort::Pointer, At);
  store(part(Container, "size"), Zero, Sort::Unsigned);
}

void Lowering::dropElements(Reg Container, QualType Type) {
  const bool IsMap = Types.libraryType(Type) == LibraryType::Map;
  const QualType Element = Catalog::typeArgument(Type, IsMap ? 1 : 0);
  if (!needsDestruction(Element) ||
      (Types.libraryType(Element) == LibraryType::SharedPtr &&
       !DestroysContents))
    return;
  const Reg Elements = load(storage(Container), Sort::Pointer);
  if (DestroysContents)
    destroy(IsMap ? pairMember(Elements, 1) : Elements, Element, F.Site);
  // The closures of a list of callbacks are dropped without being called.
  if (Types.libraryType(Element) != LibraryType::Function)
    escape(Elements, EscapeMode::Contents);
}

std::optional<Reg> Lowering::lowerPair(const Invocation &Call, Reg Into,
                                       QualType Type, ArrayRef<Operand> Args) {
  const bool Converts =
      Args.size() == 1 && Types.libraryType(Args[0].Type) == LibraryType::Pair;
  if (Args.empty())
    return apply(Opcode::Fill, FillMode::Zero, Into), Into;
  if (!Converts && Args.size() != 2)
    return std::nullopt;
  for (const unsigned I : {0, 1})
    transfer(pairMember(Into, I), Catalog::typeArgument(Type, I),
             Converts ? Operand{pairMember(Args[0].Where, I),
                                Catalog::typeArgument(Args[0].Type, I), true,
                                Args[0].IsRValue}
                      : Args[I],
             Call.At);
  return Into;
}

std::optional<Reg> Lowering::lowerContainer(const Invocation &Call,
                                            const Operand &Self,
                                            ArrayRef<Operand> Args,
                                            LibraryType Kind) {
  const StringRef Name = Call.Name;
  const bool IsArray = Kind == LibraryType::Array;
  const bool IsKeyed = Kind == LibraryType::Map || Kind == LibraryType::Set;
  auto Size = [&] {
    if (!IsArray)
      return load(part(Self.Where, "size"), Sort::Unsigned);
    const auto *Class =
        cast<ClassTemplateSpecializationDecl>(Self.Type->getAsCXXRecordDecl());
    const TemplateArgument &Length = Class->getTemplateArgs()[1];
    return Length.getKind() == TemplateArgument::Integral
               ? constant(Length.getAsIntegral().getLimitedValue(INT64_MAX))
               : Anything;
  };
  auto Elements = [&] {
    return IsArray ? part(Self.Where, "elements")
                   : load(storage(Self.Where), Sort::Pointer);
  };

  if (Name == "size")
    return Size();
  if (Name == "empty")
    return compare(Operator::Equal, Size(), Zero);
  if (isOneOf(Name, {"reserve", "shrink_to_fit", "capacity"}))
    return Anything;
  // The order of the elements decides nothing, so going backwards is the same.
  if (Name.ends_with("begin"))
    return result(
        Call, IsKeyed ? select(Size(), index(Elements(), unknown(Sort::Signed)),
                               Zero, Sort::Pointer)
                      : Elements());
  if (isOneOf(Name, {"end", "cend", "rend", "crend"}))
    return result(Call, IsKeyed ? Zero : index(Elements(), Size()));
  if (!IsKeyed) {
    const bool IsStack =
        Catalog::nameOf(Self.Type->getAsCXXRecordDecl()) == "stack";
    // A vector<bool> gives a proxy.
    if (isOneOf(Name, {"data", "front", "back", "top", "[]", "at"}) &&
        Call.Into != Zero)
      return apply(Opcode::Fill, FillMode::Forget, Call.Into), Call.Into;
    if (isOneOf(Name, {"data", "front"}))
      return Elements();
    if (Name == "back" || (Name == "top" && IsStack))
      return index(Elements(), arith(Operator::Sub, Size(), constant(1)));
    if (isOneOf(Name, {"[]", "at"}) && Call.Result->isReferenceType())
      return index(Elements(), value(Args[0]));
  }
  if (IsArray) {
    if (Name == "fill" && value(Args[0]) == Zero)
      return apply(Opcode::Fill, FillMode::Zero, Self.Where), Zero;
    return std::nullopt;
  }

  if (isOneOf(Name, {"~", "clear", "="}))
    dropElements(Self.Where, Self.Type);
  if (Name == "~")
    return Zero;
  if (Name == "clear")
    return makeEmpty(Self.Where, Call.At), Zero;
  if (Args.size() == 1 && isOneOf(Name, {"", "=", "swap"}) &&
      Types.libraryType(Args[0].Type) == Kind) {
    const Reg Other = Args[0].Where;
    const Reg OldElements = Elements(), OldSize = Size();
    const Reg NewElements = load(storage(Other), Sort::Pointer);
    store(storage(Self.Where), NewElements, Sort::Pointer, Call.At);
    store(part(Self.Where, "size"), load(part(Other, "size"), Sort::Unsigned),
          Sort::Unsigned);
    if (Name == "swap") {
      store(storage(Other), OldElements, Sort::Pointer, Call.At);
      store(part(Other, "size"), OldSize, Sort::Unsigned);
    } else if (Args[0].IsRValue) {
      makeEmpty(Other);
    }
    return Self.Where;
  }
  if (Name.empty() && Args.empty())
    return makeEmpty(Self.Where), Zero;
  return IsKeyed ? lowerKeyed(Call, Self, Args)
                 : lowerSequence(Call, Self, Args);
}

std::optional<Reg> Lowering::lowerSequence(const Invocation &Call,
                                           const Operand &Self,
                                           ArrayRef<Operand> Args) {
  const StringRef Name = Call.Name;
  const QualType Element = Catalog::typeArgument(Self.Type, 0);
  const Reg SizeCell = part(Self.Where, "size");
  auto Elements = [&] { return load(storage(Self.Where), Sort::Pointer); };
  auto Grow = [&](int64_t By) {
    const Reg Old = load(SizeCell, Sort::Unsigned);
    store(SizeCell, arith(Operator::Add, Old, constant(By)), Sort::Unsigned);
  };

  if (isOneOf(Name, {"push_back", "emplace_back", "push_front", "emplace_front",
                     "push"}) ||
      (Name == "emplace" && (Args.empty() || Types.libraryType(Args[0].Type) !=
                                                 LibraryType::Pointer))) {
    const Reg Added = index(Elements(), load(SizeCell, Sort::Unsigned));
    if (Types.mayHoldHandle(Element) ||
        Types.libraryType(Element) == LibraryType::Thread)
      emplace(Added, Element, Args, Call);
    else
      apply(Opcode::Fill, FillMode::Irregular, Elements());
    return Grow(1), Added;
  }
  if (isOneOf(Name, {"pop_back", "pop_front", "pop"})) {
    dropElements(Self.Where, Self.Type);
    if (Name == "pop_front" ||
        Catalog::nameOf(Self.Type->getAsCXXRecordDecl()) == "queue")
      store(storage(Self.Where), index(Elements(), constant(1)), Sort::Pointer);
    return Grow(-1), Zero;
  }
  if (Args.empty())
    return std::nullopt;
  if (isOneOf(Name, {"", "resize"}) && Args[0].Type->isIntegerType()) {
    if (Name.empty())
      makeEmpty(Self.Where);
    const bool IsZeroed =
        !Catalog::isObject(Element) &&
        (Args.size() == 1 || Catalog::isObject(Args[1].Type) ||
         (Args[1].Source &&
          Args[1].Source->IgnoreImplicit()->isNullPointerConstant(
              Ctx, Expr::NPC_ValueDependentIsNotNull)));
    if (!IsZeroed) {
      apply(Opcode::Fill, FillMode::Irregular, Elements());
      if (Args.size() > 1 && Types.mayHoldHandle(Args[1].Type))
        escape(Args[1].Where, EscapeMode::Contents);
    }
    const Reg Size = value(Args[0]);
    // No container has fewer than no elements.
    when(compare(Operator::Less, Size, Zero), [&] { abort(); });
    return store(SizeCell, Size, Sort::Unsigned), Zero;
  }
  if (isOneOf(Name, {"", "="}) &&
      Catalog::nameOf(Args[0].Type->getAsCXXRecordDecl()) ==
          "initializer_list" &&
      !needsDestruction(Element)) {
    const Reg List = load(storage(Args[0].Where), Sort::Pointer);
    const Reg Size = load(part(Args[0].Where, "size"), Sort::Unsigned);
    // The list's array is a temporary, so what it holds is not followed
    // further.
    escape(List, EscapeMode::Contents);
    makeEmpty(Self.Where, Call.At);
    apply(Opcode::Fill, FillMode::Irregular, Elements());
    return store(SizeCell, Size, Sort::Unsigned), Self.Where;
  }
  return std::nullopt;
}

std::optional<Reg> Lowering::lowerKeyed(const Invocation &Call,
                                        const Operand &Self,
                                        ArrayRef<Operand> Args) {
  const StringRef Name = Call.Name;
  const bool IsMap = Types.libraryType(Self.Type) == LibraryType::Map;
  if (Args.empty() || Name.empty())
    return std::nullopt;
  const Reg SizeCell = part(Self.Where, "size");
  const Reg Elements = load(storage(Self.Where), Sort::Pointer);
  const bool IsPair = IsMap && Args.size() == 1 &&
                      isOneOf(Name, {"insert", "emplace"}) &&
                      Types.libraryType(Args[0].Type) == LibraryType::Pair;
  const Operand Key =
      IsPair ? Operand{pairMember(Args[0].Where, 0),
                       Catalog::typeArgument(Args[0].Type, 0), true}
             : Args[0];
  // A key that is an object is not compared, so each use may be a new one.
  const bool IsIterator =
      Types.libraryType(Key.Type) == LibraryType::KeyedIterator;
  const bool IsScalar = !Catalog::isObject(Key.Type);
  const Reg KeyValue = IsScalar ? value(Key) : unknown(Sort::Signed);
  const Reg Entry = IsIterator ? scalarOf(Key) : index(Elements, KeyValue);
  const Reg Present = part(Entry, "present");
  auto IsPresent = [&] {
    return IsScalar ? load(Present, Sort::Bool) : unknown(Sort::Bool);
  };
  auto Add = [&] {
    if (IsScalar)
      store(IsMap ? pairMember(Entry, 0) : Entry, KeyValue,
            Types.sortOf(Key.Type), Call.At);
    else if (Types.mayHoldHandle(Key.Type))
      escape(Key.Where, EscapeMode::Contents);
    store(Present, constant(1), Sort::Bool);
    store(SizeCell,
          arith(Operator::Add, load(SizeCell, Sort::Unsigned), constant(1)),
          Sort::Unsigned);
  };

  if (Name == "find")
    return result(Call, select(IsPresent(), Entry, Zero, Sort::Pointer));
  if (isOneOf(Name, {"count", "contains"}))
    return IsPresent();
  if (Name == "[]")
    Add();
  if (isOneOf(Name, {"[]", "at"}))
    return pairMember(Entry, 1);
  if (Name == "erase" && Args.size() == 1) {
    // The entry may have been reached by another key.
    store(Present, Zero, Sort::Bool);
    store(SizeCell, unknown(Sort::Unsigned), Sort::Unsigned);
    escape(Elements, EscapeMode::Contents);
    return result(Call, unknown(Sort::Pointer));
  }
  if (!isOneOf(Name, {"insert", "emplace", "try_emplace"}) || IsIterator ||
      Types.libraryType(Call.Result) != LibraryType::Pair ||
      Catalog::nameOf(Key.Type->getAsCXXRecordDecl()) ==
          "piecewise_construct_t")
    return std::nullopt;
  Add();
  const QualType Mapped = Catalog::typeArgument(Self.Type, 1);
  if (IsPair)
    transfer(pairMember(Entry, 1), Mapped,
             {pairMember(Args[0].Where, 1),
              Catalog::typeArgument(Args[0].Type, 1), true, Args[0].IsRValue},
             Call.At);
  else if (IsMap)
    emplace(pairMember(Entry, 1), Mapped, Args.drop_front(), Call);
  store(pairMember(Call.Into, 0), Entry, Sort::Pointer);
  store(pairMember(Call.Into, 1), unknown(Sort::Bool), Sort::Bool);
  return Call.Into;
}

} // namespace cudaleak::lower
