// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Passes arguments, and chooses between a body and a model.

#include "lower/Calls.h"
#include "lower/Libraries.h"
#include "lower/Objects.h"
#include "clang/AST/Attr.h"
#include "llvm/Support/xxhash.h"

using namespace clang;

namespace cudaleak::lower {

static Argument pass(Builder &B, const Evaluated &Arg, QualType Param,
                     bool HasCallback) {
  const QualType Type = Param.isNull() ? Arg.Type : Param;
  if (Type.isNull())
    return {Arg.Where, Passing::Kept};
  const bool ByAddress = Type->isReferenceType() || Catalog::isObject(Type);
  Argument Result{ByAddress ? B.address(Arg) : B.value(Arg)};
  const QualType Pointee =
      Type->isPointerOrReferenceType() ? Type->getPointeeType() : QualType();
  if (HasCallback && B.Types.mayHoldHandle(Type))
    return {Result.Value, Passing::Kept};
  if (!Pointee.isNull() && Pointee.isConstQualified())
    return Result;
  if (Pointee.isNull()) {
    if (B.Types.mayHoldHandle(Type) && !B.at(Result.Value).is<op::Const>())
      Result.How =
          B.Types.needsDestruction(Type) ? Passing::Kept : Passing::Lent;
    return Result;
  }

  // A variable that is given by address may be written. An object that is
  // reached through a pointer keeps its flags.
  const Expr *Bare = Arg.Source ? Arg.Source->IgnoreParenCasts() : nullptr;
  const auto *Taken = dyn_cast_or_null<UnaryOperator>(Bare);
  const bool IsVariable = Type->isReferenceType() ||
                          (Taken && Taken->getOpcode() == UO_AddrOf) ||
                          (Bare && Bare->getType()->isArrayType());
  const QualType Target =
      Taken && IsVariable ? Taken->getSubExpr()->getType() : Pointee;
  const bool IsLocal = B.at(Result.Value).is<op::Local>();
  Result.How = B.Types.needsDestruction(Target) &&
                       B.Types.libraryType(Target) == LibraryType::None &&
                       !IsLocal
                   ? Passing::Kept
               : IsLocal || (IsVariable && !Catalog::isObject(Target)) ||
                       (Target->isPointerType() && !IsVariable) ||
                       B.Types.libraryType(Target) != LibraryType::None
                   ? Passing::Written
               : Pointee->isVoidType() ? Passing::Untyped
                                       : Passing::Lent;
  return Result;
}

static Reg invokeBody(Builder &B, const Invocation &Call, Callable Target) {
  const FunctionDecl *Callee = Target.Declaration;
  const bool HasCallback = llvm::any_of(Call.Args, [&](const Evaluated &Arg) {
    return B.Types.isCallback(Arg.Type) && Arg.Where != Zero;
  });
  const QualType Returned = Callee ? Callee->getReturnType() : Call.Result;
  uint8_t Flags = Call.Flags;
  SmallVector<Argument> Args;
  if (Catalog::isObject(Returned))
    Args.push_back(
        {Call.Into != Zero ? Call.Into : B.local(), Passing::Written});
  const auto *Method = dyn_cast_or_null<CXXMethodDecl>(Callee);
  if (Method && Call.Object) {
    const QualType Self =
        Method->isConst() ? Call.Object->Type.withConst() : Call.Object->Type;
    Args.push_back(
        pass(B, *Call.Object, B.Ctx.getLValueReferenceType(Self), HasCallback));
    if (!Method->isConst() && !isa<CXXConstructorDecl>(Method))
      Flags |= CallChangesState *
               (Call.Args.empty() && !B.at(Call.Object->Where).is<op::Call>());
  }
  for (auto [Number, Arg] : llvm::enumerate(Call.Args)) {
    const bool IsNamed = Callee && Number < Callee->getNumParams();
    QualType Param =
        IsNamed ? Callee->getParamDecl(Number)->getType() : QualType();
    if (!Callee && Arg.IsAddress && Arg.Source && !Catalog::isObject(Arg.Type))
      Param = B.Ctx.getLValueReferenceType(Arg.Type);
    Args.push_back(pass(B, Arg, Param, HasCallback));
    // What goes to `...` is printed.
    if (Callee && !IsNamed && Callee->hasAttr<FormatAttr>())
      Args.back().How = Passing::Borrowed;
    else if (!Arg.Type.isNull() &&
             B.Types.libraryType(Arg.Type) != LibraryType::Text &&
             B.Types.libraryType(Arg.Type) != LibraryType::Other &&
             !Arg.Type->isArithmeticType() && !Arg.Type->isArrayType() &&
             !B.at(Arg.Where).is<op::Unknown>() &&
             B.Types.mayHoldHandle(Arg.Type))
      Flags |= CallChangesState;
  }
  if (Callee && Call.Args.empty() && !Method)
    Flags |= CallChangesState;

  const auto *Prototype =
      Callee ? Callee->getType()->getAs<FunctionProtoType>() : nullptr;
  if (!B.Ctx.getLangOpts().CXXExceptions || (Callee && Callee->isExternC()) ||
      (Prototype && Prototype->hasNoexceptExceptionSpec() &&
       Prototype->getExceptionSpecType() != EST_NoexceptFalse))
    Flags |= CallCannotThrow;
  if (Method && Method->isDefaulted())
    Flags |= CallImplicit;
  if (Callee && Callee->isNoReturn())
    Flags |= CallNeverReturns;
  const Sort Of = B.Types.sortOf(Returned);
  // A predicate or getter without a body answers the same each time.
  auto IsText = [&](const Evaluated &Arg) {
    return !Arg.Type.isNull() && Arg.Type->isPointerType() &&
           Arg.Type->getPointeeType()->isCharType() &&
           !B.at(Arg.Where).is<op::Const>();
  };
  int64_t Name = 0;
  if (Callee && (!Callee->hasBody() || (Flags & CallVirtual)) &&
      Args.size() <= 2 && Returned->isIntegralOrEnumerationType() &&
      Of != Sort::Status && llvm::none_of(Call.Args, IsText) &&
      ((Method && Method->isConst()) ||
       (Of == Sort::Bool && llvm::all_of(Args, [](const Argument &A) {
          return A.How != Passing::Written;
        }))))
    Name = static_cast<int64_t>(llvm::xxh3_64bits(displayName(*Callee)) | 2) &
           ~int64_t{1};
  return B.call({.Callee = Target.Function,
                 .Closure = Target.Object,
                 .Type = Of,
                 .Flags = Flags,
                 .At = Call.At,
                 .Query = Callee ? Name : op::Call::Indirect},
                Args);
}

Reg invoke(Builder &B, const Invocation &Call) {
  const FunctionDecl &Callee = *Call.Callee;
  if (const std::optional<Reg> Result =
          B.Whole.Modelled.lowerDescribed(B, Call))
    return *Result;
  const auto *Method = dyn_cast<CXXMethodDecl>(&Callee);
  if (Method && Call.Object && Method->isTrivial() && Call.Args.size() == 1) {
    copyBytes(B, Call.Object->Where, B.address(Call.Args[0]),
              B.Ctx.getCanonicalTagType(Method->getParent()), Call.At);
    return Call.Object->Where;
  }
  if (B.Types.isModelled(Callee))
    return B.Whole.Modelled.lowerLibraryCall(B, Call);
  // A lambda that is turned into a function pointer stays the same function.
  if (isa<CXXConversionDecl>(Callee) && Method->getParent()->isLambda() &&
      Call.Object)
    return callable(B, *Call.Object, SIZE_MAX).Function;
  return invokeBody(B, Call, {B.functionRef(Callee), Zero, &Callee});
}

Reg invoke(Builder &B, Callable Target, Invocation Call) {
  if (!Target.Declaration)
    return invokeBody(B, Call, Target);
  Call.Callee = Target.Declaration;
  Call.Name = Catalog::nameOf(Call.Callee);
  if (const auto *Method = dyn_cast<CXXMethodDecl>(Call.Callee);
      Method && Method->isInstance())
    Call.Object = {Target.Object,
                   B.Ctx.getCanonicalTagType(Method->getParent()), true};
  return invokeBody(B, Call, {Target.Function, Zero, Call.Callee});
}

/// The call operator of \p Class that takes \p NumArgs arguments, the first of
/// which is a \p First if that is given.
static const FunctionDecl *callOperator(const CXXRecordDecl &Class,
                                        size_t NumArgs, QualType First) {
  ASTContext &Ctx = Class.getASTContext();
  const FunctionDecl *Best = nullptr;
  int BestScore = -1;
  auto Consider = [&](const FunctionDecl *Each) {
    if (!Each || (NumArgs != SIZE_MAX && Each->getNumParams() != NumArgs))
      return;
    const bool Fits =
        !First.isNull() && Each->getNumParams() > 0 &&
        Ctx.hasSameUnqualifiedType(
            Each->getParamDecl(0)->getType().getNonReferenceType(), First);
    if (const int Score = Fits * 2 + Each->isUsed(); Score > BestScore)
      std::tie(Best, BestScore) = std::pair(Each, Score);
  };
  for (const NamedDecl *Found :
       Class.lookup(Ctx.DeclarationNames.getCXXOperatorName(OO_Call))) {
    if (const auto *Template =
            dyn_cast<FunctionTemplateDecl>(Found->getUnderlyingDecl()))
      llvm::for_each(Template->specializations(), Consider);
    else
      Consider(dyn_cast<FunctionDecl>(Found->getUnderlyingDecl()));
  }
  for (const CXXBaseSpecifier &Base : Class.bases())
    if (const CXXRecordDecl *Inherited = Base.getType()->getAsCXXRecordDecl();
        !Best && Inherited && Inherited->hasDefinition())
      Best = callOperator(*Inherited, NumArgs, First);
  return Best;
}

Callable callable(Builder &B, const Evaluated &O, size_t NumArgs,
                  QualType FirstArg) {
  if (O.Type.isNull())
    return {};
  if (!Catalog::isObject(O.Type))
    return {B.value(O)};
  if (B.Types.libraryType(O.Type) == LibraryType::Function)
    return {B.load(B.part(O.Where, "invoker"), Sort::Pointer),
            B.load(B.storage(O.Where), Sort::Pointer)};
  const CXXRecordDecl *Class = O.Type->getAsCXXRecordDecl();
  const FunctionDecl *Body =
      Class && Class->hasDefinition() && !B.Types.isModelled(*Class)
          ? callOperator(*Class, NumArgs, FirstArg)
          : nullptr;
  return {Body ? B.functionRef(*Body) : Anything, O.Where, Body};
}

} // namespace cudaleak::lower
