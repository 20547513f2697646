// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Turns statements into labels, jumps and cleanups.

#include "lower/Statements.h"
#include "lower/Calls.h"
#include "lower/Initializers.h"
#include "lower/Libraries.h"
#include "lower/Objects.h"
#include "clang/AST/Attr.h"
#include "clang/AST/StmtOpenMP.h"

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

static void declareStatic(ExprLowering &B, const VarDecl &Var) {
  const Reg Address = B.emit(op::Global{B.Whole.global(Var)});
  if (!Var.hasInit() || Var.hasConstantInitialization() ||
      !B.Ctx.getLangOpts().CPlusPlus)
    return;
  const Reg Flag = B.emit(op::Global{B.Whole.initializedFlag(Var)});
  B.when(B.compare(Relation::Equal, B.load(Flag, Sort::Bool), Zero), [&] {
    const auto Lasting = B.makeLasting(Var.getTLSKind() == VarDecl::TLS_None);
    initialize(B, Address, Var.getType(), Var.getInit(),
               B.Places.at(Var.getLocation()));
    B.store(Flag, B.constant(1), Sort::Bool);
  });
}

StmtLowering::StmtLowering(UnitBuilder &Whole, Function &F,
                           const FunctionDecl *Source)
    : B(Whole, F, Source, [this](const Stmt *S) { statement(S); }) {}

void StmtLowering::bindResult() {
  Exit = {B.label(), 0, Destination::Return};
  if (B.function().is(Function::HasResultSlot))
    ResultAddress = B.param("", Sort::Pointer);
  else if (B.function().is(Function::ReturnsValue))
    ResultAddress = B.local();
}

void StmtLowering::lowerBody(const Stmt &Written) {
  const auto *Body = dyn_cast<CompoundStmt>(&Written);
  const SourceLocation Brace = Written.getEndLoc();
  ScopeEnd = B.Places.line(Brace);
  if (Body && !Body->body_empty()) {
    for (const Stmt *S : Body->body()) {
      B.setInLastStatement(S == Body->body_back() && isa<Expr>(S));
      statement(S, /*InBlock=*/true);
    }
    B.setInLastStatement(false);
  } else {
    statement(&Written);
  }
  const SiteId At = B.Places.at(Brace);
  if (Body && B.onlyInertCleanups())
    B.Places.allowStatementAtEnd(At, *Body);
  B.mark(Event::End, At);
  if (B.function().is(Function::ReturnsValue))
    B.store(ResultAddress, B.function().is(Function::Main) ? Zero : Anything,
            B.function().Result);
}

void StmtLowering::scoped(const Stmt *S) {
  const SaveAndRestore Line(ScopeEnd,
                            S ? B.Places.line(S->getEndLoc()) : ScopeEnd);
  const size_t Depth = B.depth();
  if (const auto *Block = dyn_cast_or_null<CompoundStmt>(S))
    for (const Stmt *Inner : Block->body())
      statement(Inner, /*InBlock=*/true);
  else
    statement(S);
  B.popCleanups(Depth);
}

void StmtLowering::statement(const Stmt *S, bool InBlock) {
  // Labels nest as deeply as there are cases in a row.
  while (isa_and_nonnull<SwitchCase, LabelStmt, AttributedStmt>(S)) {
    if (const auto *Case = dyn_cast<SwitchCase>(S)) {
      if (const Label Entry = Cases.lookup(Case))
        B.place(Entry);
      S = Case->getSubStmt();
    } else if (const auto *Named = dyn_cast<LabelStmt>(S)) {
      Destination &D = destination(Named->getDecl());
      D.Depth = B.depth();
      B.placeRouted(D.To);
      S = Named->getSubStmt();
    } else {
      S = cast<AttributedStmt>(S)->getSubStmt();
    }
  }
  if (!S)
    return;
  if (const auto *E = dyn_cast<Expr>(S))
    return B.discard(E);

  const size_t Depth = B.depth();
  switch (S->getStmtClass()) {
  case Stmt::CompoundStmtClass:
    return scoped(S);
  case Stmt::DeclStmtClass:
    for (const Decl *D : cast<DeclStmt>(S)->decls()) {
      if (D->isInvalidDecl())
        B.noteError();
      if (const auto *Var = dyn_cast<VarDecl>(D); Var && !B.hasErrors())
        declare(*Var);
      else if (isa<CXXRecordDecl>(D))
        B.Whole.collect(*D);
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
  B.popCleanups(Depth);
}

Emitter::Destination &StmtLowering::destination(const LabelDecl *Name) {
  Destination &D = Labels[Name];
  D.To = D.To ? D.To : B.label();
  return D;
}

void StmtLowering::depart(const Stmt &S, Destination D) {
  if (D.To == 0)
    B.noteError();
  B.mark(Event::Jump, B.Places.at(S.getBeginLoc()));
  B.jump(B.route(D));
}

/// It may lead to any label whose address the function takes.
void StmtLowering::lowerComputedGoto(const IndirectGotoStmt &S) {
  const Reg Target = B.value(S.getTarget());
  for (SmallVector<const Stmt *> Work{B.source()->getBody()}; !Work.empty();) {
    const Stmt *Next = Work.pop_back_val();
    if (const auto *Taken = dyn_cast_or_null<AddrLabelExpr>(Next))
      B.when(B.compare(Relation::Equal, Target, B.value(Taken)),
             [&] { depart(S, destination(Taken->getLabel())); });
    else if (Next && !isa<LambdaExpr>(Next))
      llvm::append_range(Work, Next->children());
  }
  B.abort();
}

void StmtLowering::lowerCoreturn(const CoreturnStmt &S) {
  const size_t Depth = B.depth();
  giveToPromise(B, S.getOperand());
  B.popCleanups(Depth);
  B.mark(Event::Return, B.Places.at(S.getBeginLoc()));
  leave(Anything);
}

void StmtLowering::declare(const VarDecl &Var) {
  if (Var.hasExternalStorage() || Var.hasAttr<CUDASharedAttr>())
    return;
  if (Var.isStaticLocal())
    return declareStatic(B, Var);

  const QualType Type = Var.getType();
  const bool IsResult =
      Var.isNRVOVariable() && B.function().is(Function::HasResultSlot);
  const size_t Depth = B.depth();
  const auto Extended = B.extendedBy([&] {
    if (Type->isReferenceType() && Var.hasInit()) {
      B.bind(Var, B.address(Var.getInit()));
    } else {
      const Reg Address =
          IsResult ? ResultAddress
                   : B.local(Var.isImplicit() ? "" : Catalog::nameOf(&Var),
                             ScopeEnd, B.Types.handleType(Type));
      B.bind(Var, Address);
      B.noteVariable(Var, Address);
      // In a loop, what the last pass left in the variable is gone.
      if (!Var.hasInit() || Catalog::isObject(Type))
        B.fill(Address, FillMode::Forget);
      if (Var.hasInit())
        initialize(B, Address, Type, Var.getInit(),
                   B.Types.mayHoldHandle(Type) ? B.Places.at(Var.getLocation())
                                               : 0);
    }
  });
  B.popCleanups(Depth);

  const Reg Address = B.addressOf(Var);
  for (auto [Temporary, Of] : Extended)
    destroyAtExit(B, Temporary, Of, Var.getLocation());
  destroyAtExit(B, Address, Type, Var.getLocation(),
                IsResult ? Emitter::Runs::UnlessReturning
                         : Emitter::Runs::Always);
  if (const auto *Attribute = Var.getAttr<CleanupAttr>())
    B.pushCleanup([this, Attribute, Address, &Var] {
      const FunctionDecl *Callee = Attribute->getFunctionDecl();
      invoke(B, {.Callee = Callee,
                 .Name = Catalog::nameOf(Callee),
                 .Args = {{Address, B.Ctx.getPointerType(Var.getType())}},
                 .Result = B.Ctx.VoidTy,
                 .At = B.Places.at(Var.getLocation()),
                 .Flags = CallImplicit});
    });
  if (const auto *Bindings = dyn_cast<DecompositionDecl>(&Var))
    for (const BindingDecl *Binding : Bindings->bindings())
      if (const VarDecl *Holder = Binding->getHoldingVar())
        declare(*Holder);
}

void StmtLowering::lowerIf(const IfStmt &If) {
  const SaveAndRestore Line(ScopeEnd, 0U);
  const Label After = B.label();
  // A chain of `else if` may be thousands long.
  for (const IfStmt *S = &If; S;) {
    statement(S->getInit());
    statement(S->getConditionVariableDeclStmt());
    const Label Then = B.label(), Else = B.label();
    if (S->isConsteval())
      B.jump(S->isNegatedConsteval() ? Then : Else);
    else
      B.test(S->getCond(), Then, Else,
             !S->getElse() && S->getThen() && isOneAction(S->getThen()));
    B.place(Then);
    scoped(S->getThen());
    const auto *Next = dyn_cast_or_null<IfStmt>(S->getElse());
    const bool Chains =
        Next && !Next->getInit() && !Next->getConditionVariable();
    B.jump(After);
    B.place(Else);
    if (!Chains)
      scoped(S->getElse());
    S = Chains ? Next : nullptr;
  }
  B.place(After);
}

void StmtLowering::lowerLoop(const Stmt *Condition, const Expr *Test,
                             llvm::function_ref<void()> Body,
                             const Expr *Step) {
  const Label Header = B.label(), Entry = B.label(), After = B.label();
  const size_t Depth = B.depth();
  B.place(Header);
  statement(Condition);
  const SaveAndRestore OuterBreak(Break, {After, Depth});
  const SaveAndRestore OuterContinue(Continue, {B.label(), B.depth()});
  const std::optional<Reg> Known =
      Test ? B.folded(*Test->IgnoreParenImpCasts()) : B.constant(1);
  if (!Known || *Known == Zero || !B.at(*Known).is<op::Const>()) {
    B.test(Test, Entry, B.route(Break));
    B.setLoopTest(Header, Entry, After);
  }
  B.place(Entry);
  Body();
  B.place(Continue.To);
  if (Step)
    B.discard(Step);
  B.popCleanups(Depth);
  B.jump(Header);
  B.place(After);
}

void StmtLowering::lowerDo(const DoStmt &S) {
  const Label Header = B.label(), Again = B.label();
  const SaveAndRestore OuterBreak(Break, {B.label(), B.depth()});
  const SaveAndRestore OuterContinue(Continue, {B.label(), B.depth()});
  B.place(Header);
  scoped(S.getBody());
  B.place(Continue.To);
  if (B.folded(*S.getCond()->IgnoreParenImpCasts()) != Zero) {
    B.test(S.getCond(), Again, Break.To);
    B.place(Again);
    B.jump(Header);
  }
  B.place(Break.To);
}

void StmtLowering::lowerRangeFor(const CXXForRangeStmt &S) {
  const SaveAndRestore Line(ScopeEnd, 0U);
  statement(S.getInit());
  statement(S.getRangeStmt());
  if (!S.getCond()) {
    // The range is dependent, so its elements are unknown.
    B.escape(B.addressOf(*cast<VarDecl>(S.getRangeStmt()->getSingleDecl())),
             Reason::DependentType, B.Places.at(S.getBeginLoc()));
    B.bind(*S.getLoopVariable(), B.unknown(Sort::Pointer));
    const SaveAndRestore OuterBreak(Break, {B.label(), B.depth()});
    const SaveAndRestore OuterContinue(Continue, Break);
    scoped(S.getBody());
    return B.place(Break.To);
  }
  statement(S.getBeginStmt());
  statement(S.getEndStmt());
  lowerLoop(
      nullptr, S.getCond(),
      [&] {
        const size_t Depth = B.depth();
        statement(S.getLoopVarStmt());
        scoped(S.getBody());
        B.popCleanups(Depth);
      },
      S.getInc());
}

void StmtLowering::lowerSwitch(const SwitchStmt &S) {
  statement(S.getInit());
  statement(S.getConditionVariableDeclStmt());
  const size_t Depth = B.depth();
  const Reg Tested = B.value(S.getCond());
  B.popCleanups(Depth);
  const SaveAndRestore OuterBreak(Break, {B.label(), B.depth()});
  Label Otherwise = Break.To;
  for (const SwitchCase *Case = S.getSwitchCaseList(); Case;
       Case = Case->getNextSwitchCase()) {
    const Label Entry = Cases[Case] = B.label();
    const auto *Valued = dyn_cast<CaseStmt>(Case);
    if (!Valued) {
      Otherwise = Entry;
      continue;
    }
    const Label Next = B.label();
    const Reg Low = B.value(Valued->getLHS());
    B.branch(Valued->getRHS()
                 ? B.arith(Operator::And,
                           B.compare(Relation::LessEqual, Low, Tested),
                           B.compare(Relation::LessEqual, Tested,
                                     B.value(Valued->getRHS())))
                 : B.compare(Relation::Equal, Tested, Low),
             Entry, Next);
    B.place(Next);
  }
  // An enumeration is taken to hold one of its enumerators.
  if (Otherwise == Break.To && S.isAllEnumCasesCovered() &&
      S.getSwitchCaseList())
    Otherwise = Cases[S.getSwitchCaseList()];
  B.jump(Otherwise);
  scoped(S.getBody());
  B.place(Break.To);
}

void StmtLowering::lowerReturn(const ReturnStmt &S, bool InBlock) {
  const size_t Depth = B.depth();
  const Expr *Given = S.getRetValue();
  const VarDecl *InPlace = S.getNRVOCandidate();
  Reg Value = Zero;
  if (!Given || (InPlace && InPlace->isNRVOVariable() &&
                 B.function().is(Function::HasResultSlot))) {
    Value = Zero;
  } else if (B.function().is(Function::HasResultSlot)) {
    B.Whole.Modelled.markResultObject(B, *Given);
    initialize(B, ResultAddress, B.source()->getReturnType(), Given,
               B.Places.at(S.getBeginLoc()));
  } else if (B.source()->getReturnType()->isReferenceType()) {
    Value = B.address(Given);
  } else {
    B.Whole.Modelled.markCode(B, *Given);
    Value = B.value(Given);
  }
  B.popCleanups(Depth);
  const SiteId At = B.Places.at(S.getBeginLoc());
  if (B.onlyInertCleanups())
    B.Places.allowStatementBefore(At, S, InBlock);
  B.mark(Event::Return, At);
  leave(Value);
}

void StmtLowering::lowerTry(const CXXTryStmt &S) {
  const Label Dispatch = B.label(), After = B.label();
  const uint32_t Number = NumTries++;
  B.emit(op::Try{Number});
  {
    const auto InTry = B.catchAt(Dispatch);
    scoped(S.getTryBlock());
  }
  B.jump(After);

  B.place(Dispatch);
  for (unsigned I = 0; I < S.getNumHandlers(); ++I) {
    const CXXCatchStmt &Catch = *S.getHandler(I);
    const Label Entry = B.label(), Next = B.label();
    if (const VarDecl *Caught = Catch.getExceptionDecl()) {
      const QualType Type = Caught->getType().getNonReferenceType();
      const bool IsRoot =
          Catalog::nameOf(Type->getAsCXXRecordDecl()) == "exception";
      B.branch(B.emit(op::Catches{Catalog::typeHash(Type), IsRoot}), Entry,
               Next);
      B.place(Entry);
      B.bind(*Caught, B.unknown(Sort::Pointer));
    }
    B.emit(op::Catch{Number, B.Places.at(Catch.getCatchLoc())});
    scoped(Catch.getHandlerBlock());
    // The handlers of a constructor's or destructor's own `try` rethrow.
    if (B.function().is(Function::Constructor | Function::Destructor) &&
        B.source()->getBody() == &S)
      B.raise(0, B.Places.at(Catch.getEndLoc()));
    B.jump(After);
    B.place(Next);
  }
  B.jump(B.route(B.handler()));
  B.place(After);
}

void StmtLowering::leave(Reg Value) {
  const Label Next = B.route(Exit);
  if (Next == Exit.To) {
    B.emit(op::Return{Value});
    return;
  }
  if (B.function().is(Function::ReturnsValue))
    B.store(ResultAddress, Value, B.function().Result);
  B.jump(Next);
}

bool StmtLowering::finish() {
  B.popCleanups(0);
  if (Exit.To != 0)
    B.place(Exit.To);
  B.emit(op::Return{B.function().is(Function::ReturnsValue) &&
                            ResultAddress != Zero
                        ? B.load(ResultAddress, B.function().Result)
                        : Zero});
  B.finish();
  return !B.hasErrors();
}

} // namespace cudaleak::lower
