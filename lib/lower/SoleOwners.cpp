// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Looks at every use of the variable or field.

#include "lower/SoleOwners.h"
#include "lower/Catalog.h"
#include "clang/AST/ExprCXX.h"
#include "llvm/ADT/SmallPtrSet.h"

namespace cudaleak::lower {

using namespace clang;

/// Ex) std::make_shared<Buffer>(Size), std::shared_ptr<void>(Block, cudaFree)
static bool isNewPointer(const Expr *E, Catalog &Types, bool MayHaveDeleter) {
  if (!E)
    return true;
  E = E->IgnoreImplicit();
  if (const auto *Call = dyn_cast<CallExpr>(E))
    return Catalog::nameOf(Call->getDirectCallee()) == "make_shared" &&
           Types.isModelled(*Call->getDirectCallee());
  const auto *Construct = dyn_cast<CXXConstructExpr>(E);
  return Construct && (Construct->getNumArgs() == 0 ||
                       (MayHaveDeleter && Construct->getNumArgs() == 2 &&
                        Construct->getArg(0)->getType()->isPointerType()));
}

static bool names(const Stmt *S, const ValueDecl &D) {
  const auto *Name = dyn_cast<DeclRefExpr>(S);
  const auto *Member = dyn_cast<MemberExpr>(S);
  return (Name && Name->getDecl() == &D) ||
         (Member && Member->getMemberDecl() == &D);
}

static bool neverShares(const Stmt *Root, const ValueDecl &D, Catalog &Types) {
  llvm::SmallPtrSet<const Stmt *, 8> Harmless;
  for (SmallVector<const Stmt *> Work{Root}; !Work.empty();) {
    const Stmt *S = Work.pop_back_val();
    if (!S)
      continue;
    if (names(S, D) && !Harmless.contains(S))
      return false;
    if (const auto *Call = dyn_cast<CXXMemberCallExpr>(S);
        Call && Call->getNumArgs() == 0 && Call->getImplicitObjectArgument())
      Harmless.insert(Call->getImplicitObjectArgument()->IgnoreParenImpCasts());
    if (const auto *Call = dyn_cast<CXXOperatorCallExpr>(S);
        Call &&
        (Call->getOperator() == OO_Arrow || Call->getOperator() == OO_Star ||
         (Call->getOperator() == OO_Equal && isa<FieldDecl>(D) &&
          isNewPointer(Call->getArg(1), Types, /*MayHaveDeleter=*/false))))
      Harmless.insert(Call->getArg(0)->IgnoreParenImpCasts());
    llvm::append_range(Work, S->children());
  }
  return true;
}

bool isSoleOwner(const ValueDecl &D, Catalog &Types) {
  if (Types.libraryType(D.getType()) != LibraryType::SharedPtr ||
      D.getType()->isReferenceType() || D.isTemplated())
    return false;
  // An object with a base may hand out pointers to itself.
  const QualType Pointee = Catalog::typeArgument(D.getType(), 0);
  if (const CXXRecordDecl *Held =
          Pointee.isNull() ? nullptr : Pointee->getAsCXXRecordDecl();
      Held && (!Held->hasDefinition() || Held->getNumBases() > 0 ||
               Held->isPolymorphic()))
    return false;

  if (const auto *Var = dyn_cast<VarDecl>(&D)) {
    const auto *In = dyn_cast<FunctionDecl>(Var->getDeclContext());
    return In && isNewPointer(Var->getInit(), Types, /*MayHaveDeleter=*/true) &&
           neverShares(In->getBody(), D, Types);
  }
  const auto *Class = dyn_cast<CXXRecordDecl>(D.getDeclContext());
  if (!Class || D.getAccess() != AS_private || Class->hasFriends() ||
      Class->needsImplicitCopyConstructor() ||
      Class->needsImplicitCopyAssignment() ||
      !isNewPointer(cast<FieldDecl>(D).getInClassInitializer(), Types, false))
    return false;
  return llvm::all_of(Class->decls(), [&](const Decl *Member) {
    const auto *Method = dyn_cast<CXXMethodDecl>(Member);
    if (!Method)
      return Member->isImplicit() || !isa<TemplateDecl, RecordDecl>(Member);
    const FunctionDecl *Body = Method->getDefinition();
    if (Method->isDeleted() || Method->isPureVirtual())
      return true;
    if (Method->isDefaulted())
      return Method->getNumParams() == 0;
    const auto *Constructor = dyn_cast_or_null<CXXConstructorDecl>(Body);
    return Body && neverShares(Body->getBody(), D, Types) &&
           (!Constructor ||
            llvm::all_of(
                Constructor->inits(), [&](const CXXCtorInitializer *Init) {
                  return neverShares(Init->getInit(), D, Types) &&
                         (Init->getMember() != &D || !Init->isWritten() ||
                          isNewPointer(Init->getInit(), Types, false));
                }));
  });
}

} // namespace cudaleak::lower
