// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Which function bodies the analysis can do without.

#include "project/parse/Bodies.h"
#include "lower/Identity.h"
#include "lower/models/BuiltIn.h"
#include "clang/Basic/SourceManager.h"

using namespace clang;

namespace cudaleak::project {

bool isDeviceOnly(const Decl &D) {
  const FunctionDecl *Function = D.getAsFunction();
  return Function && lower::Catalog::isDeviceOnly(*Function);
}

lower::Provenance Bodies::provenance(const Decl &D) {
  // A model can only add to the bodies that are never read, so leaving it out
  // is safe, and lets all models share preambles.
  static const model::Model NoModel;
  if (!Libraries) {
    const SourceManager &SM = D.getASTContext().getSourceManager();
    if (!Own)
      OfSource.add(lower::realPathOf(SM.getMainFileID(), SM));
    Libraries.emplace(D.getASTContext(), NoModel, lower::models::builtIn(),
                      Own ? *Own : OfSource);
  }
  return Libraries->provenance(D);
}

bool Bodies::canSkip(const Decl &D) {
  return isInToolkit(D) ||
         (provenance(D) >= lower::Provenance::Standard && !D.isTemplated());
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
      provenance(D) < lower::Provenance::Standard ||
      any_of(
          Arguments, [&](const auto &A) { return involvesProject(A); }) ||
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
