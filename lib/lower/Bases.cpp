// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Tells apart the bases that are made from one class or template.

#include "lower/Bases.h"
#include "clang/AST/DeclCXX.h"
#include "llvm/ADT/SmallPtrSet.h"
#include "llvm/ADT/StringExtras.h"

namespace cudaleak::lower {

using namespace clang;

using Patterns = llvm::SmallPtrSet<const CXXRecordDecl *, 4>;

/// Adds the classes with fields that a base is made of. False if one is there
/// already.
static bool addPatterns(const CXXBaseSpecifier &Base, Patterns &Seen) {
  const CXXRecordDecl *Class = Base.getType()->getAsCXXRecordDecl();
  if (Base.isVirtual() || !Class || !Class->hasDefinition())
    return true;
  const CXXRecordDecl *Pattern = Class->getTemplateInstantiationPattern();
  bool AreNew =
      Class->field_empty() || Seen.insert(Pattern ? Pattern : Class).second;
  for (const CXXBaseSpecifier &Inner : Class->bases())
    AreNew &= addPatterns(Inner, Seen);
  return AreNew;
}

Reg baseOf(Builder &B, Reg Object, const CXXRecordDecl &Derived,
           QualType Base) {
  if (!Derived.hasDefinition() || Derived.getNumBases() < 2 ||
      B.Types.isModelled(Derived))
    return Object;
  Patterns Seen;
  for (const CXXBaseSpecifier &Each : Derived.bases())
    if (!addPatterns(Each, Seen) &&
        B.Ctx.hasSameUnqualifiedType(Each.getType(), Base))
      return B.part(Object, "base" + llvm::utohexstr(Catalog::typeHash(Base)));
  return Object;
}

Reg isBaseFlag(Builder &B, Reg Object, const CXXRecordDecl *Class) {
  return Class && Class->hasDefinition() && !B.Types.isModelled(*Class) &&
                 llvm::any_of(Class->vbases(),
                              [&](const CXXBaseSpecifier &Base) {
                                return B.Types.needsDestruction(Base.getType());
                              })
             ? B.flag(Object, "is-base")
             : Zero;
}

void setIsBase(Builder &B, Reg Object, const CXXRecordDecl *Class,
               bool IsBase) {
  if (const Reg Flag = isBaseFlag(B, Object, Class); Flag != Zero)
    B.store(Flag, B.constant(IsBase), Sort::Bool);
}

} // namespace cudaleak::lower
