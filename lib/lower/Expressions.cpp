// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Lowers expressions other than calls and those that build objects.

#include "lower/Lowering.h"
#include "clang/AST/ExprConcepts.h"
#include "llvm/Support/SaveAndRestore.h"
#include "llvm/Support/xxhash.h"
#include <cmath>

using namespace clang;

namespace cudaleak::lower {

/// A made-up address that is not null, and is equal for equal texts.
static int64_t addressFor(StringRef Text) {
  return static_cast<int64_t>(llvm::xxh3_64bits(Text) >> 2 | 1U << 20);
}

/// An expression nested deeper than this has an unknown value.
static constexpr unsigned MaxNesting = 400;

Operand Lowering::evaluate(const Expr *E) {
  if (!E)
    return {Anything};
  const QualType Type = E->getType();
  if (E->isPRValue() && Catalog::isObject(Type))
    return {temporary(Type, E, /*IsExtended=*/false), Type, true, true, E};
  // A dependent expression may claim to be an lvalue without having an address.
  const bool IsAddress =
      E->isGLValue() && !Type.isNull() && !Type->isFunctionType() &&
      !(E->isTypeDependent() &&
        !isa<DeclRefExpr, MemberExpr, ArraySubscriptExpr,
             CXXDependentScopeMemberExpr>(E->IgnoreParens()) &&
        !(isa<UnaryOperator>(E->IgnoreParens()) &&
          cast<UnaryOperator>(E->IgnoreParens())->getOpcode() == UO_Deref));
  return {expression(E, Zero), Type, IsAddress, !E->isLValue(), E};
}

Reg Lowering::value(const Operand &O) {
  if (!O.IsAddress || Catalog::isObject(O.Type) || O.Where == Anything)
    return O.Where;
  const Expr *Bare = O.Source ? O.Source->IgnoreParenImpCasts() : nullptr;
  if (const auto *Name = dyn_cast_or_null<DeclRefExpr>(Bare))
    if (const std::optional<Reg> Known = folded(*Name))
      return *Known;
  const auto *Member = dyn_cast_or_null<MemberExpr>(Bare);
  const bool GoesThroughPointer =
      Member && Member->isArrow() && !Member->isImplicitAccess();
  return load(O.Where, Types.sortOf(O.Type),
              GoesThroughPointer ? Places.at(Member->getExprLoc()) : 0);
}

Reg Lowering::address(const Operand &O) {
  if (O.IsAddress || (!O.Type.isNull() && O.Type->isFunctionType()))
    return O.Where;
  const Reg Copy = slot();
  store(Copy, O.Where, Types.sortOf(O.Type));
  return Copy;
}

void Lowering::discard(const Expr *E) {
  const size_t Depth = depth();
  const llvm::SaveAndRestore Unused(Discarded,
                                    E ? E->IgnoreParenCasts() : nullptr);
  evaluate(E);
  popCleanups(Depth);
}

void Lowering::test(const Expr *Written, Label Then, Label Else, bool CanFlip) {
  const Expr *E = Written;
  for (bool Stripped = E != nullptr; Stripped;) {
    const Expr *Outer = E = E->IgnoreParens();
    const auto *Cast = dyn_cast<ImplicitCastExpr>(E);
    const auto *Not = dyn_cast<UnaryOperator>(E);
    if (const auto *Full = dyn_cast<ExprWithCleanups>(E))
      E = Full->getSubExpr();
    else if (Cast && (Cast->getCastKind() == CK_IntegralToBoolean ||
                      Cast->getCastKind() == CK_PointerToBoolean))
      E = Cast->getSubExpr();
    else if (Not && Not->getOpcode() == UO_LNot)
      E = (std::swap(Then, Else), Not->getSubExpr());
    Stripped = E != Outer;
  }
  const llvm::SaveAndRestore Deeper(Nesting, Nesting + 1);
  if (const auto *Logical = dyn_cast_or_null<BinaryOperator>(E);
      Logical && Logical->isLogicalOp() && Nesting < MaxNesting) {
    const Label Second = label();
    const bool IsAnd = Logical->getOpcode() == BO_LAnd;
    CanFlip =
        IsAnd && (CanFlip || isa<CallExpr, BinaryOperator>(
                                 Logical->getRHS()->IgnoreParenImpCasts()));
    test(Logical->getLHS(), IsAnd ? Second : Then, IsAnd ? Else : Second,
         CanFlip);
    place(Second);
    return test(Logical->getRHS(), Then, Else, CanFlip);
  }
  const size_t Depth = depth();
  const Reg Value = value(E);
  popCleanups(Depth);
  const SiteId At = E && at(Value).Op != Opcode::Const
                        ? Places.at(Written->getBeginLoc())
                        : 0;
  if (CanFlip && At)
    Places.allowFlip(At, *Written);
  branch(Value, Then, Else, At);
}

/// The value of \p E if it is a literal or names a constant.
std::optional<Reg> Lowering::folded(const Expr &E) {
  if (const auto *Name = dyn_cast<DeclRefExpr>(&E)) {
    const auto *Var = dyn_cast<VarDecl>(Name->getDecl());
    if (!isa<EnumConstantDecl, NonTypeTemplateParmDecl>(Name->getDecl()) &&
        !(Var && Var->getType().isConstQualified() && !isa<ParmVarDecl>(Var) &&
          Var->getType()->isIntegralOrEnumerationType() &&
          (Var->hasGlobalStorage() || Name->isNonOdrUse() ||
           !Variables.contains(Var))))
      return std::nullopt;
  } else if (!isa<IntegerLiteral, CharacterLiteral, CXXBoolLiteralExpr,
                  ConstantExpr, UnaryExprOrTypeTraitExpr, TypeTraitExpr,
                  SizeOfPackExpr, CXXNoexceptExpr, OffsetOfExpr,
                  ConceptSpecializationExpr, DependentScopeDeclRefExpr>(E)) {
    return std::nullopt;
  }
  if (E.containsErrors())
    return std::nullopt;
  if (E.isValueDependent()) {
    // Whatever it comes to, it comes to the same each time.
    std::string Text;
    llvm::raw_string_ostream Out(Text);
    E.printPretty(Out, nullptr, Ctx.getPrintingPolicy());
    return arith(Operator::Query, Zero, Zero, Types.sortOf(E.getType()),
                 static_cast<int64_t>(llvm::xxh3_64bits(Text)));
  }
  Expr::EvalResult Result;
  if (E.getType().isNull() || !E.getType()->isIntegralOrEnumerationType() ||
      !E.EvaluateAsInt(Result, Ctx))
    return std::nullopt;
  return constant(Result.Val.getInt().tryExtValue().value_or(INT64_MAX));
}

Reg Lowering::variable(const ValueDecl &D) {
  if (auto Local = Variables.find(&D); Local != Variables.end())
    return Local->second;
  if (const FieldDecl *Capture = Captures.lookup(&D)) {
    const Reg Address = member(Closure, *Capture);
    return Capture->getType()->isReferenceType() ? load(Address, Sort::Pointer)
                                                 : Address;
  }
  if (const auto *Binding = dyn_cast<BindingDecl>(&D);
      Binding && Binding->getBinding())
    return address(Binding->getBinding());
  if (const auto *Callee = dyn_cast<FunctionDecl>(&D))
    return functionRef(*Callee);
  const auto *Var = dyn_cast<VarDecl>(&D);
  if (!Var || !Var->hasGlobalStorage() || Var->isInvalidDecl())
    return Anything;
  const Reg Address = emit({.Op = Opcode::Global, .Imm = Whole.global(*Var)});
  return Var->getType()->isReferenceType() ? load(Address, Sort::Pointer)
                                           : Address;
}

Reg Lowering::expression(const Expr *E, Reg Into) {
  const llvm::SaveAndRestore Deeper(Nesting, Nesting + 1);
  HasErrors |= E && (E->containsErrors() ||
                     (E->getType().isNull() && !isa<ParenListExpr>(E)));
  if (E && Nesting > MaxNesting && Whole.mentionsModel(E))
    F.Flags |= Function::NestsTooDeeply;
  if (!E || HasErrors || Nesting > MaxNesting)
    return Anything;
  if (E->isPRValue())
    if (const std::optional<Reg> Known = folded(*E))
      return *Known;
  return lowerExpression(*E, Into);
}

Reg Lowering::lowerExpression(const Expr &E, Reg Into) {
  if (const auto *Cast = dyn_cast<CastExpr>(&E))
    return lowerCast(*Cast, Into);
  if (const auto *Call = dyn_cast<CallExpr>(&E))
    return lowerCall(*Call, Into);
  if (const auto *Binary = dyn_cast<BinaryOperator>(&E))
    return lowerBinary(*Binary, Into);
  if (const auto *Conditional = dyn_cast<AbstractConditionalOperator>(&E))
    return lowerConditional(*Conditional, Into);
  if (const auto *Full = dyn_cast<FullExpr>(&E))
    return expression(Full->getSubExpr(), Into);
  if (const auto *Construct = dyn_cast<CXXConstructExpr>(&E))
    return lowerConstruct(*Construct, Into), Into;

  switch (E.getStmtClass()) {
  case Stmt::ParenExprClass:
  case Stmt::GenericSelectionExprClass:
  case Stmt::ChooseExprClass:
    return E.IgnoreParens() == &E ? Anything
                                  : expression(E.IgnoreParens(), Into);
  case Stmt::CXXBindTemporaryExprClass:
    return expression(cast<CXXBindTemporaryExpr>(E).getSubExpr(), Into);
  case Stmt::CXXDefaultArgExprClass:
    return expression(cast<CXXDefaultArgExpr>(E).getExpr(), Into);
  case Stmt::CXXDefaultInitExprClass:
    return expression(cast<CXXDefaultInitExpr>(E).getExpr(), Into);
  case Stmt::SubstNonTypeTemplateParmExprClass:
    return expression(cast<SubstNonTypeTemplateParmExpr>(E).getReplacement(),
                      Into);
  case Stmt::CXXRewrittenBinaryOperatorClass:
    return expression(cast<CXXRewrittenBinaryOperator>(E).getSemanticForm(),
                      Into);
  case Stmt::CXXNullPtrLiteralExprClass:
  case Stmt::GNUNullExprClass:
  case Stmt::CXXScalarValueInitExprClass:
  case Stmt::ImplicitValueInitExprClass:
    if (Catalog::isObject(E.getType()))
      apply(Opcode::Fill, FillMode::Zero, Into);
    return Zero;
  case Stmt::FloatingLiteralClass:
    // Only its order among other literals matters.
    return constant(std::lround(
        std::clamp(cast<FloatingLiteral>(E).getValueAsApproximateDouble() * 1e6,
                   -1e18, 1e18)));
  case Stmt::StringLiteralClass:
    return constant(addressFor(cast<StringLiteral>(E).getBytes()));
  case Stmt::AddrLabelExprClass:
    return constant(addressFor(cast<AddrLabelExpr>(E).getLabel()->getName()));
  case Stmt::CoawaitExprClass:
  case Stmt::CoyieldExprClass:
  case Stmt::DependentCoawaitExprClass: {
    const Expr *Operand = cast<Expr>(*E.child_begin());
    // The operand of `co_yield` is wrapped in a call to the promise.
    if (const auto *Yield = dyn_cast<CallExpr>(Operand->IgnoreImplicit());
        Yield && isa<CoyieldExpr>(E) && Yield->getNumArgs() == 1)
      Operand = Yield->getArg(0);
    giveToPromise(Operand);
    if (Into != Zero)
      apply(Opcode::Fill, FillMode::Forget, Into);
    return unknown(E.isGLValue() ? Sort::Pointer : Types.sortOf(E.getType()));
  }
  case Stmt::PredefinedExprClass:
    return constant(1U << 20);
  case Stmt::CXXThisExprClass:
    return This;
  case Stmt::DeclRefExprClass:
    return variable(*cast<DeclRefExpr>(E).getDecl());
  case Stmt::OpaqueValueExprClass:
    return OpaqueValues.lookup_or(cast<OpaqueValueExpr>(&E), Anything);
  case Stmt::MemberExprClass:
    return lowerMember(cast<MemberExpr>(E));
  case Stmt::ArraySubscriptExprClass: {
    const auto &Subscript = cast<ArraySubscriptExpr>(E);
    const Reg Base = value(Subscript.getBase());
    return access(element(Base, value(Subscript.getIdx()), E.getType()), E);
  }
  case Stmt::UnaryOperatorClass:
    return lowerUnary(cast<UnaryOperator>(E));
  case Stmt::MaterializeTemporaryExprClass: {
    const auto &Temporary = cast<MaterializeTemporaryExpr>(E);
    return temporary(E.getType(), Temporary.getSubExpr(),
                     Temporary.getStorageDuration() != SD_FullExpression);
  }
  case Stmt::CompoundLiteralExprClass: {
    const Expr *Init = cast<CompoundLiteralExpr>(E).getInitializer();
    return E.isGLValue() ? temporary(E.getType(), Init, false)
                         : expression(Init, Into);
  }
  case Stmt::InitListExprClass: {
    const auto &List = cast<InitListExpr>(E);
    if (E.isTypeDependent() || E.getType()->isVoidType())
      break;
    if (!Catalog::isObject(E.getType()) || List.isTransparent())
      return List.getNumInits() == 0 ? Zero : expression(List.getInit(0), Into);
    initializeList(Into, E.getType(), List.inits(),
                   List.getInitializedFieldInUnion());
    return Into;
  }
  case Stmt::CXXParenListInitExprClass:
    initializeList(
        Into, E.getType(),
        SmallVector<const Expr *>(cast<CXXParenListInitExpr>(E).getInitExprs()),
        nullptr);
    return Into;
  case Stmt::CXXStdInitializerListExprClass: {
    // The list is laid out like a container.
    const Expr *Array = cast<CXXStdInitializerListExpr>(E).getSubExpr();
    store(storage(Into), address(Array), Sort::Pointer);
    const auto *Sized = Ctx.getAsConstantArrayType(Array->getType());
    store(part(Into, "size"), Sized ? constant(Sized->getSExtSize()) : Anything,
          Sort::Unsigned);
    return Into;
  }
  case Stmt::LambdaExprClass:
    return lowerLambda(cast<LambdaExpr>(E), Into), Into;
  case Stmt::CXXNewExprClass:
    return lowerNew(cast<CXXNewExpr>(E));
  case Stmt::CXXDeleteExprClass: {
    const auto &Delete = cast<CXXDeleteExpr>(E);
    deleteObject(value(Delete.getArgument()), Delete.getDestroyedType(),
                 Delete.isArrayForm(),
                 Places.at(E.getBeginLoc(),
                           Delete.isArrayForm() ? "delete[]" : "delete"));
    return Zero;
  }
  case Stmt::CXXThrowExprClass: {
    const Expr *Thrown = cast<CXXThrowExpr>(E).getSubExpr();
    if (Thrown) {
      const Reg Exception = slot();
      initialize(Exception, Thrown->getType(), Thrown);
      if (Types.libraryType(Thrown->getType()) == LibraryType::None)
        escape(Exception, EscapeMode::Contents);
    }
    raise(Thrown ? Whole.thrown(Thrown->getType()) : 0,
          Places.at(E.getBeginLoc()));
    return Zero;
  }
  case Stmt::StmtExprClass: {
    const CompoundStmt &Block = *cast<StmtExpr>(E).getSubStmt();
    const size_t Depth = depth();
    Reg Result = Zero;
    for (const Stmt *S : Block.body()) {
      if (S == Block.body_back() && isa<Expr>(S) && !E.getType()->isVoidType())
        Result = Catalog::isObject(E.getType())
                     ? expression(cast<Expr>(S), Into)
                     : value(cast<Expr>(S));
      else
        statement(S);
    }
    popCleanups(Depth);
    return Result;
  }
  case Stmt::AtomicExprClass:
    // What other threads do to the variable is not known.
    apply(Opcode::Fill, FillMode::Clobber, value(cast<AtomicExpr>(E).getPtr()));
    break;
  default:
    break;
  }
  return lowerUnknown(E, Into);
}

/// Anything may happen to the operands of an expression that is not understood.
Reg Lowering::lowerUnknown(const Expr &E, Reg Into) {
  if (!isa<UnaryExprOrTypeTraitExpr, CXXTypeidExpr, CXXNoexceptExpr,
           PseudoObjectExpr>(E))
    for (const Stmt *Child : E.children())
      if (const auto *Inner = dyn_cast_or_null<Expr>(Child))
        escape(evaluate(Inner).Where);
  if (const auto *Member = dyn_cast<CXXDependentScopeMemberExpr>(&E);
      (Member && Member->isImplicitAccess()) || isa<UnresolvedMemberExpr>(E))
    escape(This);
  if (Into != Zero)
    apply(Opcode::Fill, FillMode::Forget, Into);
  return unknown(E.isGLValue() ? Sort::Pointer : Types.sortOf(E.getType()));
}

Reg Lowering::element(Reg Base, Reg Index, QualType Element) {
  const auto *Inner = Ctx.getAsConstantArrayType(Element);
  if (Inner && Index != Zero)
    Index = arith(Operator::Mul, Index,
                  constant(Ctx.getConstantArrayElementCount(Inner)));
  return index(Base, Index);
}

/// Numbers in arrays decide nothing, so reading one only uses the array.
Reg Lowering::access(Reg Address, const Expr &E) {
  const QualType Type = E.getType();
  if (Type->isArithmeticType() && !Type->isDependentType())
    emit({.Op = Opcode::Use, .Site = Places.at(E.getExprLoc()), .A = Address});
  return Address;
}

Reg Lowering::lowerMember(const MemberExpr &E) {
  const auto *Member = dyn_cast<FieldDecl>(E.getMemberDecl());
  const Reg Object = E.isArrow() ? value(E.getBase()) : address(E.getBase());
  if (!Member)
    return variable(*E.getMemberDecl());
  const Reg Address = member(Object, *Member);
  return Member->getType()->isReferenceType() ? load(Address, Sort::Pointer)
                                              : Address;
}

Reg Lowering::lowerCast(const CastExpr &E, Reg Into) {
  const Expr *From = E.getSubExpr();
  switch (E.getCastKind()) {
  case CK_LValueToRValue:
    if (Catalog::isObject(E.getType()))
      return copyBytes(Into, address(From), E.getType()), Into;
    if (const auto *Subscript =
            dyn_cast<ArraySubscriptExpr>(From->IgnoreParens());
        Subscript &&
        (E.getType()->isFloatingType() || E.getType()->isCharType()))
      return address(From), Anything;
    return value(From);
  case CK_ArrayToPointerDecay:
    return address(From);
  case CK_FunctionToPointerDecay:
  case CK_BuiltinFnToFnPtr:
    return evaluate(From).Where;
  case CK_NullToPointer:
    return Zero;
  case CK_IntegralToBoolean:
  case CK_PointerToBoolean:
  case CK_FloatingToBoolean:
    return compare(Operator::NotEqual, value(From), Zero);
  case CK_FloatingToIntegral:
  case CK_IntegralToFloating: {
    const Reg Number = value(From);
    return Number == Zero ? Zero
                          : arith(Operator::Query, Number, Zero, Sort::Signed,
                                  E.getCastKind());
  }
  case CK_ToVoid:
    return evaluate(From), Zero;
  case CK_Dynamic:
    if (E.isPRValue()) {
      const Reg Object = value(From);
      return select(arith(Operator::Query, Object, Zero, Sort::Bool,
                          static_cast<int64_t>(Catalog::typeHash(E.getType()))),
                    Object, Zero, Sort::Pointer);
    }
    break;
  case CK_Dependent:
    if (Catalog::isObject(E.getType()))
      return lowerUnknown(E, Into);
    return E.isGLValue() && !E.isTypeDependent() ? address(From) : value(From);
  default:
    break;
  }
  if (E.isGLValue())
    return address(From);
  if (!Catalog::isObject(E.getType()))
    return value(From);
  return From->isPRValue() && Catalog::isObject(From->getType())
             ? expression(From, Into)
             : lowerUnknown(E, Into);
}

Reg Lowering::lowerUnary(const UnaryOperator &E) {
  const Expr *Sub = E.getSubExpr();
  switch (E.getOpcode()) {
  case UO_AddrOf:
    // Taking the address of an element does not read it.
    if (const auto *Subscript =
            dyn_cast<ArraySubscriptExpr>(Sub->IgnoreParens())) {
      const Reg Base = value(Subscript->getBase());
      return element(Base, value(Subscript->getIdx()), Sub->getType());
    }
    return evaluate(Sub).Where;
  case UO_Deref:
    return access(value(Sub), E);
  case UO_Extension:
    return evaluate(Sub).Where;
  case UO_Plus:
    return value(Sub);
  case UO_Minus: {
    const Reg Number = value(Sub);
    return at(Number).Op == Opcode::Const ? constant(-at(Number).Imm)
                                          : arith(Operator::Sub, Zero, Number);
  }
  case UO_Not:
    return arith(Operator::Xor, value(Sub), constant(-1));
  case UO_LNot:
    return compare(Operator::Equal, value(Sub), Zero);
  case UO_PreInc:
  case UO_PreDec:
  case UO_PostInc:
  case UO_PostDec: {
    const Operand Counter = evaluate(Sub);
    const Reg Old = value(Counter);
    const Reg New = combine(E.isIncrementOp() ? BO_Add : BO_Sub, Old,
                            Counter.Type, constant(1), Ctx.IntTy, Counter.Type);
    store(address(Counter), New, Types.sortOf(Counter.Type), 0, StoreRecorded);
    return E.isPostfix() ? Old : E.isGLValue() ? Counter.Where : New;
  }
  default:
    return lowerUnknown(E, Zero);
  }
}

Reg Lowering::combine(BinaryOperatorKind Op, Reg L, QualType LeftType, Reg R,
                      QualType RightType, QualType Result) {
  const Sort Of = Types.sortOf(Result);
  auto Arith = [&](Operator Exact) {
    return Result->isFloatingType() ? arith(Operator::Query, L, R, Of, Op)
                                    : arith(Exact, L, R, Of);
  };
  switch (Op) {
  case BO_Add:
    if (LeftType->isPointerType() || RightType->isPointerType())
      return LeftType->isPointerType()
                 ? element(L, R, LeftType->getPointeeType())
                 : element(R, L, RightType->getPointeeType());
    return Arith(Operator::Add);
  case BO_Sub:
    if (LeftType->isPointerType() && !RightType->isPointerType())
      return element(L, arith(Operator::Sub, Zero, R),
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
    return compare(Operator::Equal, L, R);
  case BO_NE:
    return compare(Operator::NotEqual, L, R);
  case BO_LT:
    return compare(Operator::Less, L, R);
  case BO_GT:
    return compare(Operator::Less, R, L);
  case BO_LE:
    return compare(Operator::LessEqual, L, R);
  case BO_GE:
    return compare(Operator::LessEqual, R, L);
  default:
    escape(L);
    return unknown(Of);
  }
}

Reg Lowering::lowerAssignment(const BinaryOperator &E) {
  const QualType Type = E.getLHS()->getType();
  const Operand From = evaluate(E.getRHS());
  Reg New = value(From);
  const Operand To = evaluate(E.getLHS());
  if (!To.IsAddress)
    return escape(New), New;
  const SiteId At = Types.mayHoldHandle(Type) || isa<MemberExpr>(E.getLHS())
                        ? Places.at(E.getBeginLoc())
                        : 0;
  if (Catalog::isObject(Type))
    return copyBytes(To.Where, New, Type, At), To.Where;
  if (isa<ArraySubscriptExpr>(E.getLHS()->IgnoreParens()) &&
      (Type->isFloatingType() || Type->isCharType()))
    return E.isGLValue() ? To.Where : New;
  if (E.isCompoundAssignmentOp())
    New = combine(BinaryOperator::getOpForCompoundAssignment(E.getOpcode()),
                  value(To), Type, New, From.Type, Type);
  if (Type->isEnumeralType())
    noteSkip(E.getRHS());
  const auto *Name = dyn_cast<DeclRefExpr>(E.getLHS()->IgnoreParens());
  store(To.Where, New, Types.sortOf(Type), At,
        Name && Returned.contains(Name->getDecl())
            ? StoreAssigned
            : StoreAssigned | StoreRecorded);
  return E.isGLValue() && !E.isTypeDependent() ? To.Where : New;
}

Reg Lowering::lowerBinary(const BinaryOperator &E, Reg Into) {
  if (E.isAssignmentOp()) {
    const Reg Result = lowerAssignment(E);
    if (Into != Zero && Catalog::isObject(E.getType()))
      copyBytes(Into, Result, E.getType());
    return Result;
  }
  if (E.isCommaOp()) {
    evaluate(E.getLHS());
    return E.isTypeDependent() ? value(E.getRHS())
                               : expression(E.getRHS(), Into);
  }
  if (E.isLogicalOp()) {
    const Reg Result = slot();
    const Label Yes = label(), After = label();
    store(Result, Zero, Sort::Bool);
    test(&E, Yes, After);
    place(Yes);
    store(Result, constant(1), Sort::Bool);
    place(After);
    return load(Result, Sort::Bool);
  }
  if (Catalog::isObject(E.getType()) || E.isPtrMemOp())
    return lowerUnknown(E, Into);
  const Reg L = value(E.getLHS());
  return combine(E.getOpcode(), L, E.getLHS()->getType(), value(E.getRHS()),
                 E.getRHS()->getType(), E.getType());
}

Reg Lowering::lowerConditional(const AbstractConditionalOperator &E, Reg Into) {
  if (const auto *Elided = dyn_cast<BinaryConditionalOperator>(&E))
    OpaqueValues[Elided->getOpaqueValue()] =
        evaluate(Elided->getCommon()).Where;
  const bool InPlace = E.isPRValue() && Catalog::isObject(E.getType());
  const bool IsAddress = E.isGLValue() && !E.isTypeDependent();
  const Sort Of = IsAddress ? Sort::Pointer : Types.sortOf(E.getType());
  const Reg Result = slot();
  const Label Then = label(), Else = label(), After = label();
  test(E.getCond(), Then, Else, /*CanFlip=*/true);
  for (auto [Entry, Arm] :
       {std::pair(Then, E.getTrueExpr()), std::pair(Else, E.getFalseExpr())}) {
    place(Entry);
    const size_t Depth = depth();
    if (InPlace)
      expression(Arm, Into);
    else
      store(Result, IsAddress ? address(Arm) : value(Arm), Of);
    popCleanups(Depth);
    jump(After);
  }
  place(After);
  return InPlace ? Into : load(Result, Of);
}

} // namespace cudaleak::lower
