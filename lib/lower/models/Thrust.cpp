// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Models what Thrust and CUB borrow and own.

#include "lower/models/Models.h"
#include "clang/AST/DeclCXX.h"

namespace cudaleak::lower::models {

using namespace clang;

static StringRef libraryOf(const Decl &D) {
  StringRef Outermost;
  for (const DeclContext *In = D.getDeclContext(); In; In = In->getParent())
    if (const auto *Namespace = dyn_cast<NamespaceDecl>(In))
      Outermost = isOneOf(Outermost, {"thrust", "cub"})
                      ? Outermost
                      : Catalog::nameOf(Namespace);
  return Outermost;
}

static bool isInThrust(const Decl &D) {
  return isOneOf(libraryOf(D), {"thrust", "cub"});
}

/// Ex) thrust::make_zip_iterator(thrust::make_tuple(Rows, Columns))
static bool bundlesPointers(const Invocation &Call) {
  return Call.Name == "make_tuple" && libraryOf(*Call.Callee) == "cuda" &&
         llvm::all_of(Call.Args, [](const Evaluated &Arg) {
           return !Arg.Type->isPointerType() ||
                  Arg.Type->getPointeeType()->isArithmeticType();
         });
}

bool isParallelAlgorithm(Builder &B, const Invocation &Call) {
  return Call.Callee &&
         B.Types.provenance(*Call.Callee) == Provenance::Toolkit &&
         (isInThrust(*Call.Callee) || bundlesPointers(Call)) &&
         !Call.Name.contains_insensitive("free") &&
         !Call.Name.contains("delete") && !Call.Name.contains("dealloc") &&
         !isOneOf(Call.Name, {"swap", "="});
}

static bool isDevicePointer(QualType Type) {
  return Catalog::nameOf(Type->getAsCXXRecordDecl()) == "device_ptr";
}

std::optional<Reg> lowerAllocator(Builder &B, const Invocation &Call) {
  if (!Call.Callee || B.Types.provenance(*Call.Callee) != Provenance::Toolkit)
    return std::nullopt;
  const bool IsResource = Call.Object && libraryOf(*Call.Callee) == "cuda";
  auto IsBlock = [&](QualType Type) {
    return isDevicePointer(Type) || (IsResource && Type->isVoidPointerType());
  };
  if (isOneOf(Call.Name, {"allocate", "allocate_async", "allocate_sync",
                          "device_malloc"}) &&
      IsBlock(Call.Result))
    return result(
        B, Call,
        B.emit(op::Acquire{.Family = B.Whole.family("allocator-memory"),
                           .Mode = AcquireMode::Vague,
                           .At = Call.At}));
  if (!isOneOf(Call.Name, {"deallocate", "deallocate_async", "deallocate_sync",
                           "device_free"}))
    return std::nullopt;
  for (const Evaluated &Arg : Call.Args)
    if (IsBlock(Arg.Type))
      return B.emit(op::Release{B.Whole.family("allocator-memory"),
                                B.scalarOf(Arg), Call.At,
                                ReleaseMode::Eventually}),
             Zero;
  return std::nullopt;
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
