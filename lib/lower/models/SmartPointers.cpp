// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Models `unique_ptr`, `shared_ptr` and `weak_ptr`.

#include "lower/models/Models.h"

using namespace clang;

namespace cudaleak::lower::models {

Reg lowerMake(Builder &B, const Invocation &Call, bool IsShared) {
  const QualType Type = Catalog::typeArgument(Call.Result, 0);
  const Reg Object =
      B.emit(op::New{IsShared ? HeapMode::Shared : HeapMode::New, Call.At});
  if (!Type.isNull() && Type->isArrayType())
    B.fill(Object, FillMode::Zero);
  else
    emplace(B, Object, Type, Call.Args, Call);
  if (!Type.isNull())
    B.noteObject(Type);
  B.store(B.pointee(Call.Into), Object, Sort::Pointer, Call.At);
  return Call.Into;
}

static void runDeleter(Builder &B, const Evaluated &Deleter, QualType Pointee,
                       Reg Pointer, SiteId At, uint8_t Flags) {
  const bool IsArray = !Pointee.isNull() && Pointee->isArrayType();
  if (IsArray)
    Pointee = B.Ctx.getAsArrayType(Pointee)->getElementType();
  if (Deleter.Type.isNull() ||
      Catalog::nameOf(Deleter.Type->getAsCXXRecordDecl()) == "default_delete")
    return deleteObject(B, Pointer, Pointee, IsArray, At, Flags);
  const QualType Type =
      B.Ctx.getPointerType(Pointee.isNull() ? B.Ctx.VoidTy : Pointee);
  const Callable Target = callable(B, Deleter, 1, Type);
  if (B.at(Target.Function).is<op::Function>() &&
      !(Flags & CallDryRun && !Target.Declaration))
    B.Whole.markDeleter(B.at(Target.Function).as<op::Function>().Index);
  invoke(B, Target,
         {.Args = {{Pointer, Type}},
          .Result = B.Ctx.VoidTy,
          .At = At,
          .Flags = static_cast<uint8_t>(Flags | CallCannotThrow)});
}

static void runDeleter(Builder &B, const Evaluated &Self, Reg Pointer,
                       SiteId At, uint8_t Flags) {
  const QualType Type = Catalog::typeArgument(Self.Type, 1);
  if (Pointer == Zero || Type.isNull())
    return;
  Reg Deleter = B.part(Self.Where, "deleter");
  if (Type->isReferenceType())
    Deleter = Anything;
  B.when(Pointer, [&] {
    runDeleter(B, {Deleter, Type.getNonReferenceType(), true},
               Catalog::typeArgument(Self.Type, 0), Pointer, At, Flags);
  });
}

/// The members that only read the pointer in \p Cell.
static std::optional<Reg> readPointer(Builder &B, StringRef Name, Reg Cell,
                                      Operands Args) {
  if (isOneOf(Name, {"get", "->", "*"}))
    return B.load(Cell, Sort::Pointer);
  if (Name == "[]")
    return B.index(B.load(Cell, Sort::Pointer), B.value(Args[0]));
  if (Name == "operator")
    return B.compare(Relation::NotEqual, B.load(Cell, Sort::Pointer), Zero);
  return std::nullopt;
}

std::optional<Reg> lowerUniquePtr(Builder &B, const Invocation &Call,
                                  const Evaluated &Self, Operands Args) {
  const StringRef Name = Call.Name;
  const Reg Cell = B.pointee(Self.Where);
  const QualType DeleterType = Catalog::typeArgument(Self.Type, 1);
  const bool HasState = !DeleterType.isNull() &&
                        !DeleterType->isReferenceType() &&
                        !(DeleterType->getAsCXXRecordDecl() &&
                          DeleterType->getAsCXXRecordDecl()->hasDefinition() &&
                          DeleterType->getAsCXXRecordDecl()->isEmpty());
  auto Take = [&](Reg From) {
    const Reg Old = B.load(From, Sort::Pointer);
    B.store(From, Zero, Sort::Pointer, Call.At);
    return Old;
  };
  if (const std::optional<Reg> Read = readPointer(B, Name, Cell, Args))
    return Read;
  if (Name == "get_deleter")
    return B.part(Self.Where, "deleter");
  if (Name == "release")
    return Take(Cell);
  if (Name == "swap") {
    if (HasState) {
      const Reg Own = B.part(Self.Where, "deleter"),
                Theirs = B.part(Args[0].Where, "deleter"), Old = B.local();
      for (auto [To, From] :
           {std::pair(Old, Own), {Own, Theirs}, {Theirs, Old}})
        transfer(B, To, DeleterType, {From, DeleterType, true}, 0);
    }
    const Reg Mine = B.load(Cell, Sort::Pointer);
    B.store(Cell, B.scalarOf(Args[0]), Sort::Pointer, Call.At);
    return B.store(B.pointee(Args[0].Where), Mine, Sort::Pointer, Call.At),
           Zero;
  }
  if (!isOneOf(Name, {"", "=", "reset", "~"}))
    return std::nullopt;

  const bool Moves = !Args.empty() && B.Types.libraryType(Args[0].Type) ==
                                          LibraryType::UniquePtr;
  Reg New = Args.empty() ? Zero
            : Moves      ? Take(B.pointee(Args[0].Where))
                         : B.scalarOf(Args[0]);
  if (New == Anything)
    B.escape(Args[0].Where, Reason::Conversion, Call.At);
  const Reg Old = Name.empty() ? Zero : B.load(Cell, Sort::Pointer);
  B.store(Cell, New, Sort::Pointer, Name == "~" ? 0 : Call.At);
  runDeleter(B, Self, Old, Call.At, Call.Flags & CallImplicit);
  if (HasState && Moves)
    transfer(B, B.part(Self.Where, "deleter"), DeleterType,
             {B.part(Args[0].Where, "deleter"),
              Catalog::typeArgument(Args[0].Type, 1), true},
             0);
  else if (HasState && Args.size() == 2)
    transfer(B, B.part(Self.Where, "deleter"), DeleterType, Args[1], 0);
  if (!Moves)
    runDeleter(B, Self, New, Call.At, CallDryRun);
  if (const Expr *Given = Args.size() == 2 && Args[1].Source
                              ? Args[1].Source->IgnoreUnlessSpelledInSource()
                              : nullptr) {
    const auto *Lambda = dyn_cast<LambdaExpr>(Given);
    if (const auto *Deleter = Lambda ? Lambda->getCallOperator()
                                     : dyn_cast_or_null<FunctionDecl>(
                                           Given->getReferencedDeclOfCallee());
        Deleter && !Deleter->isDependentContext())
      B.Whole.markDeleter(B.Whole.function(*Deleter));
  }
  // A pointer that is given a deleter of its own serves as a scope guard.
  if (Args.size() == 2 && B.at(New).is<op::Load>() && Args[0].Source &&
      isa_and_nonnull<ParmVarDecl>(
          Args[0].Source->IgnoreParenCasts()->getReferencedDeclOfCallee()))
    B.when(B.compare(Relation::Equal, New, Zero), [&] { B.abort(); });
  return Self.Where;
}

/// References are not counted. What a `shared_ptr` takes is safe from then on,
/// and its copies are followed only to find cycles. One that is never copied
/// does release what it holds.
std::optional<Reg> lowerSharedPtr(Builder &B, const Invocation &Call,
                                  const Evaluated &Self, Operands Args) {
  const StringRef Name = Call.Name;
  auto CellOf = [&](const Evaluated &O) {
    return B.Types.libraryType(O.Type) == LibraryType::WeakPtr
               ? B.part(O.Where, "watched")
               : B.pointee(O.Where);
  };
  const Reg Cell = CellOf(Self);
  const QualType Type = Catalog::typeArgument(Self.Type, 0);
  if (const std::optional<Reg> Read = readPointer(B, Name, Cell, Args))
    return Read;
  if (Name == "lock")
    return B.store(B.pointee(Call.Into),
                   B.select(B.unknown(Sort::Bool), B.load(Cell, Sort::Pointer),
                            Zero, Sort::Pointer),
                   Sort::Pointer),
           Call.Into;
  if (isOneOf(Name, {"use_count", "unique", "expired"}))
    return B.unknown(B.Types.sortOf(Call.Result));
  if (Name == "swap" && Args.size() == 1) {
    const Reg Own = B.load(Cell, Sort::Pointer);
    B.store(Cell, B.load(CellOf(Args[0]), Sort::Pointer), Sort::Pointer,
            Call.At);
    return B.store(CellOf(Args[0]), Own, Sort::Pointer, Call.At), Zero;
  }
  if (!isOneOf(Name, {"", "=", "reset", "~"}))
    return std::nullopt;
  Evaluated *SoleDeleter = B.soleOwnerAt(Self.Where);
  if (SoleDeleter && Name.empty() && Args.size() == 2)
    *SoleDeleter = Args[1];
  if (!Name.empty() && (SoleDeleter || (Name == "~" && B.destroysStatic() &&
                                        B.Types.libraryType(Self.Type) ==
                                            LibraryType::SharedPtr))) {
    const Reg Object = B.load(Cell, Sort::Pointer);
    const Evaluated Deleter = SoleDeleter ? *SoleDeleter : Evaluated();
    B.when(Object, [&] {
      if (Deleter.Type.isNull())
        destroy(B, Object, Type, Call.At);
      else
        runDeleter(B, Deleter, Type, Object, Call.At,
                   Call.Flags & CallImplicit);
    });
  }

  Reg New = Zero;
  const LibraryType From =
      Args.empty() ? LibraryType::None : B.Types.libraryType(Args[0].Type);
  if (From == LibraryType::SharedPtr || From == LibraryType::WeakPtr) {
    New = Args.size() == 2 ? B.value(Args[1])
                           : B.load(CellOf(Args[0]), Sort::Pointer);
    if (Args[0].IsRValue && From == B.Types.libraryType(Self.Type))
      B.store(CellOf(Args[0]), Zero, Sort::Pointer);
  } else if (From == LibraryType::UniquePtr) {
    New = B.scalarOf(Args[0]);
    runDeleter(B, Args[0], New, Call.At, CallEventually);
    B.store(B.pointee(Args[0].Where), Zero, Sort::Pointer);
  } else if (!Args.empty()) {
    New = B.value(Args[0]);
    const QualType Given =
        Args[0].Type->isPointerType() && !Type.isNull() && !Type->isArrayType()
            ? Args[0].Type->getPointeeType()
            : Type;
    const Evaluated Deleter = Args.size() > 1 ? Args[1] : Evaluated();
    runDeleter(B, Deleter, Given, New, Call.At, CallDryRun);
    if (Args.size() > 1 || !Catalog::isObject(Given))
      runDeleter(B, Deleter, Given, New, Call.At, CallEventually);
    else
      B.emit(op::Share{New, Call.At});
  }
  B.store(Cell, New, Sort::Pointer, Name == "~" ? 0 : Call.At);
  return Self.Where;
}

} // namespace cudaleak::lower::models
