// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Lowers the frame of a function: its parameters, and what a constructor or
/// destructor does besides its body.

#include "lower/Functions.h"
#include "lower/Bases.h"
#include "lower/Calls.h"
#include "lower/Initializers.h"
#include "lower/Objects.h"
#include "lower/Statements.h"

using namespace clang;

namespace cudaleak::lower {

static void bindParams(ExprLowering &B, const FunctionDecl &D) {
  const bool HasThis = B.function().is(Function::HasThis);
  if (HasThis)
    B.setSelf(B.param("", Sort::Pointer));
  for (const ParmVarDecl *P : D.parameters()) {
    const QualType Type = P->getType();
    const Reg Passed = B.param(Catalog::nameOf(P), B.Types.sortOf(Type));
    if (Type->isReferenceType() || Catalog::isObject(Type)) {
      B.bind(*P, Passed);
    } else {
      B.bind(*P, B.local(Catalog::nameOf(P)));
      B.store(B.addressOf(*P), Passed, B.Types.sortOf(Type));
    }
  }
  if (const auto *Method = dyn_cast<CXXMethodDecl>(&D);
      HasThis && Method->getParent()->isLambda() &&
      Method->getOverloadedOperator() == OO_Call)
    B.bindCaptures(*Method->getParent());
}

/// \param OnlyIf Unless it is Zero, says whether to.
static void destroyBaseAtExit(Builder &B, Reg Address, QualType Type,
                              SourceLocation Where, Reg OnlyIf,
                              Emitter::Runs When) {
  if (!B.Types.needsDestruction(Type))
    return;
  B.pushCleanup(
      [&B, Address, Type, OnlyIf, At = B.Places.at(Where)] {
        auto Destroy = [&] { destroy(B, Address, Type, At, /*IsBase=*/true); };
        OnlyIf == Zero ? Destroy() : B.when(OnlyIf, Destroy);
      },
      When);
}

/// Whether `this` is a whole object, for a class with virtual bases. Else 1.
static Reg isWhole(ExprLowering &B, const CXXRecordDecl &Class) {
  const Reg Flag = isBaseFlag(B, B.self(), &Class);
  return Flag == Zero
             ? B.constant(1)
             : B.compare(Relation::Equal, B.load(Flag, Sort::Bool), Zero);
}

static void initializeMembers(ExprLowering &B, const CXXConstructorDecl &D) {
  const CXXRecordDecl &Class = *D.getParent();
  const Reg IsWhole = isWhole(B, Class);
  for (const CXXCtorInitializer *Init : D.inits()) {
    Reg Address = B.self();
    QualType Type;
    if (const IndirectFieldDecl *Nested = Init->getIndirectMember()) {
      for (const NamedDecl *Link : Nested->chain())
        Address = B.member(Address, *cast<FieldDecl>(Link));
      Type = Nested->getType();
    } else if (const FieldDecl *Member = Init->getMember()) {
      Address = B.member(B.self(), *Member);
      Type = Member->getType();
    } else {
      Type = Init->getTypeSourceInfo()->getType();
      Address = baseOf(B, Address, Class, Type);
    }
    auto Initialize = [&] {
      const size_t Depth = B.depth();
      initialize(B, Address, Type, Init->getInit(),
                 B.Places.at(Init->getSourceLocation()));
      B.popCleanups(Depth);
    };
    const bool IsVirtual = Init->isBaseInitializer() && Init->isBaseVirtual();
    if (IsVirtual)
      B.when(IsWhole, Initialize);
    else
      Initialize();
    // What is complete is destroyed if the rest of the constructor throws.
    if (Init->isBaseInitializer())
      destroyBaseAtExit(B, Address, Type, Init->getSourceLocation(),
                        IsVirtual ? IsWhole : Zero,
                        Emitter::Runs::WhenUnwinding);
    else
      destroyAtExit(B, Address, Type, Init->getSourceLocation(),
                    Emitter::Runs::WhenUnwinding);
  }
}

static void destroyMembersAtExit(ExprLowering &B, const CXXDestructorDecl &D) {
  const CXXRecordDecl &Class = *D.getParent();
  if (Class.isUnion())
    return;
  for (const Reg IsWhole = Class.getNumVBases() ? isWhole(B, Class) : Zero;
       const CXXBaseSpecifier &Base : Class.vbases())
    destroyBaseAtExit(B, B.self(), Base.getType(), D.getLocation(), IsWhole,
                      Emitter::Runs::Always);
  for (const CXXBaseSpecifier &Base : Class.bases())
    if (!Base.isVirtual())
      destroyBaseAtExit(B, baseOf(B, B.self(), Class, Base.getType()),
                        Base.getType(), D.getLocation(), Zero,
                        Emitter::Runs::Always);
  for (const FieldDecl *Member : Class.fields())
    if (B.Types.needsDestruction(Member->getType()))
      destroyAtExit(B, B.member(B.self(), *Member), Member->getType(),
                    Member->getLocation());
}

bool lowerFunction(UnitBuilder &Whole, Function &F, const FunctionDecl &D) {
  StmtLowering Frame(Whole, F, &D);
  ExprLowering &B = Frame.expressions();
  Frame.bindResult();
  bindParams(B, D);
  if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(&D))
    initializeMembers(B, *Constructor);
  else if (const auto *Destructor = dyn_cast<CXXDestructorDecl>(&D))
    destroyMembersAtExit(B, *Destructor);

  const Stmt *Written = D.getBody();
  if (const auto *Coroutine = dyn_cast<CoroutineBodyStmt>(Written)) {
    F.Flags |= Function::Coroutine;
    Written = Coroutine->getBody();
  }
  Frame.lowerBody(*Written);
  return Frame.finish();
}

void lowerStub(UnitBuilder &Whole, Function &F, const FunctionDecl &D) {
  StmtLowering Frame(Whole, F);
  ExprLowering &B = Frame.expressions();
  F.Flags |= Function::Stub;
  Invocation Call{
      .Callee = &D, .Name = Catalog::nameOf(&D), .Result = D.getReturnType()};
  if (F.is(Function::HasResultSlot))
    Call.Into = B.param("", Sort::Pointer);
  for (const ParmVarDecl *P : D.parameters()) {
    const QualType Type = P->getType();
    Call.Args.push_back({B.param("", B.Types.sortOf(Type)),
                         Type.getNonReferenceType(),
                         Type->isReferenceType() || Catalog::isObject(Type)});
  }
  B.emit(op::Return{invoke(B, Call)});
  Frame.finish();
}

void lowerDestroy(UnitBuilder &Whole, Function &F, const CXXRecordDecl &Class) {
  StmtLowering Frame(Whole, F);
  ExprLowering &B = Frame.expressions();
  destroy(B, B.param("", Sort::Pointer), B.Ctx.getCanonicalTagType(&Class),
          F.Site);
  Frame.finish();
}

bool lowerGlobalInitializer(UnitBuilder &Whole, Function &F,
                            const VarDecl &Var) {
  StmtLowering Frame(Whole, F);
  ExprLowering &B = Frame.expressions();
  const auto Lasting = B.makeLasting(Var.getTLSKind() == VarDecl::TLS_None);
  initialize(B, B.emit(op::Global{Whole.global(Var)}), Var.getType(),
             Var.getInit(), F.Site);
  return Frame.finish();
}

void lowerGlobalDestructor(UnitBuilder &Whole, Function &F,
                           const VarDecl &Var) {
  StmtLowering Frame(Whole, F);
  ExprLowering &B = Frame.expressions();
  B.setDestroysStatic();
  destroy(B, B.emit(op::Global{Whole.global(Var)}), Var.getType(), F.Site);
  Frame.finish();
}

void lowerMentions(UnitBuilder &Whole, Function &F, const Expr &E) {
  StmtLowering Frame(Whole, F);
  ExprLowering &B = Frame.expressions();
  for (SmallVector<const Stmt *> Work{&E}; !Work.empty();) {
    const Stmt *S = Work.pop_back_val();
    if (!S || isa<LambdaExpr>(S))
      continue;
    const auto *Construct = dyn_cast<CXXConstructExpr>(S);
    const auto *Call = dyn_cast<CallExpr>(S);
    const FunctionDecl *Callee = Construct ? Construct->getConstructor()
                                 : Call    ? Call->getDirectCallee()
                                           : nullptr;
    if (Callee && (!B.Types.isModelled(*Callee) || B.Types.row(*Callee)))
      B.functionRef(*Callee);
    if (const CXXRecordDecl *Made =
            Call && Catalog::nameOf(Callee).starts_with("make_") &&
                    !Catalog::typeArgument(Call->getType(), 0).isNull()
                ? Catalog::typeArgument(Call->getType(), 0)
                      ->getAsCXXRecordDecl()
                : nullptr;
        Made && Made->hasDefinition() && !B.Types.isModelled(*Made))
      for (const CXXConstructorDecl *Constructor : Made->ctors())
        if (Constructor->isUsed())
          B.functionRef(*Constructor);
    llvm::append_range(Work, S->children());
  }
  Frame.finish();
}

} // namespace cudaleak::lower
