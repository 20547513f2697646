// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Lowers names, literals and conditions, and sends each other expression to
/// the file that knows it.

#include "lower/Expressions.h"
#include "lower/CallExprs.h"
#include "lower/Initializers.h"
#include "lower/Objects.h"
#include "lower/Operators.h"
#include "clang/AST/ExprConcepts.h"
#include "clang/AST/StmtCXX.h"
#include "clang/Sema/HeuristicResolver.h"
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

ExprLowering::ExprLowering(UnitBuilder &Whole, Function &F,
                           const FunctionDecl *Source,
                           std::function<void(const Stmt *)> Statement)
    : Builder(Whole, F), Source(Source), Statement(std::move(Statement)) {
  for (SmallVector<const Stmt *> Work{Source ? Source->getBody() : nullptr};
       !Work.empty();) {
    const Stmt *S = Work.pop_back_val();
    const auto *Return = dyn_cast_or_null<ReturnStmt>(S);
    if (const auto *Name = dyn_cast_or_null<DeclRefExpr>(
            Return && Return->getRetValue()
                ? Return->getRetValue()->IgnoreParenImpCasts()
                : nullptr))
      Returned.insert(Name->getDecl());
    if (S && !isa<Expr>(S))
      llvm::append_range(Work, S->children());
  }
}

void ExprLowering::bindCaptures(const CXXRecordDecl &Class) {
  Closure = std::exchange(This, Anything);
  auto Member = Class.field_begin();
  for (const LambdaCapture &Capture : Class.captures()) {
    if (Member == Class.field_end())
      break;
    if (Capture.capturesVariable()) {
      Captures[Capture.getCapturedVar()] = *Member;
    } else if (Capture.capturesThis()) {
      This = member(Closure, **Member);
      if (Member->getType()->isPointerType())
        This = load(This, Sort::Pointer);
    }
    ++Member;
  }
}

ExprLowering::Temporaries
ExprLowering::extendedBy(llvm::function_ref<void()> Initialize) {
  Temporaries Outer = std::exchange(Extended, {});
  Initialize();
  return std::exchange(Extended, std::move(Outer));
}

Evaluated ExprLowering::evaluate(const Expr *E) {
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

void ExprLowering::discard(const Expr *E) {
  const size_t Depth = depth();
  const llvm::SaveAndRestore Unused(Discarded,
                                    E ? E->IgnoreParenCasts() : nullptr);
  evaluate(E);
  popCleanups(Depth);
}

void ExprLowering::test(const Expr *Written, Label Then, Label Else,
                        bool CanFlip) {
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
  const SiteId At =
      E && !at(Value).is<op::Const>() ? Places.at(Written->getBeginLoc()) : 0;
  if (CanFlip && At)
    Places.allowFlip(At, *Written);
  branch(Value, Then, Else, At);
}

std::optional<Reg> ExprLowering::folded(const Expr &E) {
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
  return constant(numberFor(Result.Val.getInt()));
}

Reg ExprLowering::variable(const ValueDecl &D) {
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
  const Reg Address = emit(op::Global{Whole.global(*Var)});
  return Var->getType()->isReferenceType() ? load(Address, Sort::Pointer)
                                           : Address;
}

Reg ExprLowering::expression(const Expr *E, Reg Into) {
  const llvm::SaveAndRestore Deeper(Nesting, Nesting + 1);
  HasErrors |= E && (E->containsErrors() ||
                     (E->getType().isNull() && !isa<ParenListExpr>(E)));
  if (E && Nesting > MaxNesting && Whole.mentionsModel(E))
    function().Flags |= Function::NestsTooDeeply;
  if (!E || HasErrors || Nesting > MaxNesting)
    return Anything;
  if (E->isPRValue())
    if (const std::optional<Reg> Known = folded(*E))
      return *Known;
  return lowerExpression(*E, Into);
}

/// The scalar field that a dependent member is, if that can be told.
static const FieldDecl *dependentField(const CXXDependentScopeMemberExpr &E,
                                       ASTContext &Ctx) {
  if (!E.isImplicitAccess() && E.isArrow() && !E.getBaseType()->isPointerType())
    return nullptr;
  const auto Found = HeuristicResolver(Ctx).resolveMemberExpr(&E);
  const auto *Part =
      Found.size() == 1 ? dyn_cast<FieldDecl>(Found[0]) : nullptr;
  return Part && Part->getType()->isScalarType() ? Part : nullptr;
}

Reg ExprLowering::lowerExpression(const Expr &E, Reg Into) {
  if (const auto *Cast = dyn_cast<CastExpr>(&E))
    return lowerCast(*this, *Cast, Into);
  if (const auto *Call = dyn_cast<CallExpr>(&E))
    return lowerCall(*this, *Call, Into);
  if (const auto *Binary = dyn_cast<BinaryOperator>(&E))
    return lowerBinary(*this, *Binary, Into);
  if (const auto *Conditional = dyn_cast<AbstractConditionalOperator>(&E))
    return lowerConditional(*Conditional, Into);
  if (const auto *Full = dyn_cast<FullExpr>(&E))
    return expression(Full->getSubExpr(), Into);
  if (const auto *Construct = dyn_cast<CXXConstructExpr>(&E))
    return lowerConstruct(*this, *Construct, Into), Into;
  if (const auto *Inherited = dyn_cast<CXXInheritedCtorInitExpr>(&E))
    return lowerInherited(*this, *Inherited, Into), Into;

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
      fill(Into, FillMode::Zero);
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
    giveToPromise(*this, Operand);
    if (Into != Zero)
      fill(Into, FillMode::Forget);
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
  case Stmt::CXXDependentScopeMemberExprClass:
    // Ex) Other.Data, in a template as written.
    if (const auto &Member = cast<CXXDependentScopeMemberExpr>(E);
        const FieldDecl *Part = dependentField(Member, Ctx))
      return member(Member.isImplicitAccess() ? This
                    : Member.isArrow()        ? value(Member.getBase())
                                              : address(Member.getBase()),
                    *Part);
    break;
  case Stmt::ArraySubscriptExprClass:
    return lowerSubscript(*this, cast<ArraySubscriptExpr>(E));
  case Stmt::UnaryOperatorClass:
    return lowerUnary(*this, cast<UnaryOperator>(E));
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
    initializeList(*this, Into, E.getType(), List.inits(),
                   List.getInitializedFieldInUnion());
    return Into;
  }
  case Stmt::CXXParenListInitExprClass:
    initializeList(
        *this, Into, E.getType(),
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
    return lowerLambda(*this, cast<LambdaExpr>(E), Into), Into;
  case Stmt::CXXNewExprClass:
    return lowerNew(*this, cast<CXXNewExpr>(E));
  case Stmt::CXXDeleteExprClass: {
    const auto &Delete = cast<CXXDeleteExpr>(E);
    deleteObject(*this, value(Delete.getArgument()), Delete.getDestroyedType(),
                 Delete.isArrayForm(),
                 Places.at(E.getBeginLoc(),
                           Delete.isArrayForm() ? "delete[]" : "delete"));
    return Zero;
  }
  case Stmt::CXXThrowExprClass: {
    const Expr *Thrown = cast<CXXThrowExpr>(E).getSubExpr();
    if (Thrown) {
      const Reg Exception = local();
      initialize(*this, Exception, Thrown->getType(), Thrown);
      if (Types.libraryType(Thrown->getType()) == LibraryType::None)
        escape(Exception, Reason::Thrown, Places.at(E.getBeginLoc()),
               EscapeMode::Contents);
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
        Statement(S);
    }
    popCleanups(Depth);
    return Result;
  }
  case Stmt::AtomicExprClass:
    // What other threads do to the variable is not known.
    fill(value(cast<AtomicExpr>(E).getPtr()), FillMode::Havoc);
    break;
  default:
    break;
  }
  return lowerUnknown(E, Into);
}

Reg ExprLowering::lowerUnknown(const Expr &E, Reg Into) {
  const Reason Why = E.isInstantiationDependent() ? Reason::DependentType
                                                  : Reason::UnknownExpression;
  const SiteId At = Places.at(E.getExprLoc());
  if (!isa<UnaryExprOrTypeTraitExpr, CXXTypeidExpr, CXXNoexceptExpr,
           PseudoObjectExpr>(E))
    for (const Stmt *Child : E.children())
      if (const auto *Inner = dyn_cast_or_null<Expr>(Child))
        escape(evaluate(Inner).Where, Why, At);
  if (const auto *Member = dyn_cast<CXXDependentScopeMemberExpr>(&E);
      (Member && Member->isImplicitAccess()) || isa<UnresolvedMemberExpr>(E))
    escape(This, Why, At);
  if (Into != Zero)
    fill(Into, FillMode::Forget);
  return unknown(E.isGLValue() ? Sort::Pointer : Types.sortOf(E.getType()));
}

Reg ExprLowering::lowerMember(const MemberExpr &E) {
  const auto *Member = dyn_cast<FieldDecl>(E.getMemberDecl());
  const Reg Object = E.isArrow() ? value(E.getBase()) : address(E.getBase());
  if (!Member)
    return variable(*E.getMemberDecl());
  const Reg Address = member(Object, *Member);
  return Member->getType()->isReferenceType() ? load(Address, Sort::Pointer)
                                              : Address;
}

Reg ExprLowering::lowerConditional(const AbstractConditionalOperator &E,
                                   Reg Into) {
  if (const auto *Elided = dyn_cast<BinaryConditionalOperator>(&E))
    OpaqueValues[Elided->getOpaqueValue()] =
        evaluate(Elided->getCommon()).Where;
  const bool InPlace = E.isPRValue() && Catalog::isObject(E.getType());
  const bool IsAddress = E.isGLValue() && !E.isTypeDependent();
  const Sort Of = IsAddress ? Sort::Pointer : Types.sortOf(E.getType());
  const Reg Result = local();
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

Reg ExprLowering::temporary(QualType Type, const Expr *Init, bool IsExtended) {
  const Reg Address = local();
  if (Catalog::isObject(Type) && Types.mayHoldHandle(Type))
    fill(Address, FillMode::Forget);
  initialize(*this, Address, Type, Init);
  if (IsExtended)
    Extended.emplace_back(Address, Type);
  else
    destroyAtExit(*this, Address, Type, Init->getExprLoc());
  return Address;
}

void giveToPromise(ExprLowering &B, const Expr *Given) {
  if (!Given)
    return;
  const Evaluated Result = B.evaluate(Given->IgnoreParenImpCasts());
  B.escape(B.value(Result), Reason::Coroutine,
           B.Places.at(Given->getExprLoc()));
}

} // namespace cudaleak::lower
