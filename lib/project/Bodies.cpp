// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Which function bodies the analysis can do without.

#include "project/Bodies.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/Basic/SourceManager.h"

using namespace clang;

namespace cudaleak::project {

bool isDeviceOnly(const Decl &D) {
  const FunctionDecl *Function = D.getAsFunction();
  return Function && (Function->hasAttr<CUDAGlobalAttr>() ||
                      (Function->hasAttr<CUDADeviceAttr>() &&
                       !Function->hasAttr<CUDAHostAttr>()));
}

Bodies::Origin Bodies::originOf(const Decl &D) {
  const SourceManager &SM = D.getASTContext().getSourceManager();
  SourceLocation Loc = SM.getExpansionLoc(D.getLocation());
  if (Loc.isInvalid())
    return Origin::Standard;
  auto [It, IsNew] = Origins.try_emplace(SM.getFileID(Loc), Origin::Project);
  if (IsNew && SM.isInSystemHeader(Loc)) {
    StringRef Path = SM.getFilename(Loc);
    if (Path.contains("/c++/") || Path.contains("/lib/clang/"))
      It->second = Origin::Standard;
    else if (Path.contains("/cuda"))
      It->second = Origin::Toolkit;
  }
  return It->second;
}

bool Bodies::canSkip(const Decl &D) {
  Origin From = originOf(D);
  return From == Origin::Toolkit ||
         (From == Origin::Standard && !D.isTemplated());
}

bool Bodies::canLeaveUninstantiated(const FunctionDecl &Function) {
  return !involvesProject(Function);
}

bool Bodies::involvesProject(const Decl &D) {
  if (auto Known = Involved.find(&D); Known != Involved.end())
    return Known->second;
  ArrayRef<TemplateArgument> Arguments;
  if (const auto *Class = dyn_cast<ClassTemplateSpecializationDecl>(&D))
    Arguments = Class->getTemplateArgs().asArray();
  else if (const auto *Function = dyn_cast<FunctionDecl>(&D))
    if (const auto *List = Function->getTemplateSpecializationArgs())
      Arguments = List->asArray();
  const DeclContext *Parent = D.getDeclContext()->getRedeclContext();
  bool Result =
      originOf(D) == Origin::Project ||
      any_of(Arguments, [&](const auto &A) { return involvesProject(A); }) ||
      (!Parent->isFileContext() && involvesProject(*cast<Decl>(Parent)));
  return Involved[&D] = Result;
}

bool Bodies::involvesProject(const TemplateArgument &Argument) {
  auto InType = [&](QualType T) {
    return involvesProject(TemplateArgument(T));
  };
  switch (Argument.getKind()) {
  case TemplateArgument::Integral:
  case TemplateArgument::NullPtr:
    return false;
  case TemplateArgument::Pack:
    return any_of(Argument.pack_elements(),
                  [&](const auto &A) { return involvesProject(A); });
  case TemplateArgument::Type: {
    const Type *T = Argument.getAsType()->getBaseElementTypeUnsafe();
    if (QualType Pointee = T->getPointeeType(); !Pointee.isNull())
      return T->isMemberPointerType() || InType(Pointee);
    if (const auto *Signature = T->getAs<FunctionProtoType>())
      return InType(Signature->getReturnType()) ||
             any_of(Signature->param_types(), InType);
    const RecordDecl *Record = T->getAsRecordDecl();
    return Record && involvesProject(*Record);
  }
  default:
    return true;
  }
}

} // namespace cudaleak::project
