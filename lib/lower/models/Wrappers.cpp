// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Models the types that wrap one value: `function`, `optional`, `atomic`,
/// iterators and `reference_wrapper`.

#include "lower/models/Models.h"

using namespace clang;

namespace cudaleak::lower::models {

std::optional<Reg> lowerFunctionObject(Builder &B, const Invocation &Call,
                                       const Evaluated &Self, Operands Args) {
  const StringRef Name = Call.Name;
  if (Name == "operator")
    return B.compare(Relation::NotEqual, B.scalarOf(Self), Zero);
  if (Name == "()") {
    Invocation Inner{.Args = Call.Args,
                     .Result = Call.Result,
                     .Into = Call.Into,
                     .At = Call.At,
                     .Flags = CallMayThrow};
    return invoke(B, callable(B, Self, Args.size()), Inner);
  }
  if (!isOneOf(Name, {"", "=", "~"}))
    return std::nullopt;
  if (Name == "~")
    return Zero;

  // Copies share the closure, whose own destructor is never run.
  Callable Target{Zero};
  if (!Args.empty() &&
      B.Types.libraryType(Args[0].Type) != LibraryType::Function &&
      Catalog::isObject(Args[0].Type)) {
    const Reg Copy = B.emit(op::New{HeapMode::Storage});
    transfer(B, Copy, Args[0].Type, Args[0], Call.At);
    const auto *Signature =
        Catalog::typeArgument(Self.Type, 0).isNull()
            ? nullptr
            : Catalog::typeArgument(Self.Type, 0)->getAs<FunctionProtoType>();
    Target = callable(B, {Copy, Args[0].Type, true},
                      Signature ? Signature->getNumParams() : SIZE_MAX);
    // A lambda may take by reference what the signature passes by value.
    if (Target.Declaration && Signature)
      for (auto [Param, Given] : llvm::zip(Target.Declaration->parameters(),
                                           Signature->param_types()))
        if (!Catalog::isObject(Given.getNonReferenceType()) &&
            Param->getType()->isReferenceType() != Given->isReferenceType())
          Target.Function = Anything;
    if (Target.Function == Anything)
      B.escape(Copy, Reason::Callback, Call.At);
  } else if (!Args.empty()) {
    Target = callable(B, Args[0], SIZE_MAX);
  }
  B.store(B.part(Self.Where, "invoker"), Target.Function, Sort::Pointer);
  B.store(B.storage(Self.Where), Target.Object, Sort::Pointer, Call.At);
  return Self.Where;
}

std::optional<Reg> lowerOptional(Builder &B, const Invocation &Call,
                                 const Evaluated &Self, Operands Args) {
  const StringRef Name = Call.Name;
  const QualType Type = Catalog::typeArgument(Self.Type, 0);
  const Reg Engaged = B.part(Self.Where, "engaged"),
            Held = B.part(Self.Where, "value");
  if (isOneOf(Name, {"*", "->", "value"}))
    return Held;
  if (isOneOf(Name, {"has_value", "operator"}))
    return B.load(Engaged, Sort::Bool);
  if (Name == "value_or" && !Catalog::isObject(Type))
    return B.select(B.load(Engaged, Sort::Bool), B.value({Held, Type, true}),
                    B.value(Args[0]), B.Types.sortOf(Type));
  if (!isOneOf(Name, {"", "=", "reset", "emplace", "~"}))
    return std::nullopt;

  if (!Name.empty() && B.Types.needsDestruction(Type))
    B.when(B.load(Engaged, Sort::Bool),
           [&] { destroy(B, Held, Type, Call.At); });
  const StringRef Tag =
      Args.empty() ? "" : Catalog::nameOf(Args[0].Type->getAsCXXRecordDecl());
  if (Tag == "optional") {
    const Reg Has = B.load(B.part(Args[0].Where, "engaged"), Sort::Bool);
    B.when(Has, [&] {
      transfer(B, Held, Type,
               {B.part(Args[0].Where, "value"),
                Catalog::typeArgument(Args[0].Type, 0), true, Args[0].IsRValue},
               Call.At);
    });
    B.store(Engaged, Has, Sort::Bool);
  } else if (Name == "emplace" || (!Args.empty() && Tag != "nullopt_t")) {
    B.store(Engaged, Zero, Sort::Bool);
    emplace(B, Held, Type, Args.drop_front(Tag == "in_place_t" ? 1 : 0), Call);
    B.store(Engaged, B.constant(1), Sort::Bool);
  } else {
    B.store(Engaged, Zero, Sort::Bool);
  }
  return Name == "emplace" ? Held : Self.Where;
}

std::optional<Reg> compareOptional(Builder &B, BinaryOperatorKind Op,
                                   Evaluated Left, Evaluated Right) {
  auto IsOptional = [&](const Evaluated &O) {
    return B.Types.libraryType(O.Type) == LibraryType::Optional;
  };
  if (IsOptional(Right))
    std::swap(Left, Right);
  if (!IsOptional(Left) || IsOptional(Right) || (Op != BO_EQ && Op != BO_NE))
    return std::nullopt;
  const Reg Engaged = B.load(B.part(Left.Where, "engaged"), Sort::Bool);
  const QualType Type = Catalog::typeArgument(Left.Type, 0);
  if (Catalog::nameOf(Right.Type->getAsCXXRecordDecl()) == "nullopt_t")
    return B.compare(Op, Engaged, Zero);
  if (Catalog::isObject(Type) || Catalog::isObject(Right.Type))
    return std::nullopt;
  return B.select(Engaged,
                  B.compare(Op,
                            B.value({B.part(Left.Where, "value"), Type, true}),
                            B.value(Right)),
                  B.constant(Op == BO_NE), Sort::Bool);
}

std::optional<Reg> lowerScalarLike(Builder &B, const Invocation &Call,
                                   const Evaluated &Self, Operands Args) {
  const StringRef Name = Call.Name;
  const LibraryType Kind = B.Types.libraryType(Self.Type);
  const QualType Held = Catalog::typeArgument(Self.Type, 0);
  const Sort Of =
      Kind == LibraryType::Box ? B.Types.sortOf(Held) : Sort::Pointer;
  if (Name == "~")
    return Zero;
  // It holds the address of the element that it stands for, and not that of the
  // next.
  const bool IsReversed =
      Kind == LibraryType::Pointer && isReverseIterator(Self.Type);
  if (IsReversed && Name == "base")
    return result(B, Call, B.index(B.scalarOf(Self), B.constant(1)));
  if (IsReversed && Name.empty() && !Args.empty() &&
      !isReverseIterator(Args[0].Type))
    return B.store(Self.Where, B.index(B.scalarOf(Args[0]), B.constant(-1)),
                   Of),
           Self.Where;
  if (isOneOf(Name, {"", "=", "store", "exchange"})) {
    const Reg Old = Name == "exchange" ? B.scalarOf(Self) : Self.Where;
    const bool Refers = Catalog::nameOf(Self.Type->getAsCXXRecordDecl()) ==
                            "reference_wrapper" &&
                        !Args.empty() &&
                        B.Types.libraryType(Args[0].Type) != Kind;
    B.store(Self.Where,
            Args.empty() ? Zero
            : Refers     ? B.address(Args[0])
                         : B.scalarOf(Args[0]),
            Of, Call.At, Name.empty() ? 0 : StoreChangesState);
    return Old;
  }
  if (Kind == LibraryType::Box) {
    // Another thread may change a number, so only a pointer is followed.
    if (isOneOf(Name, {"load", "operator"}) &&
        (Of == Sort::Pointer || Held.isNull()))
      return B.scalarOf(Self);
    if (Name.starts_with("compare_exchange") && Args.size() >= 2)
      B.escape(B.value(Args[1]), Reason::LibraryCall, Call.At);
    if (!isOneOf(Name, {"load", "operator"}))
      B.store(Self.Where, B.unknown(Of), Of, 0, StoreChangesState);
    return Call.Result->isReferenceType()
               ? Self.Where
               : B.unknown(B.Types.sortOf(Call.Result));
  }

  const Reg Position = B.scalarOf(Self);
  if (isOneOf(Name, {"*", "->", "get", "operator", "base"}) && Args.empty() &&
      !Catalog::isObject(Call.Result))
    return Position;
  auto Moved = [&](Reg By) {
    if (Kind == LibraryType::KeyedIterator)
      return B.select(B.unknown(Sort::Bool),
                      B.index(Position, B.unknown(Sort::Signed)), Zero,
                      Sort::Pointer);
    return B.index(Position, Name.starts_with("-") != IsReversed
                                 ? B.arith(Operator::Sub, Zero, By)
                                 : By);
  };
  if (isOneOf(Name, {"++", "--", "+=", "-="})) {
    B.store(Self.Where,
            Moved(Name.ends_with("=") ? B.value(Args[0]) : B.constant(1)),
            Sort::Pointer);
    return Call.Into != Zero ? result(B, Call, Position) : Self.Where;
  }
  if (Args.size() == 1 && Args[0].Type->isIntegerType() &&
      isOneOf(Name, {"+", "-", "[]"}))
    return Name == "[]" && Call.Into != Zero
               ? Call.Into
               : result(B, Call, Moved(B.value(Args[0])));
  if (Args.size() == 1 && Name == "-")
    return IsReversed ? B.arith(Operator::Sub, B.scalarOf(Args[0]), Position)
                      : B.arith(Operator::Sub, Position, B.scalarOf(Args[0]));
  return std::nullopt;
}

} // namespace cudaleak::lower::models
