// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Lowers initialisers, constructor calls, lambdas and `new`.

#include "lower/Initializers.h"
#include "lower/Bases.h"
#include "lower/Calls.h"
#include "lower/Libraries.h"
#include "lower/Objects.h"
#include "llvm/ADT/ScopeExit.h"

using namespace clang;

namespace cudaleak::lower {

/// A longer list of initialisers is a table of data.
static constexpr size_t MaxInitializers = 64;

void initialize(ExprLowering &B, Reg Address, QualType Type, const Expr *Init,
                SiteId At) {
  if (const auto *List = dyn_cast_or_null<ParenListExpr>(Init)) {
    if (List->getNumExprs() != 1 || Catalog::isObject(Type)) {
      B.lowerUnknown(*List, Address);
      return;
    }
    Init = List->getExpr(0);
  }
  if (!Init)
    return;
  if (Type->isReferenceType()) {
    B.store(Address, B.address(Init), Sort::Pointer);
  } else if (!Catalog::isObject(Type)) {
    B.store(Address, B.value(Init), B.Types.sortOf(Type), At);
  } else if (Init->isPRValue() && Catalog::isObject(Init->getType())) {
    if (Init->isTypeDependent())
      B.lowerUnknown(*Init, Address);
    else
      B.expression(Init, Address);
  } else {
    B.escape(B.evaluate(Init).Where, Reason::Conversion, At);
    B.fill(Address, FillMode::Forget);
  }
}

void initializeList(ExprLowering &B, Reg Address, QualType Type,
                    ArrayRef<const Expr *> Inits,
                    const FieldDecl *UnionMember) {
  auto IsZero = [](const Expr *Init) {
    return !Init || isa<ImplicitValueInitExpr>(Init);
  };
  // The parts that are complete are destroyed if a later one throws.
  SmallVector<size_t> Complete;
  const llvm::scope_exit Disarm([&] {
    for (const size_t Depth : Complete)
      B.disarm(Depth);
  });
  auto InitializePart = [&](Reg Part, QualType Of, const Expr *Init) {
    initialize(B, Part, Of, Init);
    if (B.Types.needsDestruction(Of)) {
      Complete.push_back(B.depth());
      destroyAtExit(B, Part, Of, Init->getExprLoc(),
                    Emitter::Runs::WhenUnwinding);
    }
  };
  if (const ArrayType *Array = B.Ctx.getAsArrayType(Type)) {
    const QualType Element = Array->getElementType();
    const bool IsTable =
        Inits.size() > MaxInitializers && !Element->isPointerType();
    B.fill(Address, IsTable ? FillMode::Forget : FillMode::Zero);
    for (auto [Number, Init] : llvm::enumerate(Inits))
      if (!IsTable && !IsZero(Init))
        InitializePart(B.element(Address,
                                 B.constant(static_cast<int64_t>(Number)),
                                 Element),
                       Element, Init);
    return;
  }
  const RecordDecl *Struct = Type->getAsRecordDecl();
  if (!Struct)
    return;
  if (Inits.empty() || UnionMember || llvm::any_of(Inits, IsZero))
    B.fill(Address, FillMode::Zero);
  // A default member initialiser speaks of the object being built.
  auto Initialize = [&](Reg Part, QualType Of) {
    const Expr *Init = Inits.consume_front();
    const Reg Outer = B.self();
    if (isa_and_nonnull<CXXDefaultInitExpr>(Init))
      B.setSelf(Address);
    if (!IsZero(Init))
      InitializePart(Part, Of, Init);
    B.setSelf(Outer);
  };
  if (const auto *Class = dyn_cast<CXXRecordDecl>(Struct))
    for (const CXXBaseSpecifier &Base : Class->bases())
      if (!Inits.empty())
        Initialize(baseOf(B, Address, *Class, Base.getType()), Base.getType());
  for (const FieldDecl *Member : Struct->fields())
    if (!Inits.empty() && !Member->isUnnamedBitField() &&
        (!UnionMember || Member == UnionMember))
      Initialize(IsZero(Inits[0]) ? Zero : B.member(Address, *Member),
                 Member->getType());
}

void lowerConstruct(ExprLowering &B, const CXXConstructExpr &E, Reg Into) {
  const CXXConstructorDecl &Constructor = *E.getConstructor();
  if (E.isElidable() && E.getNumArgs() > 0) {
    const Expr *From = E.getArg(0)->IgnoreParens();
    while (const auto *Cast = dyn_cast<ImplicitCastExpr>(From)) {
      if (Cast->getCastKind() != CK_NoOp)
        break;
      From = Cast->getSubExpr();
    }
    if (const auto *Temporary = dyn_cast<MaterializeTemporaryExpr>(From)) {
      B.expression(Temporary->getSubExpr(), Into);
      return;
    }
  }
  const bool IsBase =
      E.getConstructionKind() == CXXConstructionKind::NonVirtualBase ||
      E.getConstructionKind() == CXXConstructionKind::VirtualBase;
  if (E.getConstructionKind() == CXXConstructionKind::Complete)
    B.noteObject(E.getType());
  if (E.requiresZeroInitialization())
    B.fill(Into, FillMode::Zero);
  if (Constructor.isTrivial()) {
    if (Constructor.isCopyOrMoveConstructor() && E.getNumArgs() > 0)
      copyBytes(B, Into, B.address(E.getArg(0)), E.getType());
    return;
  }

  Invocation Call{.Callee = &Constructor, .Result = B.Ctx.VoidTy};
  for (const Expr *Arg : E.arguments())
    Call.Args.push_back(B.evaluate(Arg));
  Call.At = B.Places.at(
      E.getLocation(), Catalog::nameOf(Constructor.getParent()), E.getEndLoc());
  const auto *Array = B.Ctx.getAsConstantArrayType(E.getType());
  const int64_t Count = Array                        ? Array->getSExtSize()
                        : E.getType()->isArrayType() ? 0
                                                     : 1;
  if (Count > MaxElements || (Array && Array->getElementType()->isArrayType()))
    return;
  for (int64_t I = 0; I < Count; ++I) {
    Call.Object = {B.index(Into, B.constant(I)),
                   B.Ctx.getBaseElementType(E.getType()), true};
    if (E.getConstructionKind() != CXXConstructionKind::Delegating)
      setIsBase(B, Call.Object->Where, Constructor.getParent(), IsBase);
    invoke(B, Call);
  }
}

void lowerInherited(ExprLowering &B, const CXXInheritedCtorInitExpr &E,
                    Reg Into) {
  const CXXConstructorDecl &Constructor = *E.getConstructor();
  Invocation Call{.Callee = &Constructor,
                  .Object = Evaluated{Into, E.getType(), true},
                  .Result = B.Ctx.VoidTy,
                  .At = B.Places.at(E.getLocation(),
                                    Catalog::nameOf(Constructor.getParent()))};
  for (const ParmVarDecl *Param : B.source()->parameters())
    Call.Args.push_back({B.addressOf(*Param),
                         Param->getType().getNonReferenceType(), true,
                         !Param->getType()->isLValueReferenceType()});
  setIsBase(B, Into, Constructor.getParent(), /*IsBase=*/true);
  invoke(B, Call);
}

void lowerLambda(ExprLowering &B, const LambdaExpr &E, Reg Into) {
  auto Member = E.getLambdaClass()->field_begin();
  for (const Expr *Init : E.capture_inits()) {
    if (Member == E.getLambdaClass()->field_end())
      break;
    if (isa_and_nonnull<ArrayInitLoopExpr>(Init))
      B.escape(
          B.address(
              cast<ArrayInitLoopExpr>(Init)->getCommonExpr()->getSourceExpr()),
          Reason::LongArray, B.Places.at(E.getBeginLoc()));
    else if (Into != Zero)
      initialize(B, B.member(Into, **Member), Member->getType(), Init);
    else if (Init)
      B.escape(B.evaluate(Init).Where, Reason::DependentType,
               B.Places.at(E.getBeginLoc()));
    ++Member;
  }
  // It is analysed by itself, whether or not a call to it is seen.
  const CXXMethodDecl *Body = E.getCallOperator();
  if (const FunctionTemplateDecl *Generic =
          Body->getDescribedFunctionTemplate())
    B.Whole.collect(*Generic);
  else if (!Catalog::isDeviceOnly(*Body))
    B.Whole.function(*Body);
}

Reg lowerNew(ExprLowering &B, const CXXNewExpr &E) {
  if (const std::optional<const Expr *> Size = E.getArraySize())
    B.value(*Size);
  const FunctionDecl *Allocator = E.getOperatorNew();
  Reg Object = Zero;
  for (const Expr *Arg : E.placement_arguments())
    if (const Reg Place = B.value(Arg);
        Object == Zero && Arg->getType()->isPointerType())
      Object = Place;
  const SiteId At = B.Places.at(E.getBeginLoc(), E.isArray() ? "new[]" : "new");
  // In a template as written, the operator is not yet chosen.
  if (Object == Zero && (!E.getOperatorNew() || !E.shouldNullCheckAllocation()))
    B.allocate(At);
  // A class's own operator may well return the toolkit's memory.
  if (Object == Zero)
    Object = B.emit(op::New{Allocator && !isa<CXXMethodDecl>(Allocator) &&
                                    !Allocator->hasBody()
                                ? HeapMode::New
                                : HeapMode::Storage,
                            At});
  if (!E.isArray()) {
    initialize(B, Object, E.getAllocatedType(), E.getInitializer(), At);
    if (B.at(Object).is<op::New>())
      B.Whole.Modelled.startHeapObject(B, Object, E.getAllocatedType(), At);
  } else if (E.hasInitializer() && !Catalog::isObject(E.getAllocatedType())) {
    B.expression(E.getInitializer(), Object);
  }
  return Object;
}

} // namespace cudaleak::lower
