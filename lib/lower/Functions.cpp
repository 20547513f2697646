// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Lowers the frame of a function: its parameters, what a constructor or
/// destructor does besides its body, and its way out.

#include "lower/Lowering.h"

using namespace clang;

namespace cudaleak::lower {

Reg Lowering::param(StringRef Name, Sort Of) {
  F.Params.emplace_back(Name);
  return emit({.Op = Opcode::Param,
               .Type = Of,
               .Imm = static_cast<int64_t>(F.Params.size() - 1)});
}

void Lowering::bindParams(const FunctionDecl &D) {
  if (F.is(Function::HasResultSlot))
    ResultAddress = param("", Sort::Pointer);
  else if (F.is(Function::ReturnsValue))
    ResultAddress = slot();
  if (F.is(Function::HasThis))
    This = param("", Sort::Pointer);

  for (const ParmVarDecl *P : D.parameters()) {
    const QualType Type = P->getType();
    const Reg Passed = param(Catalog::nameOf(P), Types.sortOf(Type));
    if (Type->isReferenceType() || Catalog::isObject(Type)) {
      Variables[P] = Passed;
    } else {
      Variables[P] = slot(Catalog::nameOf(P));
      store(Variables[P], Passed, Types.sortOf(Type));
    }
  }

  const auto *Method = dyn_cast<CXXMethodDecl>(&D);
  if (!Method || !Method->getParent()->isLambda() || !F.is(Function::HasThis) ||
      Method->getOverloadedOperator() != OO_Call)
    return;
  const CXXRecordDecl &Class = *Method->getParent();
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

void Lowering::initializeMembers(const CXXConstructorDecl &D) {
  for (const CXXCtorInitializer *Init : D.inits()) {
    Reg Address = This;
    QualType Type;
    if (const IndirectFieldDecl *Nested = Init->getIndirectMember()) {
      for (const NamedDecl *Link : Nested->chain())
        Address = member(Address, *cast<FieldDecl>(Link));
      Type = Nested->getType();
    } else if (const FieldDecl *Member = Init->getMember()) {
      Address = member(This, *Member);
      Type = Member->getType();
    } else {
      Type = Init->getTypeSourceInfo()->getType();
    }
    const size_t Depth = depth();
    initialize(Address, Type, Init->getInit(),
               Places.at(Init->getSourceLocation()));
    popCleanups(Depth);
    // What is complete is destroyed if the rest of the constructor throws.
    destroyAtExit(Address, Type, Init->getSourceLocation(),
                  Runs::WhenUnwinding);
  }
}

void Lowering::destroyMembersAtExit(const CXXDestructorDecl &D) {
  const CXXRecordDecl &Class = *D.getParent();
  if (Class.isUnion())
    return;
  for (const CXXBaseSpecifier &Base : Class.bases())
    destroyAtExit(This, Base.getType(), D.getLocation());
  for (const FieldDecl *Member : Class.fields())
    if (needsDestruction(Member->getType()))
      destroyAtExit(member(This, *Member), Member->getType(),
                    Member->getLocation());
}

void Lowering::leave(Reg Value) {
  const Label Next = route(Exit);
  if (Next == Exit.To) {
    emit({.Op = Opcode::Return, .A = Value});
    return;
  }
  if (F.is(Function::ReturnsValue))
    store(ResultAddress, Value, F.Result);
  jump(Next);
}

bool Lowering::end() {
  popCleanups(0);
  if (Exit.To != 0)
    place(Exit.To);
  emit({.Op = Opcode::Return,
        .A = F.is(Function::ReturnsValue) && ResultAddress != Zero
                 ? load(ResultAddress, F.Result)
                 : Zero});
  finish();
  return !HasErrors;
}

bool Lowering::lowerFunction(const FunctionDecl &D) {
  Source = &D;
  Exit = {label(), 0, Destination::Return};
  bindParams(D);
  if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(&D))
    initializeMembers(*Constructor);
  else if (const auto *Destructor = dyn_cast<CXXDestructorDecl>(&D))
    destroyMembersAtExit(*Destructor);

  const Stmt *Written = D.getBody();
  if (const auto *Coroutine = dyn_cast<CoroutineBodyStmt>(Written)) {
    F.Flags |= Function::Coroutine;
    Written = Coroutine->getBody();
  }

  for (SmallVector<const Stmt *> Work{Written}; !Work.empty();) {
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

  // The end of the body is one more `return`, so its scope is left open.
  const auto *Body = dyn_cast<CompoundStmt>(Written);
  const SourceLocation Brace = Written->getEndLoc();
  ScopeEnd = Places.line(Brace);
  if (Body && !Body->body_empty()) {
    for (const Stmt *S : Body->body()) {
      InLastStatement = S == Body->body_back() && isa<Expr>(S);
      statement(S, /*InBlock=*/true);
    }
    InLastStatement = false;
  } else {
    statement(Written);
  }
  const SiteId At = Places.at(Brace);
  if (Body && onlyInertCleanups())
    Places.allowStatementAtEnd(At, *Body);
  apply(Opcode::Mark, MarkKind::Return, Zero, At, /*Imm=*/1);
  if (F.is(Function::ReturnsValue))
    store(ResultAddress, D.isMain() ? Zero : Anything, F.Result);
  return end();
}

void Lowering::lowerStub(const FunctionDecl &D) {
  F.Flags |= Function::Stub;
  Invocation Call{
      .Callee = &D, .Name = Catalog::nameOf(&D), .Result = D.getReturnType()};
  if (F.is(Function::HasResultSlot))
    Call.Into = param("", Sort::Pointer);
  for (const ParmVarDecl *P : D.parameters()) {
    const QualType Type = P->getType();
    Call.Args.push_back({param("", Types.sortOf(Type)),
                         Type.getNonReferenceType(),
                         Type->isReferenceType() || Catalog::isObject(Type)});
  }
  emit({.Op = Opcode::Return, .A = invoke(Call)});
  end();
}

void Lowering::lowerDestroy(const CXXRecordDecl &Class) {
  destroy(param("", Sort::Pointer), Ctx.getCanonicalTagType(&Class), F.Site);
  end();
}

bool Lowering::lowerGlobalInitializer(const VarDecl &Var) {
  initialize(emit({.Op = Opcode::Global, .Imm = Whole.global(Var)}),
             Var.getType(), Var.getInit(), F.Site);
  return end();
}

void Lowering::lowerGlobalDestructor(const VarDecl &Var) {
  DestroysContents = true;
  destroy(emit({.Op = Opcode::Global, .Imm = Whole.global(Var)}), Var.getType(),
          F.Site);
  end();
}

void Lowering::lowerMentions(const Expr &E) {
  for (SmallVector<const Stmt *> Work{&E}; !Work.empty();) {
    const Stmt *S = Work.pop_back_val();
    if (!S || isa<LambdaExpr>(S))
      continue;
    const auto *Construct = dyn_cast<CXXConstructExpr>(S);
    const auto *Call = dyn_cast<CallExpr>(S);
    const FunctionDecl *Callee = Construct ? Construct->getConstructor()
                                 : Call    ? Call->getDirectCallee()
                                           : nullptr;
    if (Callee && (!Types.isModelled(*Callee) || Types.row(*Callee)))
      functionRef(*Callee);
    if (const CXXRecordDecl *Made =
            Call && Catalog::nameOf(Callee).starts_with("make_") &&
                    !Catalog::typeArgument(Call->getType(), 0).isNull()
                ? Catalog::typeArgument(Call->getType(), 0)
                      ->getAsCXXRecordDecl()
                : nullptr;
        Made && Made->hasDefinition() && !Types.isModelled(*Made))
      for (const CXXConstructorDecl *Constructor : Made->ctors())
        if (Constructor->isUsed())
          functionRef(*Constructor);
    llvm::append_range(Work, S->children());
  }
  end();
}

} // namespace cudaleak::lower
