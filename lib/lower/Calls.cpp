// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Lowers calls: finds the callee, and passes the arguments.

#include "lower/Lowering.h"
#include "clang/AST/Attr.h"
#include "clang/Basic/OperatorKinds.h"
#include "llvm/Support/xxhash.h"

using namespace clang;

namespace cudaleak::lower {

Reg Lowering::functionRef(const FunctionDecl &Callee) {
  if (Catalog::isDeviceOnly(Callee))
    return constant(1U << 20);
  return emit({.Op = Opcode::Function, .Imm = Whole.function(Callee)});
}

const FunctionDecl *Lowering::calleeOf(const CallExpr &E) {
  if (const FunctionDecl *Direct = E.getDirectCallee())
    return Direct;
  const Expr *Named = E.getCallee()->IgnoreParenImpCasts();
  if (const auto *Address = dyn_cast<UnaryOperator>(Named);
      Address && Address->getOpcode() == UO_AddrOf)
    Named = Address->getSubExpr()->IgnoreParenImpCasts();
  if (const auto *Name = dyn_cast<DeclRefExpr>(Named))
    return dyn_cast<FunctionDecl>(Name->getDecl());
  // In a template as written, the candidates may all be one function.
  const auto *Lookup = dyn_cast<OverloadExpr>(Named);
  const FunctionDecl *Found = nullptr;
  if (!Lookup || isa<CXXOperatorCallExpr>(E))
    return nullptr;
  for (const NamedDecl *Candidate : Lookup->decls()) {
    const FunctionDecl *Each = Candidate->getUnderlyingDecl()->getAsFunction();
    const bool IsPlain = Each && Lookup->getNumDecls() == 1 &&
                         !Each->isTemplated() && !isa<CXXMethodDecl>(Each);
    if (!Each || (!IsPlain && Types.provenance(*Each) != Provenance::Toolkit))
      return nullptr;
    if (!Found || (Found->isTemplated() && !Each->isTemplated()))
      Found = Each;
  }
  return Found;
}

Reg Lowering::lowerLaunch(const CUDAKernelCallExpr &E) {
  const SiteId At = Places.at(
      E.getBeginLoc(), Catalog::nameOf(E.getDirectCallee()), E.getEndLoc());
  auto Use = [&](const Expr *Arg) {
    if (isa<CXXDefaultArgExpr>(Arg) ||
        (Catalog::isObject(Arg->getType()) && !Arg->HasSideEffects(Ctx)))
      return;
    const Reg Value = value(Arg);
    if (!Catalog::isObject(Arg->getType()) &&
        Types.mayHoldHandle(Arg->getType()))
      emit({.Op = Opcode::Use, .Site = At, .A = Value});
  };
  if (const CallExpr *Configuration = E.getConfig())
    llvm::for_each(Configuration->arguments(), Use);
  llvm::for_each(E.arguments(), Use);
  apply(Opcode::Mark, MarkKind::Launch, Zero, At);
  return Zero;
}

Reg Lowering::lowerCall(const CallExpr &E, Reg Into) {
  if (const auto *Launch = dyn_cast<CUDAKernelCallExpr>(&E))
    return lowerLaunch(*Launch);
  const FunctionDecl *Callee = calleeOf(E);
  const auto *Method = dyn_cast_or_null<CXXMethodDecl>(Callee);
  const Expr *Named = E.getCallee()->IgnoreParenImpCasts();
  const auto *Member = dyn_cast<MemberExpr>(Named);
  if (isa<CXXPseudoDestructorExpr>(Named))
    return Zero;
  if (Callee && Callee->getBuiltinID() != 0 &&
      Ctx.BuiltinInfo.isUnevaluated(Callee->getBuiltinID()))
    return unknown(Sort::Signed);
  if (!Callee &&
      (E.isTypeDependent() ||
       Named->getType()->isSpecificPlaceholderType(BuiltinType::BoundMember)))
    return lowerUnknown(E, Into);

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
    Call.Result = Ctx.getLValueReferenceType(E.getType());
  if (Catalog::isObject(Call.Result) && Call.Into == Zero)
    Call.Into = slot();

  ArrayRef<const Expr *> Args(E.getArgs(), E.getNumArgs());
  const Expr *Object = nullptr;
  if (Method && isa<CXXOperatorCallExpr>(E) && !Args.empty() &&
      !Method->isExplicitObjectMemberFunction()) {
    Object = Args.consume_front();
    Call.Object = evaluate(Object);
  } else if (Method && Method->isImplicitObjectMemberFunction() && Member) {
    Object = Member->getBase();
    Call.Object = evaluate(Object);
    if (Member->isArrow())
      Call.Object = {value(*Call.Object), Object->getType()->getPointeeType(),
                     true, false};
  }
  if (Call.Object) {
    // A library's method may be inherited from a base that is not modelled.
    QualType Own = Object->IgnoreParenImpCasts()->getType();
    Own = Own->isPointerType() ? Own->getPointeeType() : Own;
    if (Types.libraryType(Own) != LibraryType::None &&
        Types.libraryType(Own) != LibraryType::Other)
      Call.Object->Type = Own;
    const bool IsOnThis = isa<CXXThisExpr>(Object->IgnoreParenImpCasts());
    if (const CXXMethodDecl *Exact =
            Method->isVirtual() && !E.isInstantiationDependent()
                ? Method->getDevirtualizedMethod(Object, false)
                : nullptr)
      Call.Callee = Exact;
    else if (!(Member && Member->hasQualifier()) &&
             Whole.mayBeOverridden(*Method, IsOnThis) &&
             !(IsOnThis && F.is(Function::Constructor | Function::Destructor)))
      Call.Flags |= CallVirtual;
    if (Method->isStatic())
      Call.Object.reset();
  }

  const Reg Pointer = Callee ? Zero : value(E.getCallee());
  for (const Expr *Arg : Args)
    Call.Args.push_back(evaluate(Arg));
  if (!Callee) {
    // Loaders put a prefix, such as `pfn_`, before the toolkit's names.
    Call.Name = Catalog::nameOf(dyn_cast_or_null<NamedDecl>(E.getCalleeDecl()));
    if (const size_t Start = Call.Name.find("cu");
        Start != StringRef::npos && Start + 2 < Call.Name.size() &&
        Types.sortOf(E.getType()) == Sort::Status &&
        !Whole.Model.function(Call.Name))
      Call.Name = Call.Name.drop_front(Start);
  }
  StringRef Shown = model::documentedName(Call.Name);
  if (const auto *Functor = dyn_cast_or_null<DeclRefExpr>(
          Object ? Object->IgnoreParenImpCasts() : nullptr);
      Functor && Call.Name == "()")
    Shown = Catalog::nameOf(Functor->getDecl());
  else if (Callee && Callee->isOverloadedOperator())
    Shown = "";
  Call.At =
      Places.at(isa<CXXOperatorCallExpr>(E) ? E.getBeginLoc() : E.getExprLoc(),
                Shown, E.getEndLoc());
  if (Callee && (Types.row(*Callee) || Call.Name == "free"))
    Places.allowRename(Call.At, E, /*IsResultUsed=*/&E != Discarded);
  if (Callee && Types.isUnmodelledHIP(*Callee))
    F.Flags |= Function::CallsHIP;

  if (isa_and_nonnull<CXXDestructorDecl>(Callee) && Call.Object)
    return destroy(Call.Object->Where, Call.Object->Type, Call.At), Zero;
  if (Callee)
    return invoke(Call);

  // A pointer that is named after a toolkit function is that function.
  const EnumDecl *Status = E.getType()->getAsEnumDecl();
  const model::Library *Library = Status ? Types.library(*Status) : nullptr;
  if (const model::Function *Row = Whole.Model.function(Call.Name);
      Library && (Row || (Call.Name.starts_with("cu") &&
                          Types.sortOf(E.getType()) == Sort::Status)))
    return lowerToolkitCall(Call, Row, Library);
  const auto *Prototype = E.getCallee()->getType()->isPointerType()
                              ? E.getCallee()
                                    ->getType()
                                    ->getPointeeType()
                                    ->getAs<FunctionProtoType>()
                              : nullptr;
  // A pointer to a function that returns the toolkit's status reports by that.
  if (Ctx.getLangOpts().CXXExceptions && Prototype && !Prototype->isNothrow() &&
      !Library && !(Source && Source->isExternC()))
    Call.Flags |= CallMayThrow;
  return invoke({Pointer}, Call);
}

bool Lowering::isCallback(QualType Type) {
  if (Type.isNull())
    return false;
  Type = Type.getNonReferenceType();
  const CXXRecordDecl *Class = Type->getAsCXXRecordDecl();
  return Type->isFunctionPointerType() || Type->isFunctionType() ||
         Type->isMemberFunctionPointerType() || (Class && Class->isLambda()) ||
         Types.libraryType(Type) == LibraryType::Function;
}

Argument Lowering::pass(const Operand &Arg, QualType Param, bool HasCallback) {
  const QualType Type = Param.isNull() ? Arg.Type : Param;
  if (Type.isNull())
    return {Arg.Where, Passing::Kept};
  const bool ByAddress = Type->isReferenceType() || Catalog::isObject(Type);
  Argument Result{ByAddress ? address(Arg) : value(Arg)};
  const QualType Pointee =
      Type->isPointerOrReferenceType() ? Type->getPointeeType() : QualType();
  if (HasCallback && Types.mayHoldHandle(Type))
    return {Result.Value, Passing::Kept};
  if (!Pointee.isNull() && Pointee.isConstQualified())
    return Result;
  if (Pointee.isNull()) {
    if (Types.mayHoldHandle(Type) && at(Result.Value).Op != Opcode::Const)
      Result.How = needsDestruction(Type) ? Passing::Kept : Passing::Lent;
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
  const bool IsLocal = at(Result.Value).Op == Opcode::Local;
  Result.How = needsDestruction(Target) &&
                       Types.libraryType(Target) == LibraryType::None &&
                       !IsLocal
                   ? Passing::Kept
               : IsLocal || (IsVariable && !Catalog::isObject(Target)) ||
                       (Target->isPointerType() && !IsVariable) ||
                       Types.libraryType(Target) != LibraryType::None
                   ? Passing::Written
                   : Passing::Lent;
  return Result;
}

Reg Lowering::invoke(const Invocation &Call) {
  const FunctionDecl &Callee = *Call.Callee;
  if (const std::optional<Reg> Result = lowerModelled(Call))
    return *Result;
  const auto *Method = dyn_cast<CXXMethodDecl>(&Callee);
  if (Method && Call.Object && Method->isTrivial() && Call.Args.size() == 1) {
    copyBytes(Call.Object->Where, address(Call.Args[0]),
              Ctx.getCanonicalTagType(Method->getParent()), Call.At);
    return Call.Object->Where;
  }
  if (Types.isModelled(Callee))
    return lowerLibraryCall(Call);
  // A lambda that is turned into a function pointer stays the same function.
  if (isa<CXXConversionDecl>(Callee) && Method->getParent()->isLambda() &&
      Call.Object)
    return callable(*Call.Object, SIZE_MAX).Function;
  return invokeBody(Call, {functionRef(Callee), Zero, &Callee});
}

Reg Lowering::invoke(Callable Target, Invocation Call) {
  if (!Target.Declaration)
    return invokeBody(Call, Target);
  Call.Callee = Target.Declaration;
  Call.Name = Catalog::nameOf(Call.Callee);
  if (const auto *Method = dyn_cast<CXXMethodDecl>(Call.Callee);
      Method && Method->isInstance())
    Call.Object = {Target.Object, Ctx.getCanonicalTagType(Method->getParent()),
                   true};
  return invokeBody(Call, {Target.Function, Zero, Call.Callee});
}

Reg Lowering::invokeBody(const Invocation &Call, Callable Target) {
  const FunctionDecl *Callee = Target.Declaration;
  const bool HasCallback = llvm::any_of(Call.Args, [&](const Operand &Arg) {
    return isCallback(Arg.Type) && Arg.Where != Zero;
  });
  const QualType Returned = Callee ? Callee->getReturnType() : Call.Result;
  uint8_t Flags = Call.Flags;
  SmallVector<Argument> Args;
  if (Catalog::isObject(Returned))
    Args.push_back({Call.Into != Zero ? Call.Into : slot(), Passing::Written});
  const auto *Method = dyn_cast_or_null<CXXMethodDecl>(Callee);
  if (Method && Call.Object) {
    const QualType Self =
        Method->isConst() ? Call.Object->Type.withConst() : Call.Object->Type;
    Args.push_back(
        pass(*Call.Object, Ctx.getLValueReferenceType(Self), HasCallback));
    if (!Method->isConst() && !isa<CXXConstructorDecl>(Method))
      Flags |= CallSubstantial *
               (Call.Args.empty() && at(Call.Object->Where).Op != Opcode::Call);
  }
  for (auto [Number, Arg] : llvm::enumerate(Call.Args)) {
    const bool IsNamed = Callee && Number < Callee->getNumParams();
    QualType Param =
        IsNamed ? Callee->getParamDecl(Number)->getType() : QualType();
    if (!Callee && Arg.IsAddress && Arg.Source && !Catalog::isObject(Arg.Type))
      Param = Ctx.getLValueReferenceType(Arg.Type);
    Args.push_back(pass(Arg, Param, HasCallback));
    // What goes to `...` is printed.
    if (Callee && !IsNamed && Callee->hasAttr<FormatAttr>())
      Args.back().How = Passing::Borrowed;
    else if (!Arg.Type.isNull() &&
             Types.libraryType(Arg.Type) != LibraryType::Text &&
             Types.libraryType(Arg.Type) != LibraryType::Other &&
             !Arg.Type->isArithmeticType() && !Arg.Type->isArrayType() &&
             at(Arg.Where).Op != Opcode::Unknown &&
             Types.mayHoldHandle(Arg.Type))
      Flags |= CallSubstantial;
  }
  if (Callee && Call.Args.empty() && !Method)
    Flags |= CallSubstantial;

  const auto *Prototype =
      Callee ? Callee->getType()->getAs<FunctionProtoType>() : nullptr;
  if (!Ctx.getLangOpts().CXXExceptions || (Callee && Callee->isExternC()) ||
      (Prototype && Prototype->hasNoexceptExceptionSpec() &&
       Prototype->getExceptionSpecType() != EST_NoexceptFalse))
    Flags |= CallCannotThrow;
  if (Method && Method->isDefaulted())
    Flags |= CallImplicit;
  if (Callee && Callee->isNoReturn())
    Flags |= CallNeverReturns;
  const Sort Of = Types.sortOf(Returned);
  // A predicate or getter without a body answers the same each time.
  int64_t Name = 0;
  if (Callee && (!Callee->hasBody() || (Flags & CallVirtual)) &&
      Args.size() <= 2 && Returned->isIntegralOrEnumerationType() &&
      Of != Sort::Status &&
      ((Method && Method->isConst()) ||
       (Of == Sort::Bool && llvm::all_of(Args, [](const Argument &A) {
          return A.How != Passing::Written;
        }))))
    Name = static_cast<int64_t>(llvm::xxh3_64bits(displayName(*Callee)) | 2) &
           ~int64_t{1};
  return call({.Type = Of,
               .Mode = Flags,
               .Site = Call.At,
               .A = Target.Function,
               .B = Target.Object,
               .Imm = Callee ? Name : 1},
              Args);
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

Callable Lowering::callable(const Operand &O, size_t NumArgs,
                            QualType FirstArg) {
  if (O.Type.isNull())
    return {};
  if (!Catalog::isObject(O.Type))
    return {value(O)};
  if (Types.libraryType(O.Type) == LibraryType::Function)
    return {load(part(O.Where, "invoker"), Sort::Pointer),
            load(storage(O.Where), Sort::Pointer)};
  const CXXRecordDecl *Class = O.Type->getAsCXXRecordDecl();
  const FunctionDecl *Body =
      Class && Class->hasDefinition() && !Types.isModelled(*Class)
          ? callOperator(*Class, NumArgs, FirstArg)
          : nullptr;
  return {Body ? functionRef(*Body) : Anything, O.Where, Body};
}

} // namespace cudaleak::lower
