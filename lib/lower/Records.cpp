// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Describes the classes, fields and global variables of a unit.

#include "lower/Functions.h"
#include "lower/Identity.h"
#include "lower/SoleOwners.h"
#include "lower/UnitBuilder.h"
#include "clang/AST/Attr.h"
#include "clang/AST/ExprCXX.h"
#include "clang/Basic/SourceManager.h"
#include "llvm/Support/xxhash.h"

using namespace clang;

namespace cudaleak::lower {

/// The declaration that an instantiation was made from, which gives the
/// identity that all instantiations share.
static const RecordDecl &patternOf(const RecordDecl &Struct) {
  const auto *Class = dyn_cast<CXXRecordDecl>(&Struct);
  const RecordDecl *Pattern =
      Class ? Class->getTemplateInstantiationPattern() : nullptr;
  return *(Pattern ? Pattern : &Struct);
}

uint64_t UnitBuilder::identity(const RecordDecl &Pattern) {
  auto [Known, IsNew] = Identities.try_emplace(&Pattern);
  if (IsNew)
    Known->second = identityOf(Pattern);
  return Known->second;
}

uint32_t UnitBuilder::record(const RecordDecl *Struct) {
  Struct = Struct ? Struct->getDefinition() : nullptr;
  if (!Struct || Types.isModelled(*Struct))
    return 0;
  if (const uint32_t Known = Indices.lookup(Struct))
    return Known;
  const RecordDecl &Pattern = patternOf(*Struct);
  const uint32_t Index = U.Records.size();
  const SourceLocation Where = Pattern.getLocation();
  const bool IsExternal = !Ctx.getSourceManager().isInMainFile(Where);
  U.Records.push_back({.Id = identity(Pattern),
                       .Name = displayName(*Struct),
                       .Site = Places.at(Where),
                       .IsExternal = IsExternal,
                       .Header = IsExternal ? Places.hashOfFile(Where) : 0});
  if (const auto *Class = dyn_cast<CXXRecordDecl>(Struct);
      Class && !Class->isLambda())
    Pending.emplace_back(Class, Index);
  return Indices[Struct] = Index;
}

uint32_t UnitBuilder::field(const FieldDecl &Member) {
  if (const uint32_t Known = Indices.lookup(&Member))
    return Known;
  const auto *Class = dyn_cast<CXXRecordDecl>(Member.getParent());
  const bool IsCapture = Class && Class->isLambda();
  // The field's own USR would name the instantiation that it is in.
  const uint64_t Parent = identity(patternOf(*Member.getParent()));
  const StringRef Name = Catalog::nameOf(&Member);
  Field New{
      .Id = llvm::xxh3_64bits((Twine(Parent) + "@" + Name +
                               Twine(Name.empty() ? Member.getFieldIndex() : 0))
                                  .str()),
      .Name = Name.str(),
      .Of = Field::Kind::Library};
  if (!IsCapture && !New.Name.empty() && !Types.isModelled(Member)) {
    New.Of = Field::Kind::User;
    New.Record = record(Member.getParent());
    New.Type = Types.handleType(Member.getType());
    New.Implements = Dispatch.interfaceOf(Member);
    New.IsPublic =
        Member.getAccess() == AS_public || Member.getAccess() == AS_none;
    const Expr *Init = Member.getInClassInitializer();
    Expr::EvalResult Value;
    if (Init && !Init->isInstantiationDependent() &&
        Member.getType()->isScalarType() && Init->EvaluateAsRValue(Value, Ctx))
      New.StartsNull = Value.Val.isInt()
                           ? Value.Val.getInt().isZero()
                           : Value.Val.isLValue() && Value.Val.isNullPointer();
  }
  U.Fields.push_back(std::move(New));
  return Indices[&Member] = U.Fields.size() - 1;
}

uint32_t UnitBuilder::libraryField(StringRef Name, Field::Kind Of) {
  auto [Known, IsNew] = LibraryFields.try_emplace(Name, U.Fields.size());
  if (IsNew)
    U.Fields.push_back({llvm::xxh3_64bits(Name), Name.str(), Of});
  return Known->second;
}

void UnitBuilder::describe(const CXXRecordDecl &Class, uint32_t Index) {
  Record R = U.Records[Index];
  Class.forallBases([&](const CXXRecordDecl *Base) {
    if (const uint32_t Number = record(Base))
      R.Bases.push_back(U.Records[Number].Id);
    return true;
  });

  // Of a dependency's class, only the members that the project calls are read.
  const bool IsOwn = Types.provenance(Class) == Provenance::Project &&
                     Types.mayHoldHandle(Ctx.getCanonicalTagType(&Class));
  for (const CXXMethodDecl *Method : Class.methods()) {
    const bool IsDestructor = isa<CXXDestructorDecl>(Method);
    // Ex) void release() { if (--References == 0) delete this; }
    if (IsDestructor && Method->getAccess() == AS_private &&
        !Class.isPolymorphic())
      R.Objects.IsDestructible = Method->isReferenced();
    const FunctionDecl *Body = Method->getDefinition();
    // The members of a fixture are part of its set-up.
    if (IsOwn && Body && isa<CXXConstructorDecl>(Method) &&
        (flagsOf(*Method) & Function::Startup))
      function(*Method);
    if ((!IsOwn && !IsDestructor) || !Method->isUserProvided() ||
        Method->isPureVirtual() || Catalog::isDeviceOnly(*Method) ||
        (!IsDestructor && Body && Body->hasAttr<CUDADeviceAttr>()) ||
        (!IsDestructor && Body && Body->isDependentContext() &&
         !Method->isMoveAssignmentOperator() &&
         !mentionsModel(Body->getBody())) ||
        (!Body && !IsDestructor && Method->getTemplateInstantiationPattern() &&
         Method->getTemplateInstantiationPattern()->isDefined()))
      continue;
    const auto *Constructor = dyn_cast<CXXConstructorDecl>(Method);
    const uint32_t Number = function(*Method);
    if (IsDestructor)
      R.Destructor = Number;
    else if (Constructor && Constructor->isCopyConstructor())
      R.CopyConstructor = Number;
    else if (Constructor && Constructor->isMoveConstructor())
      R.MoveConstructor = Number;
    else if (Method->isMoveAssignmentOperator())
      R.MoveAssignment = Number;
    else if (Method->isCopyAssignmentOperator() &&
             Method->getParamDecl(0)->getType()->isReferenceType())
      R.CopyAssignment = Number;
    else
      R.Methods.push_back(Number);
  }

  if (IsOwn && (R.Destructor != 0 || Class.hasNonTrivialDestructor())) {
    Function Destroy{.Name = R.Name,
                     .Flags = Function::Destructor | Function::HasThis,
                     .Record = Index,
                     .Site = R.Site};
    lowerDestroy(*this, Destroy, Class);
    R.Destroy = addFunction(std::move(Destroy));
  }
  if (IsOwn && R.Destructor != 0)
    describeCopies(Class, R);
  R.Objects.IsConstructible =
      !Class.hasUserDeclaredConstructor() ||
      llvm::any_of(Class.decls(), [](const Decl *Member) {
        const auto *Constructor =
            dyn_cast_or_null<CXXConstructorDecl>(Member->getAsFunction());
        return Constructor && Constructor->getAccess() == AS_public &&
               !Constructor->isDeleted() &&
               !Constructor->isCopyOrMoveConstructor();
      });
  R.Objects.HasLasting = U.Records[Index].Objects.HasLasting;
  R.Objects.HasOther = U.Records[Index].Objects.HasOther;
  U.Records[Index] = std::move(R);
}

void UnitBuilder::describeCopies(const CXXRecordDecl &Class, Record &R) {
  const CXXDestructorDecl *Destructor = Catalog::destructorOf(&Class);
  if (!Destructor)
    return;
  if (const auto *Body = dyn_cast_or_null<CompoundStmt>(Destructor->getBody());
      Body) {
    R.DestructorEntry = Places.at(Body->getLBracLoc());
    Places.allowStatementAtStart(R.DestructorEntry, *Body);
  }
  // What a dependent base or member allows is not known.
  if (Destructor->getAccess() != AS_public ||
      (Class.isDependentContext() &&
       (Class.getNumBases() > 0 ||
        llvm::any_of(Class.fields(), [](const FieldDecl *Member) {
          return !Member->getType()->isScalarType();
        }))))
    return;

  // A container declares its copies even where its elements have none.
  if (llvm::any_of(
          Class.fields(),
          [&](const FieldDecl *Member) {
            const LibraryType Kind = Types.libraryType(Member->getType());
            return (Kind == LibraryType::Sequence ||
                    Kind == LibraryType::Map) &&
                   Types.libraryType(Catalog::typeArgument(
                       Member->getType(), Kind == LibraryType::Map ? 1 : 0)) ==
                       LibraryType::UniquePtr;
          }) &&
      !Class.hasUserDeclaredMoveOperation())
    return;

  const bool DeclaresMove = Class.hasUserDeclaredMoveOperation();
  R.CopiesMembers = !DeclaresMove && !Class.isAbstract() &&
                    ((Class.needsImplicitCopyConstructor() &&
                      Class.hasSimpleCopyConstructor()) ||
                     (Class.needsImplicitCopyAssignment() &&
                      Class.hasSimpleCopyAssignment()));
  bool IsCopied = false, DeclaresCopy = false;
  for (const CXXMethodDecl *Method : Class.methods()) {
    const auto *Constructor = dyn_cast<CXXConstructorDecl>(Method);
    const bool Copies = Constructor ? Constructor->isCopyConstructor()
                                    : Method->isCopyAssignmentOperator();
    const bool Moves = Constructor ? Constructor->isMoveConstructor()
                                   : Method->isMoveAssignmentOperator();
    IsCopied |= Copies && Method->isReferenced();
    DeclaresCopy |= Copies && !Method->isImplicit();
    if (!Method->isDefaulted() || Method->isDeleted() || Class.isAbstract() ||
        Method->getAccess() != AS_public)
      continue;
    R.CopiesMembers |= Copies;
    if (Moves && R.DefaultedMove == 0)
      R.DefaultedMove = Places.at(Method->getLocation());
  }
  // Declaring a copy constructor takes the implicit default one away.
  if (!IsCopied && !DeclaresCopy && !DeclaresMove &&
      Class.hasUserDeclaredConstructor() && !Class.isTemplated() &&
      !Class.getTemplateInstantiationPattern()) {
    R.ForbidCopies = Places.at(Destructor->getLocation());
    Places.allowForbidCopies(R.ForbidCopies, *Destructor);
  }
}

uint32_t UnitBuilder::global(const VarDecl &Declared) {
  if (const uint32_t Known = Indices.lookup(Declared.getCanonicalDecl()))
    return Known;
  const VarDecl &Var =
      Declared.getDefinition() ? *Declared.getDefinition() : Declared;
  const uint32_t Index = U.Globals.size();
  U.Globals.push_back({.Id = identityOf(Var),
                       .Name = Catalog::nameOf(&Var).str(),
                       .Site = Places.at(Var.getLocation()),
                       .IsThreadLocal = Var.getTLSKind() != VarDecl::TLS_None,
                       .IsInFunction = Var.isStaticLocal(),
                       .IsExternal = Var.isExternallyVisible() &&
                                     !Var.isStaticLocal() &&
                                     !Types.isModelled(Var)});
  noteStart(Var, Index);
  if (Var.isThisDeclarationADefinition() && !Types.isModelled(Var) &&
      !Var.isInvalidDecl() && !Var.isTemplated())
    Pending.emplace_back(&Var, Index);
  return Indices[Declared.getCanonicalDecl()] = Index;
}

void UnitBuilder::noteStart(const VarDecl &Var, uint32_t Index) {
  // A header's variable may be written by a function that this unit leaves out.
  if (Var.isExternallyVisible() ||
      !Var.getType()->isIntegralOrEnumerationType() ||
      Var.getType().isVolatileQualified() || Var.isTemplated() ||
      Var.hasAttrs() || !Ctx.getSourceManager().isInMainFile(Var.getLocation()))
    return;
  Expr::EvalResult Value;
  if (!Var.hasInit())
    Starts[Index] = 0;
  else if (!Var.getInit()->isInstantiationDependent() &&
           Var.getInit()->EvaluateAsInt(Value, Ctx))
    Starts[Index] = numberFor(Value.Val.getInt());
}

void UnitBuilder::noteObject(QualType Type, bool IsLasting) {
  if (const uint32_t Number =
          record(Ctx.getBaseElementType(Type)->getAsRecordDecl()))
    (IsLasting ? U.Records[Number].Objects.HasLasting
               : U.Records[Number].Objects.HasOther) = true;
}

bool UnitBuilder::isSoleOwner(const ValueDecl &D) {
  auto [Known, IsNew] = SoleOwners.try_emplace(&D);
  if (IsNew)
    Known->second = lower::isSoleOwner(D, Types);
  return Known->second;
}

uint32_t UnitBuilder::initializedFlag(const VarDecl &Var) {
  const uint64_t Id = ~U.Globals[global(Var)].Id;
  auto [Known, IsNew] = Flags.try_emplace(&Var, U.Globals.size());
  if (IsNew)
    U.Globals.push_back({Id});
  return Known->second;
}

void UnitBuilder::describe(const VarDecl &Var, uint32_t Index) {
  const QualType Type = Var.getType();
  const Expr *Init = Var.getInit() ? Var.getInit()->IgnoreImplicit() : nullptr;
  if (Var.hasAttr<CUDADeviceAttr>() && !Var.isConstexpr())
    return;
  if (Var.getTLSKind() == VarDecl::TLS_None) {
    const bool IsSingleton =
        Var.isStaticLocal() || Var.isStaticDataMember() || Init;
    const QualType Object = Type->isPointerType() && IsSingleton
                                ? Type->getPointeeType()
                                : Type.getNonReferenceType();
    if (!Type->isPointerType() || !Init || isa<CXXNewExpr>(Init) ||
        Var.isStaticLocal() || Var.isStaticDataMember())
      noteObject(Object, /*IsLasting=*/true);
  }
  if (!Types.mayHoldHandle(Type))
    return;

  auto Thunk = [&](uint32_t ThunkFlags) {
    return Function{.Name = U.Globals[Index].Name,
                    .Flags = ThunkFlags,
                    .Site = U.Globals[Index].Site};
  };
  if (Var.needsDestruction(Ctx)) {
    Function Destructor = Thunk(Function::Destructor | Function::NoExcept);
    lowerGlobalDestructor(*this, Destructor, Var);
    U.Globals[Index].Destructor = addFunction(std::move(Destructor));
  }
  if (!Init || !(isa<CXXConstructExpr, CallExpr, CXXNewExpr>(Init)))
    return;
  if (!Var.isStaticLocal()) {
    Function Initializer = Thunk(Function::Startup);
    if (lowerGlobalInitializer(*this, Initializer, Var))
      U.Globals[Index].Initializer = addFunction(std::move(Initializer));
    return;
  }
  // The arguments may name local variables, so only the callees stand for it.
  Function Initializer = Thunk(0);
  lowerMentions(*this, Initializer, *Init);
  U.Globals[Index].Initializer = addFunction(std::move(Initializer));
}

} // namespace cudaleak::lower
