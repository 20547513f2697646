// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Spells out copies and destructors.

#include "lower/Objects.h"
#include "lower/Bases.h"
#include "lower/Calls.h"
#include "lower/Libraries.h"

using namespace clang;

namespace cudaleak::lower {

/// A struct with more fields is copied as a whole.
static constexpr unsigned MaxListedFields = 24;

/// How many scalars of one object are copied.
static constexpr unsigned MaxScalars = 128;

void deleteObject(Builder &B, Reg Pointer, QualType Type, bool IsArray,
                  SiteId At, uint8_t Flags) {
  const CXXRecordDecl *Class =
      Type.isNull() ? nullptr : Type->getAsCXXRecordDecl();
  const bool IsComplete = Class && Class->hasDefinition();
  const bool HasOwnDelete =
      IsComplete && !Class->forallBases([&](const CXXRecordDecl *Base) {
        return Base
            ->lookup(B.Ctx.DeclarationNames.getCXXOperatorName(OO_Delete))
            .empty();
      });
  if (HasOwnDelete ||
      (IsComplete &&
       !Class->lookup(B.Ctx.DeclarationNames.getCXXOperatorName(OO_Delete))
            .empty())) {
    if (!(Flags & CallDryRun))
      B.escape(Pointer, Reason::OwnOperatorDelete, At);
    return;
  }
  if (Flags & (CallDryRun | CallEventually)) {
    B.emit(op::Free{Pointer,
                    Flags & CallDryRun ? ReleaseMode::DryRun
                                       : ReleaseMode::Eventually,
                    At});
    if (Flags & CallEventually)
      B.escape(Pointer, Reason::SharedPointer, At);
    return;
  }
  const CXXDestructorDecl *Destructor = Catalog::destructorOf(Class);
  // Which destructors run, or how many, is not known.
  if (Type.isNull() || Type->isDependentType() || (Class && !IsComplete) ||
      (IsArray && B.Types.needsDestruction(Type)) ||
      (Destructor && B.Whole.mayBeOverridden(*Destructor, /*IsOnThis=*/false)))
    B.escape(Pointer, Reason::UnknownDestructor, At, EscapeMode::Contents);
  if (!IsArray && !Type.isNull() && B.Types.needsDestruction(Type))
    B.when(Pointer, [&] { destroy(B, Pointer, Type, At); });
  if (!IsArray && !Type.isNull())
    B.Whole.Modelled.endHeapObject(B, Pointer, Type, At);
  B.emit(op::Free{Pointer, ReleaseMode::Now, At,
                  Type.isNull() ? 0 : B.Whole.record(Type->getAsRecordDecl())});
}

void destroyAtExit(Builder &B, Reg Address, QualType Type, SourceLocation Where,
                   Emitter::Runs When) {
  if (B.Types.needsDestruction(Type))
    B.pushCleanup([&B, Address, Type,
                   At = B.Places.at(Where)] { destroy(B, Address, Type, At); },
                  When,
                  B.Types.libraryType(Type) == LibraryType::Sequence &&
                      !Catalog::typeArgument(Type, 0).isNull() &&
                      Catalog::typeArgument(Type, 0)->isArithmeticType());
}

void destroy(Builder &B, Reg Address, QualType Type, SiteId At, bool IsBase) {
  if (!B.Types.needsDestruction(Type))
    return;
  if (Type->isArrayType()) {
    const auto *Array = B.Ctx.getAsConstantArrayType(Type);
    if (!Array || Array->getSExtSize() > MaxElements)
      return B.escape(Address, Reason::LongArray, At);
    for (int64_t I = Array->getSExtSize(); I-- > 0;)
      destroy(B, B.element(Address, B.constant(I), Array->getElementType()),
              Array->getElementType(), At);
    return;
  }
  const CXXRecordDecl *Class = Type->getAsCXXRecordDecl();
  const CXXDestructorDecl *Destructor = Catalog::destructorOf(Class);
  const LibraryType Kind = B.Types.libraryType(Type);
  if (!Class || (Class->isDependentContext() && !Destructor))
    return B.escape(Address, Reason::DependentType, At, EscapeMode::Contents);
  if (Kind != LibraryType::None && Kind != LibraryType::Pair) {
    B.Whole.Modelled.lowerLibraryCall(B,
                                      {.Callee = Destructor,
                                       .Name = "~",
                                       .Object = Evaluated{Address, Type, true},
                                       .Result = B.Ctx.VoidTy,
                                       .At = At,
                                       .Flags = CallImplicit});
  } else if (Destructor && Destructor->isUserProvided()) {
    setIsBase(B, Address, Class, IsBase);
    if (!Catalog::isDeviceOnly(*Destructor))
      B.call({.Callee = B.functionRef(*Destructor),
              .Flags = CallImplicit | CallCannotThrow,
              .At = At},
             {{Address, Passing::Kept}});
  } else if (!Class->isUnion()) {
    const bool IsSpelled = B.spellDestructor(*Class, [&] {
      const auto Members = llvm::to_vector(Class->fields());
      for (const FieldDecl *Member : llvm::reverse(Members))
        if (B.Types.needsDestruction(Member->getType()))
          destroy(B, B.member(Address, *Member), Member->getType(), At);
      for (const CXXBaseSpecifier &Base : llvm::reverse(Class->bases()))
        if (!Base.isVirtual())
          destroy(B, baseOf(B, Address, *Class, Base.getType()), Base.getType(),
                  At, /*IsBase=*/true);
      if (!IsBase)
        for (const CXXBaseSpecifier &Base : llvm::reverse(Class->vbases()))
          destroy(B, Address, Base.getType(), At, /*IsBase=*/true);
    });
    if (!IsSpelled)
      B.escape(Address, Reason::RecursiveType, At);
  }
}

void copyBytes(Builder &B, Reg To, Reg From, QualType Outer, SiteId At) {
  unsigned Budget = MaxScalars;
  bool IsPartial = false;
  auto Copy = [&](auto &Self, Reg Target, Reg Origin, QualType Type) -> void {
    auto Scalar = [&](Reg NewPlace, Reg OldPlace, Sort Of) {
      B.store(NewPlace, B.load(OldPlace, Of), Of, At);
      Budget -= Budget > 0 ? 1 : 0;
    };
    if (!Catalog::isObject(Type))
      return Scalar(Target, Origin, B.Types.sortOf(Type));
    if (Type->isArrayType()) {
      const auto *Array = B.Ctx.getAsConstantArrayType(Type);
      if (!B.Types.mayHoldHandle(Type) || !Array ||
          Array->getSExtSize() > MaxElements) {
        if (B.Types.mayHoldHandle(Type))
          B.escape(Origin, Reason::LongArray, At, EscapeMode::Contents);
        B.fill(Target, FillMode::Forget);
        return;
      }
      for (int64_t I = 0; I < Array->getSExtSize() && Budget > 0; ++I)
        Self(Self, B.element(Target, B.constant(I), Array->getElementType()),
             B.element(Origin, B.constant(I), Array->getElementType()),
             Array->getElementType());
      return;
    }
    switch (B.Types.libraryType(Type)) {
    case LibraryType::Pointer:
    case LibraryType::KeyedIterator:
      return Scalar(Target, Origin, Sort::Pointer);
    case LibraryType::Optional:
      Scalar(B.part(Target, "engaged"), B.part(Origin, "engaged"), Sort::Bool);
      return Self(Self, B.part(Target, "value"), B.part(Origin, "value"),
                  Catalog::typeArgument(Type, 0));
    case LibraryType::None:
    case LibraryType::Pair:
    case LibraryType::Array:
      break;
    default:
      if (B.Types.mayHoldHandle(Type))
        B.escape(Origin, Reason::LibraryCopy, At, EscapeMode::Contents);
      return;
    }
    const RecordDecl *Struct = Type->getAsRecordDecl();
    if (!Struct || !(Struct = Struct->getDefinition()))
      return;
    if (Struct->getNumFields() > MaxListedFields) {
      B.emit(op::Copy{Target, Origin, At});
      return;
    }
    if (const auto *Class = dyn_cast<CXXRecordDecl>(Struct))
      for (const CXXBaseSpecifier &Base : Class->bases())
        if (B.Types.libraryType(Base.getType()) == LibraryType::None)
          Self(Self, baseOf(B, Target, *Class, Base.getType()),
               baseOf(B, Origin, *Class, Base.getType()), Base.getType());
    // The toolkit's structs are full of numbers that decide nothing.
    const bool OnlyHandles = B.Types.provenance(*Struct) == Provenance::Toolkit;
    for (const FieldDecl *Member : Struct->fields()) {
      const QualType Of = Member->getType();
      if (OnlyHandles && (!B.Types.mayHoldHandle(Of) ||
                          (Of->isIntegerType() && B.Ctx.getTypeSize(Of) < 64)))
        continue;
      IsPartial |= Budget == 0;
      if (Budget > 0)
        Self(Self, B.member(Target, *Member), B.member(Origin, *Member), Of);
    }
  };
  if (From == Anything)
    B.fill(To, FillMode::Forget);
  else
    Copy(Copy, To, From, Outer);
  if (IsPartial)
    B.escape(From, Reason::LargeObject, At, EscapeMode::Contents);
}

/// The copy or move constructor or assignment that the library would call.
static const CXXMethodDecl *transferOf(const CXXRecordDecl &Class, bool Moves,
                                       bool Assigns) {
  const CXXMethodDecl *Found = nullptr;
  for (const CXXMethodDecl *Method : Class.methods()) {
    const auto *Constructor = dyn_cast<CXXConstructorDecl>(Method);
    const bool IsMove = Assigns
                            ? Method->isMoveAssignmentOperator()
                            : Constructor && Constructor->isMoveConstructor();
    const bool IsCopy = Assigns
                            ? Method->isCopyAssignmentOperator()
                            : Constructor && Constructor->isCopyConstructor();
    if (!Method->isDeleted() && ((IsMove && Moves) || (IsCopy && !Found)))
      Found = Method;
  }
  return Found;
}

void transfer(Builder &B, Reg To, QualType Type, const Evaluated &From,
              SiteId At, bool Assigns) {
  if (Type.isNull() || From.Type.isNull())
    return B.escape(From.Where, Reason::DependentType, At);
  if (!Catalog::isObject(Type)) {
    if (Catalog::isObject(From.Type) && !From.Type->isArrayType())
      B.escape(From.Where, Reason::Conversion, At);
    B.store(To, Catalog::isObject(From.Type) ? B.scalarOf(From) : B.value(From),
            B.Types.sortOf(Type), At);
    return;
  }
  const bool IsSame = B.Ctx.hasSameUnqualifiedType(Type, From.Type);
  const CXXRecordDecl *Class = Type->getAsCXXRecordDecl();
  const Evaluated Self{To, Type, true};
  if (IsSame && Type.isTriviallyCopyableType(B.Ctx))
    return copyBytes(B, To, From.Where, Type, At);
  if (B.Types.libraryType(Type) != LibraryType::None) {
    B.Whole.Modelled.lowerLibraryCall(B, {.Name = Assigns ? "=" : "",
                                          .Object = Self,
                                          .Args = {From},
                                          .Result = B.Ctx.VoidTy,
                                          .At = At});
    return;
  }
  const CXXMethodDecl *Method = IsSame && Class && Class->hasDefinition()
                                    ? transferOf(*Class, From.IsRValue, Assigns)
                                    : nullptr;
  if (Method && Method->getParamDecl(0)->getType()->isReferenceType()) {
    invoke(B, {.Callee = Method,
               .Object = Self,
               .Args = {From},
               .Result = B.Ctx.VoidTy,
               .At = At,
               .Flags = CallImplicit});
    return;
  }
  B.escape(From.Where, Reason::Conversion, At);
  B.fill(To, FillMode::Havoc);
}

} // namespace cudaleak::lower
