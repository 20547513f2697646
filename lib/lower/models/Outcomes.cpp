// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Reads the conventions by which code says that it succeeded, failed or
/// skipped. flow/exec/Exits.h sorts a function's exits by these marks.

#include "lower/models/Models.h"

using namespace clang;

namespace cudaleak::lower::models {

// Ex) return 77;  exit(EXIT_WAIVED);
void markCode(Builder &B, const Expr &Code) {
  const Expr *Bare = Code.IgnoreParenImpCasts();
  const auto *Name = dyn_cast<DeclRefExpr>(Bare);
  const bool SaysSo =
      Name && isa<EnumConstantDecl>(Name->getDecl()) &&
      (Name->getDecl()->getName().contains_insensitive("skip") ||
       Name->getDecl()->getName().contains_insensitive("waive"));
  const std::optional<Reg> Known = SaysSo ? std::nullopt : B.folded(*Bare);
  if (SaysSo || (Known && constantOf(B.at(*Known)) == SkipCode))
    B.mark(Event::Skip);
}

// Ex) return Status::OK();  return nullptr;  return {Outcome::Skipped, "no
// GPU"};
void markResultObject(Builder &B, const Expr &Given) {
  const Expr *Bare = Given.IgnoreUnlessSpelledInSource();
  const auto *Maker = dyn_cast<CallExpr>(Bare);
  if (Maker && Maker->getNumArgs() == 0 &&
      isOneOf(Catalog::nameOf(Maker->getDirectCallee()).lower(),
              {"ok", "okstatus", "success", "assertionsuccess"}))
    B.mark(Event::Success);
  else if (isa<CXXNullPtrLiteralExpr>(Bare) ||
           Catalog::nameOf(Bare->getType()->getAsCXXRecordDecl()) ==
               "nullopt_t")
    B.mark(Event::Failure);
  else if (const auto *List = dyn_cast<InitListExpr>(Bare);
           List && List->getNumInits() > 0)
    markCode(B, *List->getInit(0));
}

} // namespace cudaleak::lower::models
