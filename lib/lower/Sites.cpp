// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Resolves source locations, and prepares edits.

#include "lower/Sites.h"
#include "lower/Identity.h"
#include "clang/Basic/SourceManager.h"
#include "clang/Lex/Lexer.h"
#include "llvm/Support/xxhash.h"

using namespace clang;

namespace cudaleak::lower {

/// Code this many lines into a macro's arguments is a block of the user's, and
/// is reported where it is written.
static constexpr unsigned LongArgument = 3;

Sites::Sites(ASTContext &Ctx, Catalog &Types, Unit &U)
    : SM(Ctx.getSourceManager()), Language(Ctx.getLangOpts()), Types(Types),
      U(U) {
  string("");
}

uint32_t Sites::string(StringRef Text) {
  auto [Known, IsNew] = Strings.try_emplace(Text, U.Strings.size());
  if (IsNew)
    U.Strings.emplace_back(Text);
  return Known->second;
}

uint32_t Sites::fileName(FileID Id) {
  auto [Known, IsNew] = FileNames.try_emplace(Id);
  if (IsNew)
    Known->second = string(realPathOf(Id, SM));
  return Known->second;
}

StringRef Sites::token(SourceLocation Where) const {
  return {SM.getCharacterData(Where),
          Lexer::MeasureTokenLength(Where, SM, Language)};
}

uint32_t Sites::line(SourceLocation Where) const {
  return SM.getExpansionLineNumber(Where);
}

SiteId Sites::at(SourceLocation Where, StringRef Callee, SourceLocation End) {
  if (Where.isInvalid())
    return 0;
  Site S{.Callee = string(Callee)};
  SourceLocation Shown = SM.getExpansionLoc(Where);
  End = End.isValid() ? End : Where;
  S.LastLine = line(SM.getExpansionRange(End).getEnd());
  if (Where.isMacroID()) {
    const SourceLocation Written = SM.getFileLoc(Where);
    if (SM.isWrittenInSameFile(Written, Shown) &&
        line(Written) >= line(Shown) + LongArgument)
      Shown = Written;
    else if (const StringRef Macro = token(Shown); Macro != Callee)
      S.Macro = string(Macro);
  }
  S.InMacro = spellings(Where);
  return add(S, Shown);
}

SiteId Sites::add(Site S, SourceLocation Written) {
  const auto [File, Offset] = SM.getDecomposedLoc(Written);
  S.File = fileName(File);
  if (S.File == 0)
    return 0;
  S.Line = SM.getLineNumber(File, Offset);
  S.Column = SM.getColumnNumber(File, Offset);
  U.Sites.push_back(S);
  return U.Sites.size() - 1;
}

/// The places at which clang-tidy would look for a `NOLINT`.
SiteId Sites::spellings(SourceLocation Where) {
  SiteId First = 0;
  for (; Where.isMacroID();
       Where = SM.getImmediateExpansionRange(Where).getBegin()) {
    const SourceLocation Spelled = SM.getSpellingLoc(Where);
    auto [Known, IsNew] = HoldsNoLint.try_emplace(SM.getFileID(Spelled));
    if (IsNew)
      Known->second = Types.isProjects(Spelled) &&
                      SM.getBufferData(Known->first).contains("NOLINT");
    if (Known->second)
      First = add({.InMacro = First}, Spelled);
  }
  return First;
}

uint64_t Sites::hashOfFile(SourceLocation Where) {
  auto [Known, IsNew] =
      Hashes.try_emplace(SM.getFileID(SM.getExpansionLoc(Where)));
  if (IsNew)
    Known->second = llvm::xxh3_64bits(SM.getBufferData(Known->first));
  return Known->second;
}

void Sites::addEdit(SiteId At, SourceLocation Where, unsigned Length,
                    std::string Text) {
  if (At == 0 || !Where.isFileID() || !Types.isProjects(Where) ||
      fileName(SM.getFileID(Where)) != U.Sites[At].File)
    return;
  U.Sites[At].Patch = U.Patches.size();
  U.Patches.push_back({{{"", line(Where), SM.getSpellingColumnNumber(Where)},
                        Length,
                        std::move(Text)}});
}

std::optional<StringRef> Sites::indentation(SourceLocation Where) const {
  Where = SM.getExpansionLoc(Where);
  const unsigned Width = SM.getSpellingColumnNumber(Where) - 1;
  const StringRef Before(SM.getCharacterData(Where) - Width, Width);
  return Before.ltrim(" \t").empty() ? std::optional(Before) : std::nullopt;
}

void Sites::allowFlip(SiteId At, const Expr &Condition) {
  const Expr *E = Condition.IgnoreParenImpCasts();
  if (const auto *Not = dyn_cast<UnaryOperator>(E);
      Not && Not->getOpcode() == UO_LNot) {
    if (Not->getOperatorLoc().isFileID())
      addEdit(At, Not->getOperatorLoc(), token(Not->getOperatorLoc()).size(),
              "");
  } else if (const auto *Test = dyn_cast<BinaryOperator>(E)) {
    if (Test->isEqualityOp() && Test->getOperatorLoc().isFileID())
      addEdit(At, Test->getOperatorLoc(), token(Test->getOperatorLoc()).size(),
              Test->getOpcode() == BO_EQ ? "!=" : "==");
  } else if (isa<DeclRefExpr, MemberExpr, ArraySubscriptExpr, CallExpr>(E) &&
             E->getStmtClass() != Stmt::CXXOperatorCallExprClass) {
    addEdit(At, E->getBeginLoc(), 0, "!");
  }
}

void Sites::allowRename(SiteId At, const CallExpr &Call, bool IsResultUsed) {
  const auto *Name = dyn_cast<DeclRefExpr>(Call.getCallee()->IgnoreImpCasts());
  if (!Name || Name->hasQualifier() || Call.getNumArgs() != 1)
    return;
  // The name may be in a macro's argument, or be the toolkit's macro itself.
  const SourceLocation Written = SM.getFileLoc(Name->getLocation());
  const StringRef Spelled = token(Written);
  if (Spelled != model::documentedName(Name->getDecl()->getName()))
    return;
  addEdit(At, Written, Spelled.size(), "%");
  if (const uint32_t Added = U.Sites[At].Patch) {
    U.Patches[Added].Argument =
        Types.handleType(Call.getArg(0)->IgnoreImpCasts()->getType());
    U.Patches[Added].Result =
        IsResultUsed ? Catalog::typeHash(Call.getType()) : 0;
  }
}

void Sites::allowStatementBefore(SiteId At, const ReturnStmt &Exit,
                                 bool InBlock) {
  // The value must not depend on the handle.
  const Expr *Value = Exit.getRetValue();
  Value = Value ? Value->IgnoreParenImpCasts() : nullptr;
  if (const auto *Minus = dyn_cast_or_null<UnaryOperator>(Value);
      Minus && Minus->getOpcode() == UO_Minus)
    Value = Minus->getSubExpr();
  // A reference may be bound to what the handle points to.
  if (const auto *Name = dyn_cast_or_null<DeclRefExpr>(Value);
      Name && (!Name->getDecl()->getType()->isScalarType() ||
               isa<BindingDecl>(Name->getDecl())))
    return;
  if (!Exit.getBeginLoc().isFileID() ||
      (Value && !isa<IntegerLiteral, CXXBoolLiteralExpr, CXXNullPtrLiteralExpr,
                     GNUNullExpr, DeclRefExpr>(Value)))
    return;
  const SourceLocation Start = Exit.getBeginLoc();
  if (InBlock) {
    const std::optional<StringRef> Indent = indentation(Start);
    return addEdit(At, Start, 0, Indent ? ("%\n" + *Indent).str() : "% ");
  }
  const std::optional<Token> Semicolon = Lexer::findNextToken(
      SM.getExpansionRange(Exit.getEndLoc()).getEnd(), SM, Language);
  if (!Semicolon || Semicolon->isNot(tok::semi) ||
      line(Semicolon->getLocation()) != line(Start))
    return;
  const StringRef Text(SM.getCharacterData(Start),
                       SM.getFileOffset(Semicolon->getEndLoc()) -
                           SM.getFileOffset(Start));
  if (llvm::isASCII(Text))
    addEdit(At, Start, Text.size(), ("{ % " + Text + " }").str());
}

void Sites::allowStatementAtEnd(SiteId At, const CompoundStmt &Body) {
  const SourceLocation Brace = Body.getRBracLoc();
  if (Body.body_empty() || !Brace.isFileID())
    return;
  const std::optional<StringRef> Own = indentation(Brace);
  const std::optional<StringRef> Inner =
      indentation(Body.body_front()->getBeginLoc());
  if (Own && Inner)
    addEdit(At, Brace.getLocWithOffset(-static_cast<int>(Own->size())), 0,
            (*Inner + "%\n").str());
  else
    addEdit(At, Brace, 0, "% ");
}

void Sites::allowStatementAtStart(SiteId At, const CompoundStmt &Body) {
  if (!Body.getLBracLoc().isFileID())
    return;
  const std::optional<StringRef> Indent =
      Body.body_empty() ? std::nullopt
                        : indentation(Body.body_front()->getBeginLoc());
  if (Indent)
    addEdit(At, SM.getExpansionLoc(Body.body_front()->getBeginLoc()), 0,
            ("%\n" + *Indent).str());
  else
    addEdit(At, Body.getLBracLoc().getLocWithOffset(1), 0, " %");
}

void Sites::allowForbidCopies(SiteId At, const CXXDestructorDecl &Destructor) {
  const SourceLocation Start = Destructor.getCanonicalDecl()->getBeginLoc();
  if (!Start.isFileID() || !Language.CPlusPlus11)
    return;
  const StringRef Name = Destructor.getParent()->getName();
  const std::optional<StringRef> Indent = indentation(Start);
  const std::string Break = Indent ? ("\n" + *Indent).str() : " ";
  addEdit(At, Start, 0,
          (Name + "(const " + Name + " &) = delete;" + Break + Name +
           " &operator=(const " + Name + " &) = delete;" + Break)
              .str());
}

} // namespace cudaleak::lower
