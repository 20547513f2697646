// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Lowers the construction, copying and destruction of objects.

#include "lower/Lowering.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace cudaleak::lower {

/// Of a longer array, the elements are not handled one by one.
static constexpr int64_t MaxElements = 8;
/// A longer list of initialisers is a table of data.
static constexpr size_t MaxInitializers = 64;
/// A struct with more fields is copied as a whole.
static constexpr unsigned MaxListedFields = 24;
/// How many scalars of one object are copied.
static constexpr unsigned MaxScalars = 128;

Reg Lowering::member(Reg Object, const FieldDecl &Member) {
  const RecordDecl &In = *Member.getParent();
  const LibraryType Kind = Types.libraryType(Ctx.getCanonicalTagType(&In));
  if (Kind == LibraryType::Pair)
    return pairMember(Object, Member.getFieldIndex());
  if (Kind == LibraryType::Array)
    return part(Object, "elements");
  // The scalars of a union are one cell.
  if (In.isUnion() && !Catalog::isObject(Member.getType()))
    return Object;
  return field(Object, Whole.field(Member));
}

void Lowering::initialize(Reg Address, QualType Type, const Expr *Init,
                          SiteId At) {
  if (const auto *List = dyn_cast_or_null<ParenListExpr>(Init)) {
    if (List->getNumExprs() != 1 || Catalog::isObject(Type)) {
      lowerUnknown(*List, Address);
      return;
    }
    Init = List->getExpr(0);
  }
  if (!Init)
    return;
  if (Type->isReferenceType()) {
    store(Address, address(Init), Sort::Pointer);
  } else if (!Catalog::isObject(Type)) {
    store(Address, value(Init), Types.sortOf(Type), At);
  } else if (Init->isPRValue() && Catalog::isObject(Init->getType())) {
    if (Init->isTypeDependent())
      lowerUnknown(*Init, Address);
    else
      expression(Init, Address);
  } else {
    escape(evaluate(Init).Where);
    apply(Opcode::Fill, FillMode::Forget, Address);
  }
}

void Lowering::initializeList(Reg Address, QualType Type,
                              ArrayRef<const Expr *> Inits,
                              const FieldDecl *UnionMember) {
  auto IsZero = [](const Expr *Init) {
    return !Init || isa<ImplicitValueInitExpr>(Init);
  };
  // The parts that are complete are destroyed if a later one throws.
  SmallVector<size_t> Complete;
  const llvm::scope_exit Disarm([&] {
    for (const size_t Depth : Complete)
      disarm(Depth);
  });
  auto InitializePart = [&](Reg Part, QualType Of, const Expr *Init) {
    initialize(Part, Of, Init);
    if (needsDestruction(Of)) {
      Complete.push_back(depth());
      destroyAtExit(Part, Of, Init->getExprLoc(), Runs::WhenUnwinding);
    }
  };
  if (const ArrayType *Array = Ctx.getAsArrayType(Type)) {
    const QualType Element = Array->getElementType();
    const bool IsTable =
        Inits.size() > MaxInitializers && !Element->isPointerType();
    apply(Opcode::Fill, IsTable ? FillMode::Forget : FillMode::Zero, Address);
    for (auto [Number, Init] : llvm::enumerate(Inits))
      if (!IsTable && !IsZero(Init))
        InitializePart(
            element(Address, constant(static_cast<int64_t>(Number)), Element),
            Element, Init);
    return;
  }
  const RecordDecl *Struct = Type->getAsRecordDecl();
  if (!Struct)
    return;
  if (Inits.empty() || UnionMember || llvm::any_of(Inits, IsZero))
    apply(Opcode::Fill, FillMode::Zero, Address);
  // A default member initialiser speaks of the object being built.
  auto Initialize = [&](Reg Part, QualType Of) {
    const Expr *Init = Inits.consume_front();
    const llvm::SaveAndRestore Self(
        This, isa_and_nonnull<CXXDefaultInitExpr>(Init) ? Address : This);
    if (!IsZero(Init))
      InitializePart(Part, Of, Init);
  };
  if (const auto *Class = dyn_cast<CXXRecordDecl>(Struct))
    for (const CXXBaseSpecifier &Base : Class->bases())
      if (!Inits.empty())
        Initialize(Address, Base.getType());
  for (const FieldDecl *Member : Struct->fields())
    if (!Inits.empty() && !Member->isUnnamedBitField() &&
        (!UnionMember || Member == UnionMember))
      Initialize(IsZero(Inits[0]) ? Zero : member(Address, *Member),
                 Member->getType());
}

void Lowering::lowerConstruct(const CXXConstructExpr &E, Reg Into) {
  const CXXConstructorDecl &Constructor = *E.getConstructor();
  if (E.isElidable() && E.getNumArgs() > 0) {
    const Expr *From = E.getArg(0)->IgnoreParens();
    while (const auto *Cast = dyn_cast<ImplicitCastExpr>(From)) {
      if (Cast->getCastKind() != CK_NoOp)
        break;
      From = Cast->getSubExpr();
    }
    if (const auto *Temporary = dyn_cast<MaterializeTemporaryExpr>(From)) {
      expression(Temporary->getSubExpr(), Into);
      return;
    }
  }
  if (E.requiresZeroInitialization())
    apply(Opcode::Fill, FillMode::Zero, Into);
  if (Constructor.isTrivial()) {
    if (Constructor.isCopyOrMoveConstructor() && E.getNumArgs() > 0)
      copyBytes(Into, address(E.getArg(0)), E.getType());
    return;
  }

  Invocation Call{.Callee = &Constructor, .Result = Ctx.VoidTy};
  for (const Expr *Arg : E.arguments())
    Call.Args.push_back(evaluate(Arg));
  Call.At = Places.at(E.getLocation(), Catalog::nameOf(Constructor.getParent()),
                      E.getEndLoc());
  const auto *Array = Ctx.getAsConstantArrayType(E.getType());
  const int64_t Count = Array                        ? Array->getSExtSize()
                        : E.getType()->isArrayType() ? 0
                                                     : 1;
  if (Count > MaxElements || (Array && Array->getElementType()->isArrayType()))
    return;
  for (int64_t I = 0; I < Count; ++I) {
    Call.Object = {index(Into, constant(I)),
                   Ctx.getBaseElementType(E.getType()), true};
    invoke(Call);
  }
}

void Lowering::lowerLambda(const LambdaExpr &E, Reg Into) {
  auto Member = E.getLambdaClass()->field_begin();
  for (const Expr *Init : E.capture_inits()) {
    if (Member == E.getLambdaClass()->field_end())
      break;
    if (isa_and_nonnull<ArrayInitLoopExpr>(Init))
      escape(address(
          cast<ArrayInitLoopExpr>(Init)->getCommonExpr()->getSourceExpr()));
    else if (Into != Zero)
      initialize(member(Into, **Member), Member->getType(), Init);
    else if (Init)
      escape(evaluate(Init).Where);
    ++Member;
  }
  // It is analysed by itself, whether or not a call to it is seen.
  const CXXMethodDecl *Body = E.getCallOperator();
  if (const FunctionTemplateDecl *Generic =
          Body->getDescribedFunctionTemplate())
    Whole.collect(*Generic);
  else if (!Catalog::isDeviceOnly(*Body))
    Whole.function(*Body);
}

Reg Lowering::lowerNew(const CXXNewExpr &E) {
  if (const std::optional<const Expr *> Size = E.getArraySize())
    value(*Size);
  const FunctionDecl *Allocator = E.getOperatorNew();
  Reg Object = Zero;
  for (const Expr *Arg : E.placement_arguments())
    if (const Reg Place = value(Arg);
        Object == Zero && Arg->getType()->isPointerType())
      Object = Place;
  const SiteId At = Places.at(E.getBeginLoc(), E.isArray() ? "new[]" : "new");
  // In a template as written, the operator is not yet chosen.
  if (Object == Zero && (!E.getOperatorNew() || !E.shouldNullCheckAllocation()))
    allocate(At);
  // A class's own operator may well return the toolkit's memory.
  if (Object == Zero)
    Object = apply(Opcode::New,
                   Allocator && !isa<CXXMethodDecl>(Allocator) &&
                           !Allocator->hasBody()
                       ? HeapMode::New
                       : HeapMode::Storage,
                   Zero, At);
  if (!E.isArray())
    initialize(Object, E.getAllocatedType(), E.getInitializer(), At);
  else if (E.hasInitializer() && !Catalog::isObject(E.getAllocatedType()))
    expression(E.getInitializer(), Object);
  return Object;
}

void Lowering::deleteObject(Reg Pointer, QualType Type, bool IsArray, SiteId At,
                            uint8_t Flags) {
  const CXXRecordDecl *Class =
      Type.isNull() ? nullptr : Type->getAsCXXRecordDecl();
  const bool IsComplete = Class && Class->hasDefinition();
  const bool HasOwnDelete =
      IsComplete && !Class->forallBases([&](const CXXRecordDecl *Base) {
        return Base->lookup(Ctx.DeclarationNames.getCXXOperatorName(OO_Delete))
            .empty();
      });
  if (HasOwnDelete ||
      (IsComplete &&
       !Class->lookup(Ctx.DeclarationNames.getCXXOperatorName(OO_Delete))
            .empty())) {
    if (!(Flags & CallCheck))
      escape(Pointer);
    return;
  }
  if (Flags & (CallCheck | CallEventually)) {
    apply(Opcode::Free,
          Flags & CallCheck ? ReleaseMode::Check : ReleaseMode::Eventually,
          Pointer, At);
    if (Flags & CallEventually)
      escape(Pointer);
    return;
  }
  const CXXDestructorDecl *Destructor = Catalog::destructorOf(Class);
  // Which destructors run, or how many, is not known.
  if (Type.isNull() || Type->isDependentType() || (Class && !IsComplete) ||
      (IsArray && needsDestruction(Type)) ||
      (Destructor && Whole.mayBeOverridden(*Destructor, /*IsOnThis=*/false)))
    escape(Pointer, EscapeMode::Contents);
  if (!IsArray && !Type.isNull() && needsDestruction(Type))
    when(Pointer, [&] { destroy(Pointer, Type, At); });
  apply(Opcode::Free, ReleaseMode::Now, Pointer, At);
}

Reg Lowering::temporary(QualType Type, const Expr *Init, bool IsExtended) {
  const Reg Address = slot();
  if (Catalog::isObject(Type) && Types.mayHoldHandle(Type))
    apply(Opcode::Fill, FillMode::Forget, Address);
  initialize(Address, Type, Init);
  if (IsExtended)
    Extended.emplace_back(Address, Type);
  else
    destroyAtExit(Address, Type, Init->getExprLoc());
  return Address;
}

bool Lowering::needsDestruction(QualType Type) {
  if (Type.isNull() || Type->isReferenceType())
    return false;
  if (Type->isDependentType())
    return !Type->isPointerType();
  const CXXRecordDecl *Class =
      Ctx.getBaseElementType(Type)->getAsCXXRecordDecl();
  return Class && Class->hasDefinition() && Class->hasNonTrivialDestructor() &&
         Types.mayHoldHandle(Type);
}

void Lowering::destroyAtExit(Reg Address, QualType Type, SourceLocation Where,
                             Runs When) {
  if (needsDestruction(Type))
    pushCleanup([this, Address, Type,
                 At = Places.at(Where)] { destroy(Address, Type, At); },
                When,
                Types.libraryType(Type) == LibraryType::Sequence &&
                    !Catalog::typeArgument(Type, 0).isNull() &&
                    Catalog::typeArgument(Type, 0)->isArithmeticType());
}

void Lowering::destroy(Reg Address, QualType Type, SiteId At) {
  if (!needsDestruction(Type))
    return;
  if (Type->isArrayType()) {
    const auto *Array = Ctx.getAsConstantArrayType(Type);
    if (!Array || Array->getSExtSize() > MaxElements)
      return escape(Address);
    for (int64_t I = Array->getSExtSize(); I-- > 0;)
      destroy(element(Address, constant(I), Array->getElementType()),
              Array->getElementType(), At);
    return;
  }
  const CXXRecordDecl *Class = Type->getAsCXXRecordDecl();
  const CXXDestructorDecl *Destructor = Catalog::destructorOf(Class);
  const LibraryType Kind = Types.libraryType(Type);
  if (!Class || (Class->isDependentContext() && !Destructor))
    return escape(Address, EscapeMode::Contents);
  if (Kind != LibraryType::None && Kind != LibraryType::Pair) {
    lowerLibraryCall({.Callee = Destructor,
                      .Name = "~",
                      .Object = Operand{Address, Type, true},
                      .Result = Ctx.VoidTy,
                      .At = At,
                      .Flags = CallImplicit});
  } else if (Destructor && Destructor->isUserProvided()) {
    if (!Catalog::isDeviceOnly(*Destructor))
      call({.Mode = CallImplicit | CallCannotThrow,
            .Site = At,
            .A = functionRef(*Destructor)},
           {{Address, Passing::Kept}});
  } else if (!Class->isUnion()) {
    // A type may hold itself through a smart pointer.
    if (llvm::is_contained(Destroying, Class))
      return escape(Address);
    Destroying.push_back(Class);
    const auto Members = llvm::to_vector(Class->fields());
    for (const FieldDecl *Member : llvm::reverse(Members))
      if (needsDestruction(Member->getType()))
        destroy(member(Address, *Member), Member->getType(), At);
    for (const CXXBaseSpecifier &Base : llvm::reverse(Class->bases()))
      destroy(Address, Base.getType(), At);
    Destroying.pop_back();
  }
}

void Lowering::copyBytes(Reg To, Reg From, QualType Outer, SiteId At) {
  unsigned Budget = MaxScalars;
  bool IsPartial = false;
  auto Copy = [&](auto &Self, Reg Target, Reg Origin, QualType Type) -> void {
    auto Scalar = [&](Reg NewPlace, Reg OldPlace, Sort Of) {
      store(NewPlace, load(OldPlace, Of), Of, At);
      Budget -= Budget > 0 ? 1 : 0;
    };
    if (!Catalog::isObject(Type))
      return Scalar(Target, Origin, Types.sortOf(Type));
    if (Type->isArrayType()) {
      const auto *Array = Ctx.getAsConstantArrayType(Type);
      if (!Types.mayHoldHandle(Type) || !Array ||
          Array->getSExtSize() > MaxElements) {
        if (Types.mayHoldHandle(Type))
          escape(Origin, EscapeMode::Contents);
        apply(Opcode::Fill, FillMode::Forget, Target);
        return;
      }
      for (int64_t I = 0; I < Array->getSExtSize() && Budget > 0; ++I)
        Self(Self, element(Target, constant(I), Array->getElementType()),
             element(Origin, constant(I), Array->getElementType()),
             Array->getElementType());
      return;
    }
    switch (Types.libraryType(Type)) {
    case LibraryType::Pointer:
    case LibraryType::KeyedIterator:
      return Scalar(Target, Origin, Sort::Pointer);
    case LibraryType::Optional:
      Scalar(part(Target, "engaged"), part(Origin, "engaged"), Sort::Bool);
      return Self(Self, part(Target, "value"), part(Origin, "value"),
                  Catalog::typeArgument(Type, 0));
    case LibraryType::None:
    case LibraryType::Pair:
    case LibraryType::Array:
      break;
    default:
      if (Types.mayHoldHandle(Type))
        escape(Origin, EscapeMode::Contents);
      return;
    }
    const RecordDecl *Struct = Type->getAsRecordDecl();
    if (!Struct || !(Struct = Struct->getDefinition()))
      return;
    if (Struct->getNumFields() > MaxListedFields) {
      emit({.Op = Opcode::Fill,
            .Mode = static_cast<uint8_t>(FillMode::Copy),
            .Site = At,
            .A = Target,
            .B = Origin});
      return;
    }
    if (const auto *Class = dyn_cast<CXXRecordDecl>(Struct))
      for (const CXXBaseSpecifier &Base : Class->bases())
        if (Types.libraryType(Base.getType()) == LibraryType::None)
          Self(Self, Target, Origin, Base.getType());
    // The toolkit's structs are full of numbers that decide nothing.
    const bool OnlyHandles = Types.provenance(*Struct) == Provenance::Toolkit;
    for (const FieldDecl *Member : Struct->fields()) {
      const QualType Of = Member->getType();
      if (OnlyHandles && (!Types.mayHoldHandle(Of) ||
                          (Of->isIntegerType() && Ctx.getTypeSize(Of) < 64)))
        continue;
      IsPartial |= Budget == 0;
      if (Budget > 0)
        Self(Self, member(Target, *Member), member(Origin, *Member), Of);
    }
  };
  if (From == Anything)
    apply(Opcode::Fill, FillMode::Forget, To);
  else
    Copy(Copy, To, From, Outer);
  if (IsPartial)
    escape(From, EscapeMode::Contents);
}

/// The copy or move constructor or assignment that the library would call.
static const CXXMethodDecl *transferOf(const CXXRecordDecl &Class, bool Moves,
                                       bool Assigns) {
  const CXXMethodDecl *Found = nullptr;
  for (const CXXMethodDecl *Method : Class.methods()) {
    const auto *Constructor = dyn_cast<CXXConstructorDecl>(Method);
    const bool IsMove = Assigns
                            ? Method->isMoveAssignmentOperator()
                            : Constructor && Constructor->isMoveConstructor();
    const bool IsCopy = Assigns
                            ? Method->isCopyAssignmentOperator()
                            : Constructor && Constructor->isCopyConstructor();
    if (!Method->isDeleted() && ((IsMove && Moves) || (IsCopy && !Found)))
      Found = Method;
  }
  return Found;
}

void Lowering::transfer(Reg To, QualType Type, const Operand &From, SiteId At,
                        bool Assigns) {
  if (Type.isNull() || From.Type.isNull())
    return escape(From.Where);
  if (!Catalog::isObject(Type)) {
    if (Catalog::isObject(From.Type) && !From.Type->isArrayType())
      escape(From.Where);
    store(To, Catalog::isObject(From.Type) ? scalarOf(From) : value(From),
          Types.sortOf(Type), At);
    return;
  }
  const bool IsSame = Ctx.hasSameUnqualifiedType(Type, From.Type);
  const CXXRecordDecl *Class = Type->getAsCXXRecordDecl();
  const Operand Self{To, Type, true};
  if (IsSame && Type.isTriviallyCopyableType(Ctx))
    return copyBytes(To, From.Where, Type, At);
  if (Types.libraryType(Type) != LibraryType::None) {
    lowerLibraryCall({.Name = Assigns ? "=" : "",
                      .Object = Self,
                      .Args = {From},
                      .Result = Ctx.VoidTy,
                      .At = At});
    return;
  }
  const CXXMethodDecl *Method = IsSame && Class && Class->hasDefinition()
                                    ? transferOf(*Class, From.IsRValue, Assigns)
                                    : nullptr;
  if (Method && Method->getParamDecl(0)->getType()->isReferenceType()) {
    invoke({.Callee = Method,
            .Object = Self,
            .Args = {From},
            .Result = Ctx.VoidTy,
            .At = At,
            .Flags = CallImplicit});
    return;
  }
  escape(From.Where);
  apply(Opcode::Fill, FillMode::Clobber, To);
}

} // namespace cudaleak::lower
