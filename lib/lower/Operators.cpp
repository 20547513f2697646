// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Turns casts and operators into loads, stores and arithmetic.

#include "lower/Operators.h"
#include "lower/Bases.h"
#include "lower/Libraries.h"
#include "lower/Objects.h"

using namespace clang;

namespace cudaleak::lower {

/// Numbers in arrays decide nothing, so reading one only uses the array.
static Reg access(ExprLowering &B, Reg Address, const Expr &E) {
  const QualType Type = E.getType();
  if (Type->isArithmeticType() && !Type->isDependentType())
    B.emit(op::Use{Address, B.Places.at(E.getExprLoc())});
  return Address;
}

static Reg combine(ExprLowering &B, BinaryOperatorKind Op, Reg L,
                   QualType LeftType, Reg R, QualType RightType,
                   QualType Result) {
  const Sort Of = B.Types.sortOf(Result);
  auto Arith = [&](Operator Exact) {
    return Result->isFloatingType() ? B.arith(Operator::Query, L, R, Of, Op)
                                    : B.arith(Exact, L, R, Of);
  };
  switch (Op) {
  case BO_Add:
    if (LeftType->isPointerType() || RightType->isPointerType())
      return LeftType->isPointerType()
                 ? B.element(L, R, LeftType->getPointeeType())
                 : B.element(R, L, RightType->getPointeeType());
    return Arith(Operator::Add);
  case BO_Sub:
    if (LeftType->isPointerType() && !RightType->isPointerType())
      return B.element(L, B.arith(Operator::Sub, Zero, R),
                       LeftType->getPointeeType());
    return Arith(Operator::Sub);
  case BO_Mul:
    return Arith(Operator::Mul);
  case BO_Div:
    return Arith(Operator::Div);
  case BO_Rem:
    return Arith(Operator::Rem);
  case BO_And:
    return Arith(Operator::And);
  case BO_Or:
    return Arith(Operator::Or);
  case BO_Xor:
    return Arith(Operator::Xor);
  case BO_Shl:
    return Arith(Operator::Shl);
  case BO_Shr:
    return Arith(Operator::Shr);
  case BO_EQ:
  case BO_NE:
  case BO_LT:
  case BO_GT:
  case BO_LE:
  case BO_GE:
    return B.compare(Op, L, R);
  default:
    B.escape(L, Reason::UnknownExpression, 0);
    return B.unknown(Of);
  }
}

Reg lowerCast(ExprLowering &B, const CastExpr &E, Reg Into) {
  const Expr *From = E.getSubExpr();
  switch (E.getCastKind()) {
  case CK_LValueToRValue:
    if (Catalog::isObject(E.getType()))
      return copyBytes(B, Into, B.address(From), E.getType()), Into;
    if (const auto *Subscript =
            dyn_cast<ArraySubscriptExpr>(From->IgnoreParens());
        Subscript &&
        (E.getType()->isFloatingType() || E.getType()->isCharType()))
      return B.address(From), Anything;
    return B.value(From);
  case CK_ArrayToPointerDecay:
    return B.address(From);
  case CK_FunctionToPointerDecay:
  case CK_BuiltinFnToFnPtr:
    return B.evaluate(From).Where;
  case CK_NullToPointer:
    return Zero;
  case CK_IntegralToBoolean:
  case CK_PointerToBoolean:
  case CK_FloatingToBoolean:
    return B.compare(Relation::NotEqual, B.value(From), Zero);
  case CK_FloatingToIntegral:
  case CK_IntegralToFloating: {
    const Reg Number = B.value(From);
    return Number == Zero ? Zero
                          : B.arith(Operator::Query, Number, Zero, Sort::Signed,
                                    E.getCastKind());
  }
  case CK_IntegralCast:
    // Ex) size_t(-1)
    if (Expr::EvalResult Known; E.getType()->isUnsignedIntegerType() &&
                                isa<UnaryOperator>(From->IgnoreParens()) &&
                                !E.isInstantiationDependent() &&
                                E.EvaluateAsInt(Known, B.Ctx))
      return B.constant(numberFor(Known.Val.getInt()));
    break;
  case CK_DerivedToBase:
  case CK_UncheckedDerivedToBase: {
    const bool IsPointer = E.getType()->isPointerType();
    if (!IsPointer && !E.isGLValue())
      break;
    Reg Object = IsPointer ? B.value(From) : B.address(From);
    QualType Derived =
        IsPointer ? From->getType()->getPointeeType() : From->getType();
    for (const CXXBaseSpecifier *Base : E.path())
      if (const CXXRecordDecl *Class =
              std::exchange(Derived, Base->getType())->getAsCXXRecordDecl())
        Object = baseOf(B, Object, *Class, Base->getType());
    return Object;
  }
  case CK_ToVoid:
    return B.evaluate(From), Zero;
  case CK_Dynamic:
    if (E.isPRValue()) {
      const Reg Object = B.value(From);
      return B.select(
          B.arith(Operator::Query, Object, Zero, Sort::Bool,
                  static_cast<int64_t>(Catalog::typeHash(E.getType()))),
          Object, Zero, Sort::Pointer);
    }
    break;
  case CK_Dependent:
    if (Catalog::isObject(E.getType()))
      return B.lowerUnknown(E, Into);
    return E.isGLValue() && !E.isTypeDependent() ? B.address(From)
                                                 : B.value(From);
  default:
    break;
  }
  if (E.isGLValue())
    return B.address(From);
  if (!Catalog::isObject(E.getType()))
    return B.value(From);
  return From->isPRValue() && Catalog::isObject(From->getType())
             ? B.expression(From, Into)
             : B.lowerUnknown(E, Into);
}

Reg lowerUnary(ExprLowering &B, const UnaryOperator &E) {
  const Expr *Sub = E.getSubExpr();
  switch (E.getOpcode()) {
  case UO_AddrOf:
    // Taking the address of an element does not read it.
    if (const auto *Subscript =
            dyn_cast<ArraySubscriptExpr>(Sub->IgnoreParens())) {
      const Reg Base = B.value(Subscript->getBase());
      return B.element(Base, B.value(Subscript->getIdx()), Sub->getType());
    }
    return B.evaluate(Sub).Where;
  case UO_Deref:
    return access(B, B.value(Sub), E);
  case UO_Extension:
    return B.evaluate(Sub).Where;
  case UO_Plus:
    return B.value(Sub);
  case UO_Minus: {
    const Reg Number = B.value(Sub);
    const std::optional<int64_t> Known = constantOf(B.at(Number));
    return Known ? B.constant(-*Known) : B.arith(Operator::Sub, Zero, Number);
  }
  case UO_Not:
    return B.arith(Operator::Xor, B.value(Sub), B.constant(-1));
  case UO_LNot:
    return B.compare(Relation::Equal, B.value(Sub), Zero);
  case UO_PreInc:
  case UO_PreDec:
  case UO_PostInc:
  case UO_PostDec: {
    const Evaluated Counter = B.evaluate(Sub);
    const Reg Old = B.value(Counter);
    const Reg New =
        combine(B, E.isIncrementOp() ? BO_Add : BO_Sub, Old, Counter.Type,
                B.constant(1), B.Ctx.IntTy, Counter.Type);
    B.store(B.address(Counter), New, B.Types.sortOf(Counter.Type), 0,
            StoreChangesState);
    return E.isPostfix() ? Old : E.isGLValue() ? Counter.Where : New;
  }
  default:
    return B.lowerUnknown(E, Zero);
  }
}

static Reg lowerAssignment(ExprLowering &B, const BinaryOperator &E) {
  const QualType Type = E.getLHS()->getType();
  const auto *Global =
      dyn_cast_or_null<VarDecl>(E.getLHS()->getReferencedDeclOfCallee());
  const auto Lasting =
      B.makeLasting(Global && Global->hasGlobalStorage() &&
                    isa<CXXNewExpr>(E.getRHS()->IgnoreParenImpCasts()));
  const Evaluated From = B.evaluate(E.getRHS());
  Reg New = B.value(From);
  const Evaluated To = B.evaluate(E.getLHS());
  if (!To.IsAddress)
    return B.escape(New, Reason::UnknownExpression,
                    B.Places.at(E.getBeginLoc())),
           New;
  const SiteId At = B.Types.mayHoldHandle(Type) || isa<MemberExpr>(E.getLHS())
                        ? B.Places.at(E.getBeginLoc())
                        : 0;
  if (Catalog::isObject(Type))
    return copyBytes(B, To.Where, New, Type, At), To.Where;
  if (isa<ArraySubscriptExpr>(E.getLHS()->IgnoreParens()) &&
      (Type->isFloatingType() || Type->isCharType()))
    return E.isGLValue() ? To.Where : New;
  if (E.isCompoundAssignmentOp())
    New = combine(B, BinaryOperator::getOpForCompoundAssignment(E.getOpcode()),
                  B.value(To), Type, New, From.Type, Type);
  if (Type->isEnumeralType())
    B.Whole.Modelled.markCode(B, *E.getRHS());
  const auto *Name = dyn_cast<DeclRefExpr>(E.getLHS()->IgnoreParens());
  B.store(To.Where, New, B.Types.sortOf(Type), At,
          Name && B.isReturned(*Name->getDecl())
              ? StoreAssigned
              : StoreAssigned | StoreChangesState);
  return E.isGLValue() && !E.isTypeDependent() ? To.Where : New;
}

Reg lowerBinary(ExprLowering &B, const BinaryOperator &E, Reg Into) {
  if (E.isAssignmentOp()) {
    const Reg Result = lowerAssignment(B, E);
    if (Into != Zero && Catalog::isObject(E.getType()))
      copyBytes(B, Into, Result, E.getType());
    return Result;
  }
  if (E.isCommaOp()) {
    B.evaluate(E.getLHS());
    return E.isTypeDependent() ? B.value(E.getRHS())
                               : B.expression(E.getRHS(), Into);
  }
  if (E.isLogicalOp()) {
    const Reg Result = B.local();
    const Label Yes = B.label(), After = B.label();
    B.store(Result, Zero, Sort::Bool);
    B.test(&E, Yes, After);
    B.place(Yes);
    B.store(Result, B.constant(1), Sort::Bool);
    B.place(After);
    return B.load(Result, Sort::Bool);
  }
  if (Catalog::isObject(E.getType()) || E.isPtrMemOp())
    return B.lowerUnknown(E, Into);
  const Reg L = B.value(E.getLHS());
  return combine(B, E.getOpcode(), L, E.getLHS()->getType(),
                 B.value(E.getRHS()), E.getRHS()->getType(), E.getType());
}

Reg lowerSubscript(ExprLowering &B, const ArraySubscriptExpr &E) {
  const Reg Base = B.value(E.getBase());
  return access(B, B.element(Base, B.value(E.getIdx()), E.getType()), E);
}

} // namespace cudaleak::lower
