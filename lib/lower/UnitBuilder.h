// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Numbers the declarations of a translation unit, and lowers its functions.

#ifndef CUDALEAK_LOWER_UNITBUILDER_H
#define CUDALEAK_LOWER_UNITBUILDER_H

#include "lower/Catalog.h"
#include "lower/Sites.h"
#include "lower/Tables.h"
#include "llvm/ADT/MapVector.h"
#include <deque>

namespace cudaleak::lower {

class UnitBuilder {
public:
  UnitBuilder(clang::ASTContext &, const model::Model &, const Libraries &,
              const Territory &, llvm::ArrayRef<uint64_t> Errors, Unit &);

  void build();

  // Each returns an index into the unit's table of that name.
  /// Its body, if it has one that is read, is lowered later.
  uint32_t function(const clang::FunctionDecl &);
  uint32_t field(const clang::FieldDecl &);
  /// A field that stands for the state of a modelled type.
  uint32_t libraryField(llvm::StringRef Name,
                        Field::Kind = Field::Kind::Library);
  uint32_t global(const clang::VarDecl &);
  /// The flag that says whether a static local has been initialised.
  uint32_t initializedFlag(const clang::VarDecl &);
  uint32_t record(const clang::RecordDecl *);
  uint32_t family(llvm::ArrayRef<model::ResourceId>);
  /// For a resource that an attribute names.
  uint32_t family(llvm::StringRef Name);
  uint32_t thrown(clang::QualType);

  /// Notes that an object of this type is made.
  void noteObject(clang::QualType, bool IsLasting);
  /// See lower/SoleOwners.h.
  bool isSoleOwner(const clang::ValueDecl &);
  /// Whether the resource is named by an argument, and has no handle.
  bool isKeyed(model::ResourceId Id) const { return !HasHandle[Id]; }
  /// Whether a virtual call of \p M may reach another body.
  bool mayBeOverridden(const clang::CXXMethodDecl &M, bool IsOnThis) const;
  void markDeleter(uint32_t Function) { Deleters.push_back(Function); }
  /// Takes in a class, a function or a template that is declared in a function.
  void collect(const clang::Decl &);
  /// Whether code names a function that a model gives an effect, or one that
  /// may wrap such a function.
  bool mentionsModel(const clang::Stmt *);

  clang::ASTContext &Ctx;
  const model::Model &Model;
  const Libraries &Modelled;
  Unit &U;
  Catalog Types;
  Sites Places;

private:
  void collectFunction(const clang::FunctionDecl &);
  void lowerPending();
  void lowerBody(const clang::FunctionDecl &, uint32_t Index);
  bool mayAcquire(const clang::FunctionDecl &);
  uint64_t identity(const clang::RecordDecl &Pattern);
  bool holdsError(const clang::FunctionDecl &) const;
  uint32_t flagsOf(const clang::FunctionDecl &);
  std::string symbolOf(const clang::FunctionDecl &);
  uint32_t addFunction(Function);

  // Records.cpp
  void describe(const clang::CXXRecordDecl &, uint32_t Index);
  void describeCopies(const clang::CXXRecordDecl &, Record &);
  void describe(const clang::VarDecl &, uint32_t Index);
  void noteStart(const clang::VarDecl &, uint32_t Index);

  std::vector<clang::SourceLocation> Errors;
  std::vector<bool> HasHandle;
  llvm::DenseMap<const clang::Decl *, uint32_t> Indices, Flags;
  llvm::StringMap<uint32_t> LibraryFields, Families;
  llvm::DenseMap<uint64_t, uint32_t> ThrownTypes;
  /// Declarations that have an index, and whose entry is still to be filled.
  std::deque<std::pair<const clang::Decl *, uint32_t>> Pending;
  std::vector<const clang::FunctionDecl *> Templates;
  llvm::DenseSet<const clang::Decl *> Instantiated, Overridden;
  llvm::DenseMap<const clang::Decl *, bool> Acquirers;
  llvm::DenseMap<const clang::Decl *, uint64_t> Identities;
  std::vector<uint32_t> Deleters;
  Tables Dispatch{*this};
  llvm::DenseMap<const clang::Decl *, bool> SoleOwners;
  /// See settleGlobals().
  llvm::DenseMap<uint32_t, int64_t> Starts;
};

/// The name that messages and baselines know a function or class by.
std::string displayName(const clang::NamedDecl &);

} // namespace cudaleak::lower

#endif // CUDALEAK_LOWER_UNITBUILDER_H
