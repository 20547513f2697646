// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Classifies declarations and types.

#include "lower/Catalog.h"
#include "lower/Identity.h"
#include "lower/Libraries.h"
#include "clang/AST/Attr.h"
#include "clang/Basic/FileManager.h"
#include "clang/Basic/SourceManager.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/xxhash.h"

using namespace clang;

namespace cudaleak::lower {

/// How far into a header its copyright notice may reach.
static constexpr size_t MaxNoticeBytes = 2048;

Catalog::Catalog(ASTContext &Ctx, const model::Model &Model,
                 const Libraries &Modelled, const Territory &Own)
    : Ctx(Ctx), Model(Model), Modelled(Modelled), Own(Own),
      HasQualifiedRows(llvm::any_of(Model.functions(), [](const auto &Row) {
        return StringRef(Row.Name).contains("::");
      })) {}

bool Catalog::isInToolkit(StringRef Folder) {
  // A distribution may put the toolkit among all other libraries.
  if (Folder.empty() || Folder.ends_with("/usr/include"))
    return false;
  if (auto Known = ToolkitFolders.find(Folder); Known != ToolkitFolders.end())
    return Known->second;
  FileManager &Disk = Ctx.getSourceManager().getFileManager();
  const bool Result =
      Disk.getOptionalFileRef((Folder + "/cuda_runtime_api.h").str()) ||
      isInToolkit(llvm::sys::path::parent_path(Folder));
  return ToolkitFolders[Folder] = Result;
}

/// Whether a system header is one of those of C or POSIX whose functions may
/// block, and so are not marked as not throwing.
static bool isCLibrary(StringRef Path) {
  namespace path = llvm::sys::path;
  const StringRef Folder = path::filename(path::parent_path(Path));
  return Folder == "sys" || Folder == "bits" ||
         (Folder == "include" &&
          llvm::is_contained({"stdio.h", "stdlib.h", "unistd.h", "fcntl.h",
                              "time.h", "signal.h", "semaphore.h", "wchar.h",
                              "dirent.h", "syslog.h"},
                             path::filename(Path)));
}

/// A project may well have a `cuda.h` of its own. The library's header of that
/// name is in the folder that declares the library's status.
bool Catalog::standsBesideStatus(const model::Library &Library,
                                 StringRef RealPath) {
  const SourceManager &SM = Ctx.getSourceManager();
  return llvm::any_of(Library.StatusTypes, [&](StringRef Name) {
    return llvm::any_of(
        Ctx.getTranslationUnitDecl()->lookup(&Ctx.Idents.get(Name)),
        [&](const NamedDecl *Status) {
          const FileID In =
              SM.getFileID(SM.getExpansionLoc(Status->getLocation()));
          return llvm::sys::path::parent_path(realPathOf(In, SM)) ==
                 llvm::sys::path::parent_path(RealPath);
        });
  });
}

Catalog::File Catalog::file(SourceLocation Where) {
  const SourceManager &SM = Ctx.getSourceManager();
  if (Where.isInvalid())
    return {Provenance::Standard};
  Where = SM.getExpansionLoc(Where);
  const FileID Id = SM.getFileID(Where);
  if (auto Known = Files.find(Id); Known != Files.end())
    return Known->second;

  const StringRef Path = SM.getFilename(Where);
  const StringRef Folder = llvm::sys::path::parent_path(Path);
  const std::string RealPath = realPathOf(Id, SM);
  const bool IsMain = Id == SM.getMainFileID();
  const Territory::Owner Owner =
      IsMain ? Territory::Owner::Project : Own.ownerOf(RealPath);
  const bool IsOwn = Owner == Territory::Owner::Project;
  // Where a project keeps copies of the toolkit's headers among its own, their
  // notices tell them apart.
  const bool InToolkit =
      Owner == Territory::Owner::CCCL ||
      (!IsMain && Folder.contains("include") && isInToolkit(Folder) &&
       (!IsOwn ||
        SM.getBufferData(Id).take_front(MaxNoticeBytes).contains("NVIDIA")));
  File Result{IsOwn ? Provenance::Project : Provenance::Dependency};
  Result.Library = Model.libraryOfHeader(llvm::sys::path::filename(Path));
  if (const model::Library *Named = Result.Library;
      Named && Named->IsBuiltIn && IsOwn && !InToolkit &&
      (Named->StatusTypes.empty() ? Named->Name == "libc"
                                  : !standsBesideStatus(*Named, RealPath)))
    Result.Library = nullptr;
  if (InToolkit || (Result.Library && !Result.Library->StatusTypes.empty()))
    Result.From = Provenance::Toolkit;
  else if (Modelled.holdsTestFramework(Folder))
    Result.From = Provenance::TestFramework;
  else if (Result.Library || Path.empty() || (!IsOwn && isCLibrary(Path)))
    Result.From = Provenance::Standard;
  return Files[Id] = Result;
}

bool Catalog::isInFormatLibrary(const Decl &D) {
  // A project may specialise its templates, and may have a `fmt` of its own.
  for (const DeclContext *In = D.getLexicalDeclContext(); In;
       In = In->getParent())
    if (In->isInlineNamespace() && In->getParent()->getParent() &&
        In->getParent()->getParent()->getRedeclContext()->isTranslationUnit())
      return nameOf(dyn_cast<NamespaceDecl>(In->getParent())) == "fmt";
  return false;
}

Provenance Catalog::provenance(const Decl &D) {
  // Clang declares a builtin where the code first names it.
  if (const auto *F = dyn_cast<FunctionDecl>(&D);
      F && F->isImplicit() && F->getBuiltinID() != 0)
    return Provenance::Standard;
  const Provenance From = file(D.getLocation()).From;
  if (From != Provenance::Standard && isInFormatLibrary(D))
    return Provenance::Standard;
  if (From != Provenance::Dependency)
    return From;
  StringRef Outermost;
  for (const DeclContext *In = D.getDeclContext(); In; In = In->getParent())
    if (const auto *Namespace = dyn_cast<NamespaceDecl>(In))
      Outermost = nameOf(Namespace);
  if (Outermost == "std" || Outermost == "__gnu_cxx")
    return Provenance::Standard;
  if (Outermost == "thrust" || Outermost == "cub" || Outermost == "cuda")
    return Provenance::Toolkit;
  // The C library marks nearly all of its functions as not throwing.
  if (const auto *F = dyn_cast<FunctionDecl>(&D);
      F && F->isExternC() && Outermost.empty()) {
    const auto *Type = F->getType()->getAs<FunctionProtoType>();
    if (F->getBuiltinID() != 0 || F->hasAttr<NoThrowAttr>() ||
        (Type && Type->hasNoexceptExceptionSpec()) ||
        (Type && Type->hasDynamicExceptionSpec()) ||
        nameOf(F).starts_with("pthread_"))
      return Provenance::Standard;
  }
  return From;
}

const model::Function *Catalog::row(const FunctionDecl &F) {
  if (!F.getIdentifier())
    return nullptr;
  const DeclContext *In = F.getDeclContext()->getRedeclContext();
  if (In->isTranslationUnit() || F.isExternC())
    return Model.function(F.getName());
  if (const model::Function *Own =
          HasQualifiedRows ? Model.function(F.getQualifiedNameAsString())
                           : nullptr)
    return Own;
  // Ex) cublasStatus_t Loader::cublasCreate(cublasHandle_t *);
  const model::Function *Named =
      isa<CXXMethodDecl>(F) ? Model.function(F.getName()) : nullptr;
  return Named && !F.hasBody() && statusLibrary(F.getReturnType()) ? Named
                                                                   : nullptr;
}

const model::Library *Catalog::statusLibrary(QualType T) {
  const EnumDecl *Status = T.isNull() ? nullptr : T->getAsEnumDecl();
  if (!Status)
    return nullptr;
  if (const model::Library *Declared = library(*Status))
    return Declared;
  const model::Library *Named = Model.libraryOfStatus(nameOf(Status));
  const auto *Alias = T->getAs<TypedefType>();
  return Named || !Alias ? Named
                         : Model.libraryOfStatus(nameOf(Alias->getDecl()));
}

bool Catalog::isUnmodelledHIP(const FunctionDecl &F) {
  const EnumDecl *Status = F.getReturnType()->getAsEnumDecl();
  return Status && !F.hasBody() && nameOf(&F).starts_with("hip") &&
         (nameOf(Status).starts_with("hip") ||
          nameOf(Status->getTypedefNameForAnonDecl()).starts_with("hip")) &&
         llvm::none_of(Model.functions(), [](const model::Function &Row) {
           return StringRef(Row.Name).starts_with("hip");
         });
}

LibraryType Catalog::libraryType(QualType T) {
  const CXXRecordDecl *Class =
      T.isNull() ? nullptr : T.getNonReferenceType()->getAsCXXRecordDecl();
  if (!Class)
    return LibraryType::None;
  if (auto Known = Types.find(Class); Known != Types.end())
    return Known->second;
  // The toolkit's C structs are plain data.
  if (!isModelled(*Class) || Class->isLambda() ||
      Class->getEnclosingNamespaceContext()->isTranslationUnit())
    return Types[Class] = LibraryType::None;

  return Types[Class] = Modelled.typeOf(*Class, *this);
}

uint64_t Catalog::typeHash(QualType T) {
  return llvm::xxh3_64bits(T.getNonReferenceType()
                               .getCanonicalType()
                               .getUnqualifiedType()
                               .getAsString());
}

HandleType Catalog::handleType(QualType T) {
  if (!T->isPointerType() && !T->isIntegerType())
    return {};
  auto [Known, IsNew] =
      HandleTypes.try_emplace(T.getCanonicalType().getTypePtr());
  if (IsNew)
    Known->second = {typeHash(T), T->isPointerType() &&
                                          !T->isFunctionPointerType() &&
                                          !T->getPointeeType().hasQualifiers()
                                      ? typeHash(Ctx.VoidPtrTy)
                                      : 0};
  return Known->second;
}

QualType Catalog::typeArgument(QualType T, unsigned Index) {
  const auto *Class = dyn_cast_or_null<ClassTemplateSpecializationDecl>(
      T.isNull() ? nullptr : T.getNonReferenceType()->getAsCXXRecordDecl());
  if (!Class || Index >= Class->getTemplateArgs().size())
    return {};
  const TemplateArgument &Argument = Class->getTemplateArgs()[Index];
  return Argument.getKind() == TemplateArgument::Type ? Argument.getAsType()
                                                      : QualType();
}

/// An enumeration of the user's is a status if its zero says that all is well.
bool Catalog::isStatus(const EnumDecl &Enum) {
  if (Model.libraryOfStatus(nameOf(&Enum)) ||
      Model.libraryOfStatus(nameOf(Enum.getTypedefNameForAnonDecl())))
    return true;
  bool SaysSuccess = false;
  for (const EnumConstantDecl *Item : Enum.enumerators()) {
    const std::string Lower = Item->getName().lower();
    const StringRef Name = Lower;
    if (Item->getInitVal().isNegative())
      return false;
    SaysSuccess |= Item->getInitVal().isZero() &&
                   (Name.ends_with("success") || Name == "ok" ||
                    Name == "kok" || Name.ends_with("_ok") ||
                    Name.ends_with("noerror") || Name.ends_with("no_error"));
  }
  return SaysSuccess;
}

Sort Catalog::sortOf(QualType T) {
  if (T.isNull() || T->isDependentType())
    return !T.isNull() && T->isPointerType() ? Sort::Pointer : Sort::Signed;
  if (T->isBooleanType())
    return Sort::Bool;
  if (const EnumDecl *Enum = T->getAsEnumDecl()) {
    auto [Known, IsNew] = Statuses.try_emplace(Enum);
    if (IsNew)
      Known->second = isStatus(*Enum);
    return Known->second ? Sort::Status : Sort::Signed;
  }
  if (T->isArithmeticType())
    return T->isUnsignedIntegerType() ? Sort::Unsigned : Sort::Signed;
  return Sort::Pointer;
}

bool Catalog::mayHoldHandle(QualType T) {
  if (T.isNull())
    return false;
  T = Ctx.getBaseElementType(T.getNonReferenceType());
  if (T->isDependentType() || T->isPointerType())
    return !T->isPointerType() || !T->getPointeeType()->isCharType() ||
           !T->getPointeeType().isConstQualified();
  if (T->isIntegerType() && !T->isEnumeralType()) {
    const auto *Alias = T->getAs<TypedefType>();
    return Ctx.getTypeSize(T) >= 32 &&
           !(Alias && nameOf(Alias->getDecl()).ends_with("size_t"));
  }
  const RecordDecl *Record = T->getAsRecordDecl();
  if (!Record || !(Record = Record->getDefinition()))
    return Record || T->isRecordType();
  if (auto [Known, IsNew] = Holders.try_emplace(Record, true); !IsNew)
    return Known->second;

  bool Result = false;
  switch (libraryType(T)) {
  case LibraryType::Text:
  case LibraryType::Thread:
    break;
  case LibraryType::Optional:
  case LibraryType::Array:
  case LibraryType::Sequence:
  case LibraryType::Set:
  case LibraryType::Box:
    Result = mayHoldHandle(typeArgument(T, 0));
    break;
  case LibraryType::None:
  case LibraryType::Pair:
    Result = llvm::any_of(Record->fields(), [&](const FieldDecl *Member) {
      return Member->getType()->isReferenceType() ||
             mayHoldHandle(Member->getType());
    });
    if (const auto *Class = dyn_cast<CXXRecordDecl>(Record))
      Result = Result || Class->isPolymorphic() ||
               Class->hasUserDeclaredDestructor() ||
               llvm::any_of(Class->bases(), [&](const CXXBaseSpecifier &Base) {
                 return mayHoldHandle(Base.getType());
               });
    break;
  default:
    Result = true;
  }
  return Holders[Record] = Result;
}

bool Catalog::looksLikeHandle(QualType T) {
  if (!T->isPointerType()) {
    const auto *Alias = T->getAs<TypedefType>();
    return Alias && T->isUnsignedIntegerType() &&
           provenance(*Alias->getDecl()) == Provenance::Toolkit;
  }
  const QualType To = T->getPointeeType();
  const RecordDecl *Struct = To->getAsRecordDecl();
  return (To->isBuiltinType() &&
          !(To->isCharType() && To.isConstQualified())) ||
         (Struct && !Struct->getDefinition() && isModelled(*Struct));
}

bool Catalog::needsDestruction(QualType Type) {
  if (Type.isNull() || Type->isReferenceType())
    return false;
  if (Type->isDependentType())
    return !Type->isPointerType();
  const CXXRecordDecl *Class =
      Ctx.getBaseElementType(Type)->getAsCXXRecordDecl();
  return Class && Class->hasDefinition() && Class->hasNonTrivialDestructor() &&
         mayHoldHandle(Type);
}

bool Catalog::isCallback(QualType Type) {
  if (Type.isNull())
    return false;
  Type = Type.getNonReferenceType();
  const CXXRecordDecl *Class = Type->getAsCXXRecordDecl();
  return Type->isFunctionPointerType() || Type->isFunctionType() ||
         Type->isMemberFunctionPointerType() || (Class && Class->isLambda()) ||
         libraryType(Type) == LibraryType::Function;
}

const CXXDestructorDecl *Catalog::destructorOf(const CXXRecordDecl *Class) {
  if (!Class || !(Class = Class->getDefinition()))
    return nullptr;
  if (!Class->isDependentContext())
    return Class->getDestructor();
  const auto Found =
      llvm::find_if(Class->methods(), llvm::IsaPred<CXXDestructorDecl>);
  return Found == Class->method_end() ? nullptr
                                      : cast<CXXDestructorDecl>(*Found);
}

bool Catalog::isDeviceOnly(const FunctionDecl &F) {
  return F.hasAttr<CUDAGlobalAttr>() ||
         (F.hasAttr<CUDADeviceAttr>() && !F.hasAttr<CUDAHostAttr>());
}

} // namespace cudaleak::lower
