// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Lowers statements.

#include "lower/Lowering.h"
#include "clang/AST/Attr.h"
#include "clang/AST/StmtOpenMP.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;
using llvm::SaveAndRestore;

namespace cudaleak::lower {

/// Whether negating the condition over \p S changes one action and no other:
/// it holds a single call or `return`, and otherwise only resets variables.
static bool isOneAction(const Stmt *S) {
  const auto *Block = dyn_cast<CompoundStmt>(S);
  return !Block || llvm::count_if(Block->body(), [](const Stmt *Inner) {
                     const auto *Assignment = dyn_cast<BinaryOperator>(Inner);
                     return !Assignment ||
                            Assignment->getOpcode() != BO_Assign ||
                            !isa<IntegerLiteral, CXXNullPtrLiteralExpr,
                                 GNUNullExpr, CXXBoolLiteralExpr>(
                                Assignment->getRHS()->IgnoreParenCasts());
                   }) == 1;
}

void Lowering::scoped(const Stmt *S) {
  const SaveAndRestore Line(ScopeEnd,
                            S ? Places.line(S->getEndLoc()) : ScopeEnd);
  const size_t Depth = depth();
  if (const auto *Block = dyn_cast_or_null<CompoundStmt>(S))
    for (const Stmt *Inner : Block->body())
      statement(Inner, /*InBlock=*/true);
  else
    statement(S);
  popCleanups(Depth);
}

void Lowering::statement(const Stmt *S, bool InBlock) {
  // Labels nest as deeply as there are cases in a row.
  while (isa_and_nonnull<SwitchCase, LabelStmt, AttributedStmt>(S)) {
    if (const auto *Case = dyn_cast<SwitchCase>(S)) {
      if (const Label Entry = Cases.lookup(Case))
        place(Entry);
      S = Case->getSubStmt();
    } else if (const auto *Named = dyn_cast<LabelStmt>(S)) {
      Destination &D = destination(Named->getDecl());
      D.Depth = depth();
      placeRouted(D.To);
      S = Named->getSubStmt();
    } else {
      S = cast<AttributedStmt>(S)->getSubStmt();
    }
  }
  if (!S)
    return;
  if (const auto *E = dyn_cast<Expr>(S))
    return discard(E);

  const size_t Depth = depth();
  switch (S->getStmtClass()) {
  case Stmt::CompoundStmtClass:
    return scoped(S);
  case Stmt::DeclStmtClass:
    for (const Decl *D : cast<DeclStmt>(S)->decls()) {
      HasErrors |= D->isInvalidDecl();
      if (const auto *Var = dyn_cast<VarDecl>(D); Var && !HasErrors)
        declare(*Var);
      else if (isa<CXXRecordDecl>(D))
        Whole.collect(*D);
    }
    return;
  case Stmt::IfStmtClass:
    lowerIf(*cast<IfStmt>(S));
    break;
  case Stmt::WhileStmtClass: {
    const auto *While = cast<WhileStmt>(S);
    lowerLoop(
        While->getConditionVariableDeclStmt(), While->getCond(),
        [&] { scoped(While->getBody()); }, nullptr);
    break;
  }
  case Stmt::ForStmtClass: {
    const auto *For = cast<ForStmt>(S);
    const SaveAndRestore Line(ScopeEnd, 0U);
    statement(For->getInit());
    lowerLoop(
        For->getConditionVariableDeclStmt(), For->getCond(),
        [&] { scoped(For->getBody()); }, For->getInc());
    break;
  }
  case Stmt::DoStmtClass:
    lowerDo(*cast<DoStmt>(S));
    break;
  case Stmt::CXXForRangeStmtClass:
    lowerRangeFor(*cast<CXXForRangeStmt>(S));
    break;
  case Stmt::SwitchStmtClass:
    lowerSwitch(*cast<SwitchStmt>(S));
    break;
  case Stmt::BreakStmtClass:
    return depart(*S, Break);
  case Stmt::ContinueStmtClass:
    return depart(*S, Continue);
  case Stmt::GotoStmtClass:
    return depart(*S, destination(cast<GotoStmt>(S)->getLabel()));
  case Stmt::ReturnStmtClass:
    return lowerReturn(*cast<ReturnStmt>(S), InBlock);
  case Stmt::CXXTryStmtClass:
    return lowerTry(*cast<CXXTryStmt>(S));
  case Stmt::CapturedStmtClass:
    return scoped(cast<CapturedStmt>(S)->getCapturedStmt());
  case Stmt::IndirectGotoStmtClass:
    return lowerComputedGoto(*cast<IndirectGotoStmt>(S));
  case Stmt::CoreturnStmtClass:
    return lowerCoreturn(*cast<CoreturnStmt>(S));
  default:
    // One thread of a parallel region runs it as written.
    if (const auto *Directive = dyn_cast<OMPExecutableDirective>(S);
        Directive && Directive->hasAssociatedStmt())
      scoped(Directive->getAssociatedStmt());
  }
  popCleanups(Depth);
}

Emitter::Destination &Lowering::destination(const LabelDecl *Name) {
  Destination &D = Labels[Name];
  D.To = D.To ? D.To : label();
  return D;
}

void Lowering::depart(const Stmt &S, Destination D) {
  HasErrors |= D.To == 0;
  apply(Opcode::Mark, MarkKind::Jump, Zero, Places.at(S.getBeginLoc()));
  jump(route(D));
}

/// It may lead to any label whose address the function takes.
void Lowering::lowerComputedGoto(const IndirectGotoStmt &S) {
  const Reg Target = value(S.getTarget());
  for (SmallVector<const Stmt *> Work{Source->getBody()}; !Work.empty();) {
    const Stmt *Next = Work.pop_back_val();
    if (const auto *Taken = dyn_cast_or_null<AddrLabelExpr>(Next))
      when(compare(Operator::Equal, Target, value(Taken)),
           [&] { depart(S, destination(Taken->getLabel())); });
    else if (Next && !isa<LambdaExpr>(Next))
      llvm::append_range(Work, Next->children());
  }
  abort();
}

void Lowering::giveToPromise(const Expr *Given) {
  if (!Given)
    return;
  const Operand Result = evaluate(Given->IgnoreParenImpCasts());
  escape(value(Result));
}

void Lowering::lowerCoreturn(const CoreturnStmt &S) {
  const size_t Depth = depth();
  giveToPromise(S.getOperand());
  popCleanups(Depth);
  apply(Opcode::Mark, MarkKind::Return, Zero, Places.at(S.getBeginLoc()));
  leave(Anything);
}

void Lowering::declare(const VarDecl &Var) {
  if (Var.hasExternalStorage() || Var.hasAttr<CUDASharedAttr>())
    return;
  if (Var.isStaticLocal())
    return declareStatic(Var);

  const QualType Type = Var.getType();
  const bool IsResult = Var.isNRVOVariable() && F.is(Function::HasResultSlot);
  const size_t Depth = depth();
  const size_t FirstExtended = Extended.size();
  if (Type->isReferenceType() && Var.hasInit()) {
    const Reg Bound = address(Var.getInit());
    Variables[&Var] = Bound;
  } else {
    const Reg Address =
        IsResult ? ResultAddress
                 : slot(Var.isImplicit() ? "" : Catalog::nameOf(&Var), ScopeEnd,
                        Types.handleType(Type));
    Variables[&Var] = Address;
    // In a loop, what the last pass left in the variable is gone.
    if (!Var.hasInit() || Catalog::isObject(Type))
      apply(Opcode::Fill, FillMode::Forget, Address);
    if (Var.hasInit())
      initialize(Address, Type, Var.getInit(),
                 Types.mayHoldHandle(Type) ? Places.at(Var.getLocation()) : 0);
  }
  popCleanups(Depth);

  const Reg Address = Variables[&Var];
  for (auto [Temporary, Of] :
       llvm::to_vector(llvm::drop_begin(Extended, FirstExtended)))
    destroyAtExit(Temporary, Of, Var.getLocation());
  Extended.truncate(FirstExtended);
  destroyAtExit(Address, Type, Var.getLocation(),
                IsResult ? Runs::UnlessReturning : Runs::Always);
  if (const auto *Attribute = Var.getAttr<CleanupAttr>())
    pushCleanup([this, Attribute, Address, &Var] {
      const FunctionDecl *Callee = Attribute->getFunctionDecl();
      invoke({.Callee = Callee,
              .Name = Catalog::nameOf(Callee),
              .Args = {{Address, Ctx.getPointerType(Var.getType())}},
              .Result = Ctx.VoidTy,
              .At = Places.at(Var.getLocation()),
              .Flags = CallImplicit});
    });
  if (const auto *Bindings = dyn_cast<DecompositionDecl>(&Var))
    for (const BindingDecl *Binding : Bindings->bindings())
      if (const VarDecl *Holder = Binding->getHoldingVar())
        declare(*Holder);
}

void Lowering::declareStatic(const VarDecl &Var) {
  const Reg Address = emit({.Op = Opcode::Global, .Imm = Whole.global(Var)});
  if (!Var.hasInit() || Var.hasConstantInitialization() ||
      !Ctx.getLangOpts().CPlusPlus)
    return;
  const Reg Flag =
      emit({.Op = Opcode::Global, .Imm = Whole.initializedFlag(Var)});
  when(compare(Operator::Equal, load(Flag, Sort::Bool), Zero), [&] {
    initialize(Address, Var.getType(), Var.getInit(),
               Places.at(Var.getLocation()));
    store(Flag, constant(1), Sort::Bool);
  });
}

void Lowering::lowerIf(const IfStmt &If) {
  const SaveAndRestore Line(ScopeEnd, 0U);
  const Label After = label();
  // A chain of `else if` may be thousands long.
  for (const IfStmt *S = &If; S;) {
    statement(S->getInit());
    statement(S->getConditionVariableDeclStmt());
    const Label Then = label(), Else = label();
    if (S->isConsteval())
      jump(S->isNegatedConsteval() ? Then : Else);
    else
      test(S->getCond(), Then, Else,
           !S->getElse() && S->getThen() && isOneAction(S->getThen()));
    place(Then);
    scoped(S->getThen());
    const auto *Next = dyn_cast_or_null<IfStmt>(S->getElse());
    const bool Chains =
        Next && !Next->getInit() && !Next->getConditionVariable();
    jump(After);
    place(Else);
    if (!Chains)
      scoped(S->getElse());
    S = Chains ? Next : nullptr;
  }
  place(After);
}

void Lowering::lowerLoop(const Stmt *Condition, const Expr *Test,
                         llvm::function_ref<void()> Body, const Expr *Step) {
  const Label Header = label(), Entry = label(), After = label();
  const size_t Depth = depth();
  place(Header);
  statement(Condition);
  const SaveAndRestore OuterBreak(Break, {After, Depth});
  const SaveAndRestore OuterContinue(Continue, {label(), depth()});
  const std::optional<Reg> Known =
      Test ? folded(*Test->IgnoreParenImpCasts()) : constant(1);
  if (!Known || *Known == Zero || at(*Known).Op != Opcode::Const) {
    test(Test, Entry, route(Break));
    setLoopTest(Header, Entry, After);
  }
  place(Entry);
  Body();
  place(Continue.To);
  if (Step)
    discard(Step);
  popCleanups(Depth);
  jump(Header);
  place(After);
}

void Lowering::lowerDo(const DoStmt &S) {
  const Label Header = label(), Again = label();
  const SaveAndRestore OuterBreak(Break, {label(), depth()});
  const SaveAndRestore OuterContinue(Continue, {label(), depth()});
  place(Header);
  scoped(S.getBody());
  place(Continue.To);
  if (folded(*S.getCond()->IgnoreParenImpCasts()) != Zero) {
    test(S.getCond(), Again, Break.To);
    place(Again);
    jump(Header);
  }
  place(Break.To);
}

void Lowering::lowerRangeFor(const CXXForRangeStmt &S) {
  const SaveAndRestore Line(ScopeEnd, 0U);
  statement(S.getInit());
  statement(S.getRangeStmt());
  if (!S.getCond()) {
    // The range is dependent, so its elements are unknown.
    escape(Variables.lookup(cast<VarDecl>(S.getRangeStmt()->getSingleDecl())));
    Variables[S.getLoopVariable()] = unknown(Sort::Pointer);
    const SaveAndRestore OuterBreak(Break, {label(), depth()});
    const SaveAndRestore OuterContinue(Continue, Break);
    scoped(S.getBody());
    return place(Break.To);
  }
  statement(S.getBeginStmt());
  statement(S.getEndStmt());
  lowerLoop(
      nullptr, S.getCond(),
      [&] {
        const size_t Depth = depth();
        statement(S.getLoopVarStmt());
        scoped(S.getBody());
        popCleanups(Depth);
      },
      S.getInc());
}

void Lowering::lowerSwitch(const SwitchStmt &S) {
  statement(S.getInit());
  statement(S.getConditionVariableDeclStmt());
  const size_t Depth = depth();
  const Reg Tested = value(S.getCond());
  popCleanups(Depth);
  const SaveAndRestore OuterBreak(Break, {label(), depth()});
  Label Otherwise = Break.To;
  for (const SwitchCase *Case = S.getSwitchCaseList(); Case;
       Case = Case->getNextSwitchCase()) {
    const Label Entry = Cases[Case] = label();
    const auto *Valued = dyn_cast<CaseStmt>(Case);
    if (!Valued) {
      Otherwise = Entry;
      continue;
    }
    const Label Next = label();
    const Reg Low = value(Valued->getLHS());
    branch(Valued->getRHS()
               ? arith(Operator::And, compare(Operator::LessEqual, Low, Tested),
                       compare(Operator::LessEqual, Tested,
                               value(Valued->getRHS())))
               : compare(Operator::Equal, Tested, Low),
           Entry, Next);
    place(Next);
  }
  // An enumeration is taken to hold one of its enumerators.
  if (Otherwise == Break.To && S.isAllEnumCasesCovered() &&
      S.getSwitchCaseList())
    Otherwise = Cases[S.getSwitchCaseList()];
  jump(Otherwise);
  scoped(S.getBody());
  place(Break.To);
}

void Lowering::noteSkip(const Expr *Code) {
  const Expr *Bare = Code->IgnoreParenImpCasts();
  const auto *Name = dyn_cast<DeclRefExpr>(Bare);
  const bool SaysSo =
      Name && isa<EnumConstantDecl>(Name->getDecl()) &&
      (Name->getDecl()->getName().contains_insensitive("skip") ||
       Name->getDecl()->getName().contains_insensitive("waive"));
  const std::optional<Reg> Known = SaysSo ? std::nullopt : folded(*Bare);
  if (SaysSo ||
      (Known && at(*Known).Op == Opcode::Const && at(*Known).Imm == SkipCode))
    apply(Opcode::Mark, MarkKind::Skip);
}

void Lowering::lowerReturn(const ReturnStmt &S, bool InBlock) {
  const size_t Depth = depth();
  const Expr *Given = S.getRetValue();
  const VarDecl *InPlace = S.getNRVOCandidate();
  Reg Value = Zero;
  if (!Given ||
      (InPlace && InPlace->isNRVOVariable() && F.is(Function::HasResultSlot))) {
    Value = Zero;
  } else if (F.is(Function::HasResultSlot)) {
    const Expr *Bare = Given->IgnoreUnlessSpelledInSource();
    const auto *Maker = dyn_cast<CallExpr>(Bare);
    if (Maker && Maker->getNumArgs() == 0 &&
        isOneOf(Catalog::nameOf(Maker->getDirectCallee()).lower(),
                {"ok", "okstatus", "success", "assertionsuccess"}))
      apply(Opcode::Mark, MarkKind::Success);
    else if (isa<CXXNullPtrLiteralExpr>(Bare) ||
             Catalog::nameOf(Bare->getType()->getAsCXXRecordDecl()) ==
                 "nullopt_t")
      apply(Opcode::Mark, MarkKind::Failure);
    else if (const auto *List = dyn_cast<InitListExpr>(Bare);
             List && List->getNumInits() > 0)
      noteSkip(List->getInit(0));
    initialize(ResultAddress, Source->getReturnType(), Given,
               Places.at(S.getBeginLoc()));
  } else if (Source && Source->getReturnType()->isReferenceType()) {
    Value = address(Given);
  } else {
    noteSkip(Given);
    Value = value(Given);
  }
  popCleanups(Depth);
  const SiteId At = Places.at(S.getBeginLoc());
  if (onlyInertCleanups())
    Places.allowStatementBefore(At, S, InBlock);
  apply(Opcode::Mark, MarkKind::Return, Zero, At);
  leave(Value);
}

void Lowering::lowerTry(const CXXTryStmt &S) {
  const Label Dispatch = label(), After = label();
  const int64_t Number = NumTries++;
  apply(Opcode::Mark, MarkKind::Try, Zero, 0, Number);
  {
    const SaveAndRestore Outer(Handler,
                               {Dispatch, depth(), Destination::Unwind});
    scoped(S.getTryBlock());
  }
  jump(After);

  place(Dispatch);
  for (unsigned I = 0; I < S.getNumHandlers(); ++I) {
    const CXXCatchStmt &Catch = *S.getHandler(I);
    const Label Entry = label(), Next = label();
    if (const VarDecl *Caught = Catch.getExceptionDecl()) {
      const QualType Type = Caught->getType().getNonReferenceType();
      const bool IsRoot =
          Catalog::nameOf(Type->getAsCXXRecordDecl()) == "exception";
      branch(apply(Opcode::Catches, IsRoot, Zero, 0,
                   static_cast<int64_t>(Catalog::typeHash(Type))),
             Entry, Next);
      place(Entry);
      Variables[Caught] = unknown(Sort::Pointer);
    }
    apply(Opcode::Mark, MarkKind::Handler, Zero, Places.at(Catch.getCatchLoc()),
          Number);
    scoped(Catch.getHandlerBlock());
    // The handlers of a constructor's or destructor's own `try` rethrow.
    if (F.is(Function::Constructor | Function::Destructor) &&
        Source->getBody() == &S)
      raise(0, Places.at(Catch.getEndLoc()));
    jump(After);
    place(Next);
  }
  jump(route(Handler));
  place(After);
}

} // namespace cudaleak::lower
