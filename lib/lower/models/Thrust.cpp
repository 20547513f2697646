// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Models what Thrust and CUB borrow and own.

#include "lower/models/Models.h"
#include "clang/AST/DeclCXX.h"

namespace cudaleak::lower::models {

using namespace clang;

static bool isInThrust(const Decl &D) {
  StringRef Outermost;
  for (const DeclContext *In = D.getDeclContext(); In; In = In->getParent())
    if (const auto *Namespace = dyn_cast<NamespaceDecl>(In))
      Outermost = isOneOf(Outermost, {"thrust", "cub"})
                      ? Outermost
                      : Catalog::nameOf(Namespace);
  return isOneOf(Outermost, {"thrust", "cub"});
}

bool isParallelAlgorithm(Builder &B, const Invocation &Call) {
  return Call.Callee &&
         B.Types.provenance(*Call.Callee) == Provenance::Toolkit &&
         isInThrust(*Call.Callee) && !Call.Name.contains_insensitive("free") &&
         !Call.Name.contains("delete") && !Call.Name.contains("dealloc") &&
         !isOneOf(Call.Name, {"swap", "="});
}

/// Whether an object is a `device_vector`, or has one among its members and
/// bases.
static bool holdsDeviceVector(Builder &B, QualType Type) {
  const CXXRecordDecl *Class = Type->getAsCXXRecordDecl();
  if (!Class || !Class->hasDefinition() || Class->hasTrivialDestructor())
    return false;
  if (B.Types.isModelled(*Class))
    return Catalog::nameOf(Class) == "device_vector" && isInThrust(*Class);
  return llvm::any_of(Class->fields(),
                      [&](const FieldDecl *Member) {
                        return holdsDeviceVector(B, Member->getType());
                      }) ||
         llvm::any_of(Class->bases(), [&](const CXXBaseSpecifier &Base) {
           return holdsDeviceVector(B, Base.getType());
         });
}

void acquireDeviceVectors(Builder &B, Reg Object, QualType Type, SiteId At) {
  if (holdsDeviceVector(B, Type))
    B.store(B.part(Object, "device-vectors"),
            B.emit(op::Acquire{.Family = B.Whole.family("device-vector"),
                               .At = At}),
            Sort::Pointer, At);
}

void releaseDeviceVectors(Builder &B, Reg Object, QualType Type, SiteId At) {
  if (holdsDeviceVector(B, Type))
    B.emit(op::Release{B.Whole.family("device-vector"),
                       B.load(B.part(Object, "device-vectors"), Sort::Pointer),
                       At});
}

} // namespace cudaleak::lower::models
