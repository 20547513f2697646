// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Models the standard containers.
///
/// A container is a size and a pointer to an array. Elements that have
/// destructors are trusted to run them.

#include "lower/models/Models.h"

using namespace clang;

namespace cudaleak::lower::models {

static void makeEmpty(Builder &B, Reg Container, SiteId At = 0) {
  const Reg Elements = B.emit(op::New{HeapMode::Storage});
  B.fill(Elements, FillMode::Zero);
  B.store(B.storage(Container), Elements, Sort::Pointer, At);
  B.store(B.part(Container, "size"), Zero, Sort::Unsigned);
}

/// Whether the destructor of a type may release anything. That of a container
/// of raw handles does not.
static bool mayRelease(Builder &B, QualType Type) {
  switch (B.Types.libraryType(Type)) {
  case LibraryType::Sequence:
  case LibraryType::Set:
  case LibraryType::Array:
    return mayRelease(B, Catalog::typeArgument(Type, 0));
  case LibraryType::Map:
  case LibraryType::Pair:
    return mayRelease(B, Catalog::typeArgument(Type, 0)) ||
           mayRelease(B, Catalog::typeArgument(Type, 1));
  default:
    return B.Types.needsDestruction(Type);
  }
}

void dropElements(Builder &B, Reg Container, QualType Type, SiteId At) {
  const bool IsMap = B.Types.libraryType(Type) == LibraryType::Map;
  const QualType Element = Catalog::typeArgument(Type, IsMap ? 1 : 0);
  if (holdsHandles(B, Element) && !B.function().is(Function::Destructor))
    B.emit(op::Drop{B.load(B.storage(Container), Sort::Pointer), At});
  if (!mayRelease(B, Element) ||
      (B.Types.libraryType(Element) == LibraryType::SharedPtr &&
       !B.destroysStatic()))
    return;
  const Reg Elements = B.load(B.storage(Container), Sort::Pointer);
  if (B.destroysStatic())
    destroy(B, IsMap ? B.pairMember(Elements, 1) : Elements, Element,
            B.function().Site);
  // The closures of a list of callbacks are dropped without being called.
  if (B.Types.libraryType(Element) != LibraryType::Function)
    B.escape(Elements, Reason::ContainerElement, At, EscapeMode::Contents);
}

std::optional<Reg> lowerPair(Builder &B, const Invocation &Call, Reg Into,
                             QualType Type, Operands Args) {
  const bool Converts = Args.size() == 1 &&
                        B.Types.libraryType(Args[0].Type) == LibraryType::Pair;
  if (Args.empty())
    return B.fill(Into, FillMode::Zero), Into;
  if (!Converts && Args.size() != 2)
    return std::nullopt;
  for (const unsigned I : {0, 1})
    transfer(B, B.pairMember(Into, I), Catalog::typeArgument(Type, I),
             Converts ? Evaluated{B.pairMember(Args[0].Where, I),
                                  Catalog::typeArgument(Args[0].Type, I), true,
                                  Args[0].IsRValue}
                      : Args[I],
             Call.At);
  return Into;
}

static std::optional<Reg> lowerSequence(Builder &B, const Invocation &Call,
                                        const Evaluated &Self, Operands Args) {
  const StringRef Name = Call.Name;
  const QualType Element = Catalog::typeArgument(Self.Type, 0);
  const Reg SizeCell = B.part(Self.Where, "size");
  auto Elements = [&] { return B.load(B.storage(Self.Where), Sort::Pointer); };
  auto Grow = [&](int64_t By) {
    const Reg Old = B.load(SizeCell, Sort::Unsigned);
    B.store(SizeCell, B.arith(Operator::Add, Old, B.constant(By)),
            Sort::Unsigned);
  };

  if (isOneOf(Name, {"push_back", "emplace_back", "push_front", "emplace_front",
                     "push"}) ||
      (Name == "emplace" &&
       (Args.empty() ||
        B.Types.libraryType(Args[0].Type) != LibraryType::Pointer))) {
    if (Name.ends_with("front"))
      B.store(B.storage(Self.Where), B.index(Elements(), B.constant(-1)),
              Sort::Pointer);
    const Reg Added =
        Name.ends_with("front")
            ? Elements()
            : B.index(Elements(), B.load(SizeCell, Sort::Unsigned));
    if (B.Types.mayHoldHandle(Element) ||
        B.Types.libraryType(Element) == LibraryType::Thread)
      emplace(B, Added, Element, Args, Call);
    else
      B.fill(Elements(), FillMode::Irregular);
    return Grow(1), Added;
  }
  if (isOneOf(Name, {"pop_back", "pop_front", "pop"})) {
    dropElements(B, Self.Where, Self.Type, Call.At);
    if (Name == "pop_front" ||
        Catalog::nameOf(Self.Type->getAsCXXRecordDecl()) == "queue")
      B.store(B.storage(Self.Where), B.index(Elements(), B.constant(1)),
              Sort::Pointer);
    return Grow(-1), Zero;
  }
  if (Args.empty())
    return std::nullopt;
  if (Name == "erase") {
    // The others move up, so it is no longer known where each is.
    dropElements(B, Self.Where, Self.Type, Call.At);
    B.escape(Elements(), Reason::ContainerOperation, Call.At,
             EscapeMode::Replace);
    B.fill(Self.Where, FillMode::Forget);
    return result(B, Call, B.unknown(Sort::Pointer));
  }
  if (isOneOf(Name, {"", "resize"}) && Args[0].Type->isIntegerType()) {
    const bool Clears = !Name.empty() && B.value(Args[0]) == Zero;
    if (Clears)
      dropElements(B, Self.Where, Self.Type, Call.At);
    if (Name.empty() || Clears)
      makeEmpty(B, Self.Where, Call.At);
    const bool IsZeroed =
        !Catalog::isObject(Element) &&
        (Args.size() == 1 || Catalog::isObject(Args[1].Type) ||
         (Args[1].Source &&
          Args[1].Source->IgnoreImplicit()->isNullPointerConstant(
              B.Ctx, Expr::NPC_ValueDependentIsNotNull)));
    if (!IsZeroed) {
      B.fill(Elements(), FillMode::Irregular);
      if (Args.size() > 1 && B.Types.mayHoldHandle(Args[1].Type))
        B.escape(Args[1].Where, Reason::ContainerOperation, Call.At,
                 EscapeMode::Contents);
    }
    const Reg Size = B.value(Args[0]);
    // No container has fewer than no elements.
    B.when(B.compare(Relation::Less, Size, Zero), [&] { B.abort(); });
    return B.store(SizeCell, Size, Sort::Unsigned), Zero;
  }
  if (isOneOf(Name, {"", "="}) &&
      Catalog::nameOf(Args[0].Type->getAsCXXRecordDecl()) ==
          "initializer_list" &&
      !B.Types.needsDestruction(Element)) {
    const Reg List = B.load(B.storage(Args[0].Where), Sort::Pointer);
    const Reg Size = B.load(B.part(Args[0].Where, "size"), Sort::Unsigned);
    // The list's array is a temporary, so what it holds is not followed
    // further.
    B.escape(List, Reason::ContainerOperation, Call.At, EscapeMode::Contents);
    makeEmpty(B, Self.Where, Call.At);
    B.fill(Elements(), FillMode::Irregular);
    return B.store(SizeCell, Size, Sort::Unsigned), Self.Where;
  }
  return std::nullopt;
}

std::optional<Reg> lowerContainer(Builder &B, const Invocation &Call,
                                  const Evaluated &Self, Operands Args,
                                  LibraryType Kind) {
  const StringRef Name = Call.Name;
  const bool IsArray = Kind == LibraryType::Array;
  const bool IsKeyed = Kind == LibraryType::Map || Kind == LibraryType::Set;
  auto Size = [&] {
    if (!IsArray)
      return B.load(B.part(Self.Where, "size"), Sort::Unsigned);
    const auto *Class =
        cast<ClassTemplateSpecializationDecl>(Self.Type->getAsCXXRecordDecl());
    const TemplateArgument &Length = Class->getTemplateArgs()[1];
    return Length.getKind() == TemplateArgument::Integral
               ? B.constant(Length.getAsIntegral().getLimitedValue(INT64_MAX))
               : Anything;
  };
  auto Elements = [&] {
    return IsArray ? B.part(Self.Where, "elements")
                   : B.load(B.storage(Self.Where), Sort::Pointer);
  };

  if (Name == "size")
    return Size();
  if (Name == "empty")
    return B.compare(Relation::Equal, Size(), Zero);
  if (isOneOf(Name, {"reserve", "shrink_to_fit", "capacity"}))
    return Anything;
  const bool IsReversed = Name.starts_with("r") || Name.starts_with("cr");
  if (Name.ends_with("begin"))
    return result(
        B, Call,
        IsKeyed ? B.select(Size(), B.index(Elements(), B.unknown(Sort::Signed)),
                           Zero, Sort::Pointer)
        : IsReversed
            ? B.index(Elements(), B.arith(Operator::Sub, Size(), B.constant(1)))
            : Elements());
  if (isOneOf(Name, {"end", "cend", "rend", "crend"}))
    return result(
        B, Call,
        IsKeyed ? Zero
                : B.index(Elements(), IsReversed ? B.constant(-1) : Size()));
  if (!IsKeyed) {
    const bool IsStack =
        Catalog::nameOf(Self.Type->getAsCXXRecordDecl()) == "stack";
    // A vector<bool> gives a proxy.
    if (isOneOf(Name, {"data", "front", "back", "top", "[]", "at"}) &&
        Call.Into != Zero)
      return B.fill(Call.Into, FillMode::Forget), Call.Into;
    if (isOneOf(Name, {"data", "front"}))
      return Elements();
    if (Name == "back" || (Name == "top" && IsStack))
      return B.index(Elements(), B.arith(Operator::Sub, Size(), B.constant(1)));
    if (isOneOf(Name, {"[]", "at"}) && Call.Result->isReferenceType()) {
      const Reg Index = B.value(Args[0]);
      // Ex) After Buffers[1], a loop up to the size runs twice.
      if (!IsArray && B.at(Index).is<op::Const>() &&
          B.at(Self.Where).is<op::Local>() &&
          Call.Result.getNonReferenceType()->isPointerType())
        B.when(B.compare(Relation::LessEqual, Size(), Index),
               [&] { B.abort(); });
      return B.index(Elements(), Index);
    }
  }
  if (IsArray) {
    if (Name == "fill" && B.value(Args[0]) == Zero)
      return B.fill(Self.Where, FillMode::Zero), Zero;
    return std::nullopt;
  }

  if (isOneOf(Name, {"~", "clear", "="}))
    dropElements(B, Self.Where, Self.Type, Call.At);
  if (Name == "~")
    return Zero;
  if (Name == "clear")
    return makeEmpty(B, Self.Where, Call.At), Zero;
  if (Args.size() == 1 && isOneOf(Name, {"", "=", "swap"}) &&
      B.Types.libraryType(Args[0].Type) == Kind) {
    const Reg Other = Args[0].Where;
    const Reg OldElements = Elements(), OldSize = Size();
    Reg NewElements = B.load(B.storage(Other), Sort::Pointer);
    // The copy of an object that owns a handle would have one of its own.
    if (Name != "swap" && !Args[0].IsRValue &&
        !B.Types.needsDestruction(
            Catalog::typeArgument(Self.Type, Kind == LibraryType::Map)))
      NewElements = B.emit(op::Clone{NewElements});
    B.store(B.storage(Self.Where), NewElements, Sort::Pointer, Call.At);
    B.store(B.part(Self.Where, "size"),
            B.load(B.part(Other, "size"), Sort::Unsigned), Sort::Unsigned);
    if (Name == "swap") {
      B.store(B.storage(Other), OldElements, Sort::Pointer, Call.At);
      B.store(B.part(Other, "size"), OldSize, Sort::Unsigned);
    } else if (Args[0].IsRValue) {
      makeEmpty(B, Other);
    }
    return Self.Where;
  }
  if (Name.empty() && Args.empty())
    return makeEmpty(B, Self.Where), Zero;
  return IsKeyed ? lowerKeyed(B, Call, Self, Args)
                 : lowerSequence(B, Call, Self, Args);
}

} // namespace cudaleak::lower::models
