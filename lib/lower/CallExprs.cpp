// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Finds what a call expression calls, and on which object.

#include "lower/CallExprs.h"
#include "lower/Calls.h"
#include "lower/Libraries.h"
#include "lower/Objects.h"
#include "clang/Basic/OperatorKinds.h"

using namespace clang;

namespace cudaleak::lower {

static const FunctionDecl *calleeOf(ExprLowering &B, const CallExpr &E) {
  if (const FunctionDecl *Direct = E.getDirectCallee())
    return Direct;
  const Expr *Named = E.getCallee()->IgnoreParenImpCasts();
  if (const auto *Address = dyn_cast<UnaryOperator>(Named);
      Address && Address->getOpcode() == UO_AddrOf)
    Named = Address->getSubExpr()->IgnoreParenImpCasts();
  if (const auto *Name = dyn_cast<DeclRefExpr>(Named))
    return dyn_cast<FunctionDecl>(Name->getDecl());
  // Ex) DeviceOps.Allocate(Size), where DeviceOps is a constant.
  if (Expr::EvalResult Known; isa<MemberExpr, ArraySubscriptExpr>(Named) &&
                              !E.getCallee()->isInstantiationDependent() &&
                              Named->getType()->isFunctionPointerType() &&
                              E.getCallee()->EvaluateAsRValue(Known, B.Ctx) &&
                              !Known.HasSideEffects && Known.Val.isLValue())
    return dyn_cast_or_null<FunctionDecl>(
        Known.Val.getLValueBase().dyn_cast<const ValueDecl *>());
  // In a template as written, the candidates may all be one function.
  const auto *Lookup = dyn_cast<OverloadExpr>(Named);
  const FunctionDecl *Found = nullptr;
  if (!Lookup || isa<CXXOperatorCallExpr>(E))
    return nullptr;
  for (const NamedDecl *Candidate : Lookup->decls()) {
    const FunctionDecl *Each = Candidate->getUnderlyingDecl()->getAsFunction();
    const bool IsPlain = Each && Lookup->getNumDecls() == 1 &&
                         !Each->isTemplated() && !isa<CXXMethodDecl>(Each);
    if (!Each || (!IsPlain && B.Types.provenance(*Each) != Provenance::Toolkit))
      return nullptr;
    if (!Found || (Found->isTemplated() && !Each->isTemplated()))
      Found = Each;
  }
  return Found;
}

static Reg lowerLaunch(ExprLowering &B, const CUDAKernelCallExpr &E) {
  const SiteId At = B.Places.at(
      E.getBeginLoc(), Catalog::nameOf(E.getDirectCallee()), E.getEndLoc());
  auto Use = [&](const Expr *Arg) {
    if (isa<CXXDefaultArgExpr>(Arg) ||
        (Catalog::isObject(Arg->getType()) && !Arg->HasSideEffects(B.Ctx)))
      return;
    const Reg Value = B.value(Arg);
    if (!Catalog::isObject(Arg->getType()) &&
        B.Types.mayHoldHandle(Arg->getType()))
      B.emit(op::Use{Value, At});
  };
  if (const CallExpr *Configuration = E.getConfig())
    llvm::for_each(Configuration->arguments(), Use);
  llvm::for_each(E.arguments(), Use);
  B.mark(Event::Launch, At);
  return Zero;
}

Reg lowerCall(ExprLowering &B, const CallExpr &E, Reg Into) {
  if (const auto *Launch = dyn_cast<CUDAKernelCallExpr>(&E))
    return lowerLaunch(B, *Launch);
  const FunctionDecl *Callee = calleeOf(B, E);
  const auto *Method = dyn_cast_or_null<CXXMethodDecl>(Callee);
  const Expr *Named = E.getCallee()->IgnoreParenImpCasts();
  const auto *Member = dyn_cast<MemberExpr>(Named);
  if (isa<CXXPseudoDestructorExpr>(Named))
    return Zero;
  if (Callee && Callee->getBuiltinID() != 0 &&
      B.Ctx.BuiltinInfo.isUnevaluated(Callee->getBuiltinID()))
    return B.unknown(Sort::Signed);
  // In a template as written, any visible overload makes a comparison a call.
  if (const auto *Operator = dyn_cast<CXXOperatorCallExpr>(&E);
      Operator && !Callee && Operator->isComparisonOp() &&
      Operator->getOperator() != OO_Spaceship &&
      llvm::any_of(E.arguments(), [](const Expr *Arg) {
        return !Arg->isTypeDependent() && Arg->getType()->isScalarType();
      })) {
    const Reg Left = B.value(E.getArg(0));
    return B.compare(
        BinaryOperator::getOverloadedOpcode(Operator->getOperator()), Left,
        B.value(E.getArg(1)));
  }
  if (!Callee &&
      (E.isTypeDependent() ||
       Named->getType()->isSpecificPlaceholderType(BuiltinType::BoundMember)))
    return B.lowerUnknown(E, Into);

  Invocation Call{.Callee = Callee,
                  .Name = Catalog::nameOf(Callee),
                  .Result = E.getType(),
                  .Into = Into};
  if (Callee && Callee->isOverloadedOperator())
    Call.Name = getOperatorSpelling(Callee->getOverloadedOperator());
  else if (isa_and_nonnull<CXXConversionDecl>(Callee))
    Call.Name = "operator";
  if (E.isTypeDependent())
    Call.Result = Callee->getReturnType();
  else if (E.isGLValue())
    Call.Result = B.Ctx.getLValueReferenceType(E.getType());
  if (Catalog::isObject(Call.Result) && Call.Into == Zero)
    Call.Into = B.local();

  ArrayRef<const Expr *> Args(E.getArgs(), E.getNumArgs());
  const Expr *Object = nullptr;
  if (Method && isa<CXXOperatorCallExpr>(E) && !Args.empty() &&
      !Method->isExplicitObjectMemberFunction()) {
    Object = Args.consume_front();
    Call.Object = B.evaluate(Object);
  } else if (Method && Method->isImplicitObjectMemberFunction() && Member) {
    Object = Member->getBase();
    Call.Object = B.evaluate(Object);
    if (Member->isArrow())
      Call.Object = {B.value(*Call.Object), Object->getType()->getPointeeType(),
                     true, false};
  }
  if (Call.Object) {
    // A library's method may be inherited from a base that is not modelled.
    QualType Own = Object->IgnoreParenImpCasts()->getType();
    Own = Own->isPointerType() ? Own->getPointeeType() : Own;
    if (B.Types.libraryType(Own) != LibraryType::None &&
        B.Types.libraryType(Own) != LibraryType::Other)
      Call.Object->Type = Own;
    const bool IsOnThis = isa<CXXThisExpr>(Object->IgnoreParenImpCasts());
    if (const CXXMethodDecl *Exact =
            Method->isVirtual() && !E.isInstantiationDependent()
                ? Method->getDevirtualizedMethod(Object, false)
                : nullptr)
      Call.Callee = Exact;
    else if (!(Member && Member->hasQualifier()) &&
             B.Whole.mayBeOverridden(*Method, IsOnThis) &&
             !(IsOnThis &&
               B.function().is(Function::Constructor | Function::Destructor)))
      Call.Flags |= CallVirtual;
    if (Method->isStatic())
      Call.Object.reset();
  }

  const Reg Pointer = Callee ? Zero : B.value(E.getCallee());
  for (const Expr *Arg : Args)
    Call.Args.push_back(B.evaluate(Arg));
  if (!Callee) {

    Call.Name = Catalog::nameOf(dyn_cast_or_null<NamedDecl>(E.getCalleeDecl()));
    Call.Name = B.Whole.Modelled.loadedName(B, Call);
  }
  StringRef Shown = model::documentedName(Call.Name);
  if (const auto *Functor = dyn_cast_or_null<DeclRefExpr>(
          Object ? Object->IgnoreParenImpCasts() : nullptr);
      Functor && Call.Name == "()")
    Shown = Catalog::nameOf(Functor->getDecl());
  else if (Callee && Callee->isOverloadedOperator())
    Shown = "";
  Call.At = B.Places.at(isa<CXXOperatorCallExpr>(E) ? E.getBeginLoc()
                                                    : E.getExprLoc(),
                        Shown, E.getEndLoc());
  if (Callee && (B.Types.row(*Callee) || Call.Name == "free"))
    B.Places.allowRename(Call.At, E, /*IsResultUsed=*/!B.isDiscarded(E));
  if (Callee && B.Types.isUnmodelledHIP(*Callee))
    B.function().Flags |= Function::CallsHIP;

  if (isa_and_nonnull<CXXDestructorDecl>(Callee) && Call.Object)
    return destroy(B, Call.Object->Where, Call.Object->Type, Call.At), Zero;
  if (Callee)
    return invoke(B, Call);

  if (const std::optional<Reg> Result = B.Whole.Modelled.lowerLoaded(B, Call))
    return *Result;
  const model::Library *Library = B.Types.statusLibrary(E.getType());
  const auto *Prototype = E.getCallee()->getType()->isPointerType()
                              ? E.getCallee()
                                    ->getType()
                                    ->getPointeeType()
                                    ->getAs<FunctionProtoType>()
                              : nullptr;
  // A pointer to a function that returns the toolkit's status reports by that.
  if (B.Ctx.getLangOpts().CXXExceptions && Prototype &&
      !Prototype->isNothrow() && !Library &&
      !(B.source() && B.source()->isExternC()))
    Call.Flags |= CallMayThrow;
  return invoke(B, {Pointer}, Call);
}

} // namespace cudaleak::lower
