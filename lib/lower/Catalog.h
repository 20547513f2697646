// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Says where a declaration comes from, and what kind of type a type is.

#ifndef CUDALEAK_LOWER_CATALOG_H
#define CUDALEAK_LOWER_CATALOG_H

#include "ir/Unit.h"
#include "support/Territory.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/DeclCXX.h"
#include "clang/AST/DeclTemplate.h"

namespace cudaleak::lower {

using namespace ir;

enum class Provenance : uint8_t {
  Project,
  /// In a system header, but its bodies are read like the project's.
  Dependency,
  // The rest are modelled, and never entered.
  Standard,
  Toolkit,
  TestFramework,
};

/// The library types whose behaviour is modelled.
enum class LibraryType : uint8_t {
  None,
  /// Of a modelled library, but nothing is known of it.
  Other,
  /// Strings and streams, which keep nothing that they are given.
  Text,
  UniquePtr,
  SharedPtr,
  WeakPtr,
  Function,
  Optional,
  Pair,
  Array,
  Sequence,
  Map,
  Set,
  /// These three are one scalar at the object's own address.
  Pointer,
  KeyedIterator,
  Box,
  Thread,
};

class Libraries;

/// The number that stands for a constant. The largest unsigned ones, such as
/// `npos`, are moved down so that arithmetic on them does not overflow.
inline int64_t numberFor(const llvm::APSInt &N) {
  constexpr int64_t Top = int64_t{1} << 62;
  if (N.isUnsigned() && N.getActiveBits() == 64 && N.getBitWidth() == 64)
    return Top + std::max(N.getSExtValue(), -Top / 2);
  return N.tryExtValue().value_or(Top);
}

class Catalog {
public:
  Catalog(clang::ASTContext &, const model::Model &, const Libraries &,
          const Territory &);

  Provenance provenance(const clang::Decl &);
  bool isProjects(clang::SourceLocation Where) {
    return file(Where).From == Provenance::Project;
  }
  bool isModelled(const clang::Decl &D) {
    const Provenance From = provenance(D);
    return From != Provenance::Project && From != Provenance::Dependency;
  }
  /// The part of the toolkit whose header declares \p D, if one does.
  const model::Library *library(const clang::Decl &D) {
    return file(D.getLocation()).Library;
  }
  const model::Function *row(const clang::FunctionDecl &);
  /// The part of the toolkit whose status \p T is, whoever declares it.
  const model::Library *statusLibrary(clang::QualType T);
  /// Whether it is a function of HIP's, and no model describes HIP.
  bool isUnmodelledHIP(const clang::FunctionDecl &);

  LibraryType libraryType(clang::QualType);
  Sort sortOf(clang::QualType);
  /// Whether an object of this type is built in place and passed by address.
  static bool isObject(clang::QualType T) {
    return !T.isNull() && (T->isRecordType() || T->isArrayType() ||
                           T->getAsCXXRecordDecl() != nullptr);
  }
  /// Whether a value of this type can be a handle, or hold or point to one.
  bool mayHoldHandle(clang::QualType);
  /// Ex) void *, const float *, cudaStream_t and CUdeviceptr, but not `Tensor
  /// *`.
  bool looksLikeHandle(clang::QualType);
  /// Whether its destructor may release a handle.
  bool needsDestruction(clang::QualType);
  /// Whether it is a function, a pointer to one, or a closure.
  bool isCallback(clang::QualType);
  /// Equal for types that differ only in qualifiers, aliases and references.
  static uint64_t typeHash(clang::QualType);
  HandleType handleType(clang::QualType);
  /// The template argument at \p Index, if it is a type.
  static clang::QualType typeArgument(clang::QualType, unsigned Index);
  /// The name without qualifiers, or empty if it is no identifier.
  static llvm::StringRef nameOf(const clang::NamedDecl *D) {
    return D && D->getIdentifier() ? D->getName() : "";
  }
  /// Unlike CXXRecordDecl::getDestructor, it also finds that of a template.
  static const clang::CXXDestructorDecl *
  destructorOf(const clang::CXXRecordDecl *);
  static bool isDeviceOnly(const clang::FunctionDecl &);
  /// Whether it is part of {fmt}, which counts as `std::format` does.
  static bool isInFormatLibrary(const clang::Decl &);

private:
  struct File {
    Provenance From = Provenance::Project;
    const model::Library *Library = nullptr;
  };

  File file(clang::SourceLocation);
  bool isInToolkit(llvm::StringRef Folder);
  bool standsBesideStatus(const model::Library &, llvm::StringRef RealPath);
  bool isStatus(const clang::EnumDecl &);

  clang::ASTContext &Ctx;
  const model::Model &Model;
  const Libraries &Modelled;
  const Territory &Own;
  llvm::DenseMap<const clang::Type *, HandleType> HandleTypes;
  bool HasQualifiedRows = false;
  llvm::DenseMap<clang::FileID, File> Files;
  llvm::StringMap<bool> ToolkitFolders;
  llvm::DenseMap<const clang::Decl *, LibraryType> Types;
  llvm::DenseMap<const clang::Decl *, bool> Statuses, Holders;
};

} // namespace cudaleak::lower

#endif // CUDALEAK_LOWER_CATALOG_H
