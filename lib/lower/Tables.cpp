// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Tells allocators from other interfaces by their types.

#include "lower/Tables.h"
#include "lower/Identity.h"
#include "lower/UnitBuilder.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/ExprCXX.h"

namespace cudaleak::lower {

using namespace clang;

static const FunctionProtoType *prototypeOf(const ValueDecl &D) {
  const QualType T = D.getType();
  return (T->isFunctionPointerType() ? T->getPointeeType() : T)
      ->getAs<FunctionProtoType>();
}

static bool isBoxed(QualType T, Catalog &Types) {
  return Types.libraryType(T) == LibraryType::Pointer &&
         !T->isReferenceType() &&
         Types.provenance(*T->getAsCXXRecordDecl()) == Provenance::Toolkit;
}

static bool isMutableHandle(QualType T, Catalog &Types) {
  return (Types.looksLikeHandle(T) || isBoxed(T, Types)) &&
         !(T->isPointerType() && T->getPointeeType().isConstQualified());
}

/// The type of the handle that a function may hand out, or null.
static QualType handedOut(const ValueDecl &D, Catalog &Types) {
  const FunctionProtoType *Prototype = prototypeOf(D);
  if (!Prototype || Prototype->isDependentType())
    return {};
  if (isMutableHandle(Prototype->getReturnType(), Types))
    return Prototype->getReturnType();
  for (const QualType Param : Prototype->param_types())
    if (Param->isPointerOrReferenceType() &&
        !Param->getPointeeType().isConstQualified() &&
        isMutableHandle(Param->getPointeeType(), Types))
      return Param->getPointeeType();
  return {};
}

ArrayRef<QualType> Tables::handedOutBy(const RecordDecl &Struct) {
  auto [Known, IsNew] = Types.try_emplace(&Struct);
  if (IsNew)
    for (const Decl *Member : Struct.decls())
      if (isa<CXXMethodDecl, FieldDecl>(Member))
        if (const QualType T = handedOut(*cast<ValueDecl>(Member), Whole.Types);
            !T.isNull())
          Known->second.push_back(T);
  return Known->second;
}

uint32_t Tables::takenBack(const ValueDecl &D, const RecordDecl &In) {
  const FunctionProtoType *Prototype = prototypeOf(D);
  if (!Prototype || isa<CXXConstructorDecl>(D) ||
      !handedOut(D, Whole.Types).isNull())
    return 0;
  uint32_t Params = 0;
  for (const QualType Given : handedOutBy(In))
    for (auto [Number, Param] : llvm::enumerate(
             Prototype->param_types().take_front(Function::MaxHandleParams)))
      Params |= uint32_t{Whole.Ctx.hasSameUnqualifiedType(Given, Param)}
                << Number;
  return Params;
}

uint32_t Tables::interfaceOf(const ValueDecl &D) {
  const auto *Method = dyn_cast<CXXMethodDecl>(&D);
  if (Method ? !Method->isVirtual() : !D.getType()->isFunctionPointerType())
    return 0;
  if (Method && Method->size_overridden_methods() > 0)
    return interfaceOf(**Method->begin_overridden_methods());
  const auto &In = *cast<RecordDecl>(D.getDeclContext());
  if (!D.getIdentifier() || Whole.Types.isModelled(In) ||
      (handedOut(D, Whole.Types).isNull() && takenBack(D, In) == 0))
    return 0;
  auto &All = Whole.U.Interfaces;
  auto [Known, IsNew] =
      Interfaces.try_emplace(D.getCanonicalDecl(), All.size());
  if (IsNew)
    All.push_back({identityOf(In) + hashUSR(D), D.getName().str()});
  return Known->second;
}

/// \param NumHidden How many parameters come before the declared ones.
Entry Tables::describe(const ValueDecl &D, const RecordDecl &In,
                       unsigned NumHidden) {
  const QualType Given = handedOut(D, Whole.Types);
  const uint32_t Params = takenBack(D, In);
  Entry Result{.Implements = interfaceOf(D),
               .TakesBack = Params << NumHidden,
               .HandsOut = !Given.isNull(),
               .IsBoxed = !Given.isNull() && isBoxed(Given, Whole.Types),
               .IsDeallocate = Catalog::nameOf(&D).starts_with("deallocate") ||
                               Catalog::nameOf(&D) == "do_deallocate"};
  if (!Result.HandsOut && Params == 0)
    return Result;
  for (auto [Number, Param] :
       llvm::enumerate(prototypeOf(D)->param_types().take_front(
           Function::MaxHandleParams))) {
    if (Params >> Number & 1)
      Result.IsBoxed |= isBoxed(Param, Whole.Types);
    else if (!Result.HandsOut || !Param->isPointerOrReferenceType() ||
             !Whole.Ctx.hasSameType(Param->getPointeeType(), Given))
      Result.Shape = Result.Shape * 31 + Catalog::typeHash(Param);
  }
  return Result;
}

void Tables::addMethodsOf(const CXXRecordDecl &Class) {
  if (Class.isLambda() || !Classes.insert(&Class).second)
    return;
  for (const CXXMethodDecl *Method : Class.methods()) {
    if (!Method->isUserProvided() || Method->isPureVirtual() ||
        Catalog::isDeviceOnly(*Method))
      continue;
    Entry New = describe(*Method, Class,
                         Method->isImplicitObjectMemberFunction() +
                             Catalog::isObject(Method->getReturnType()));
    // One that has no body here matters only as a way to give a handle back.
    if (New.TakesBack == 0 &&
        !(Method->hasBody() && (New.HandsOut || New.Implements)))
      continue;
    New.Table = identityOf(Class);
    New.Function = Whole.function(*Method);
    New.IsMethod = true;
    Whole.U.Entries.push_back(New);
  }
}

void Tables::add(uint64_t Table, const FieldDecl &Member, const Expr *Value) {
  if (!Value || !Member.getType()->isFunctionPointerType())
    return;
  Value = Value->IgnoreParenCasts();
  if (const auto *Taken = dyn_cast<UnaryOperator>(Value))
    Value = Taken->getSubExpr()->IgnoreParenCasts();
  const auto *Name = dyn_cast<DeclRefExpr>(Value);
  const auto *F = Name ? dyn_cast<FunctionDecl>(Name->getDecl()) : nullptr;
  if (!F || Catalog::isDeviceOnly(*F))
    return;
  Entry New = describe(Member, *Member.getParent(), 0);
  New.Table = Table;
  New.Function = Whole.function(*F);
  Whole.U.Entries.push_back(New);
}

void Tables::addStoredFunctions(const Stmt *Root, const NamedDecl &In) {
  std::optional<uint64_t> Id;
  auto Table = [&](uint64_t Number) {
    return (Id ? *Id : Id.emplace(identityOf(In))) + Number;
  };
  uint64_t NumLists = 0;
  for (SmallVector<const Stmt *> Work{Root}; !Work.empty();) {
    const Stmt *S = Work.pop_back_val();
    if (!S || isa<LambdaExpr>(S))
      continue;
    const auto *List = dyn_cast<InitListExpr>(S);
    const auto *Assignment = dyn_cast<BinaryOperator>(S);
    if (const RecordDecl *Struct = List && !List->getType().isNull()
                                       ? List->getType()->getAsRecordDecl()
                                       : nullptr;
        Struct && !Struct->isUnion()) {
      const auto *Class = dyn_cast<CXXRecordDecl>(Struct);
      ++NumLists;
      for (auto [Member, Init] :
           llvm::zip(Struct->fields(),
                     llvm::drop_begin(List->inits(),
                                      std::min(Class ? Class->getNumBases() : 0,
                                               List->getNumInits()))))
        if (Member->getType()->isFunctionPointerType())
          add(Table(NumLists), *Member, Init);
    } else if (Assignment && Assignment->getOpcode() == BO_Assign) {
      const auto *To =
          dyn_cast<MemberExpr>(Assignment->getLHS()->IgnoreParens());
      if (const auto *Member =
              To ? dyn_cast<FieldDecl>(To->getMemberDecl()) : nullptr;
          Member && Member->getType()->isFunctionPointerType())
        add(Table(0), *Member, Assignment->getRHS());
    }
    llvm::append_range(Work, S->children());
  }
}

} // namespace cudaleak::lower
