// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Finds the functions that are called through interfaces and tables.

#ifndef CUDALEAK_LOWER_TABLES_H
#define CUDALEAK_LOWER_TABLES_H

#include "ir/Unit.h"
#include "clang/AST/Decl.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/DenseSet.h"

namespace clang {
class CXXMethodDecl;
} // namespace clang

namespace cudaleak::lower {

class UnitBuilder;

/// Fills in Unit::Interfaces and Unit::Entries.
class Tables {
public:
  explicit Tables(UnitBuilder &Whole) : Whole(Whole) {}

  /// Of a virtual function, or of a field that points to a function. 0 if it
  /// neither hands out a handle nor takes one back, by its type.
  uint32_t interfaceOf(const clang::ValueDecl &);
  /// Takes in a class, one of whose methods has a body.
  void addMethodsOf(const clang::CXXRecordDecl &);
  /// Takes in the functions that an initialiser or a body puts in fields.
  void addStoredFunctions(const clang::Stmt *, const clang::NamedDecl &In);

private:
  void add(uint64_t Table, const clang::FieldDecl &, const clang::Expr *Value);
  /// Leaves the table and the function open.
  ir::Entry describe(const clang::ValueDecl &, const clang::RecordDecl &In,
                     unsigned NumHidden);
  /// The types that the functions of a class or table hand out.
  llvm::ArrayRef<clang::QualType> handedOutBy(const clang::RecordDecl &);
  /// See Entry::TakesBack. It counts the declared parameters.
  uint32_t takenBack(const clang::ValueDecl &, const clang::RecordDecl &In);

  UnitBuilder &Whole;
  llvm::DenseSet<const clang::Decl *> Classes;
  llvm::DenseMap<const clang::Decl *, uint32_t> Interfaces;
  llvm::DenseMap<const clang::Decl *, llvm::SmallVector<clang::QualType, 1>>
      Types;
};

} // namespace cudaleak::lower

#endif // CUDALEAK_LOWER_TABLES_H
