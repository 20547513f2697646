// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// What lowering asks about the libraries whose bodies it never reads. The
/// answers are in lower/models.

#ifndef CUDALEAK_LOWER_LIBRARIES_H
#define CUDALEAK_LOWER_LIBRARIES_H

#include "lower/Builder.h"

namespace cudaleak::lower {

class Libraries {
public:
  virtual ~Libraries() = default;

  /// Whether the headers in \p Folder are those of a test framework.
  virtual bool holdsTestFramework(llvm::StringRef Folder) const = 0;
  /// What a class of a modelled library is.
  virtual LibraryType typeOf(const clang::CXXRecordDecl &, Catalog &) const = 0;
  /// Those of Function::Test, Startup and Teardown that a method has.
  virtual uint32_t testFlagsOf(const clang::CXXMethodDecl &) const = 0;
  /// Whether a method prepares every test, and not those of its own class.
  virtual bool preparesAllTests(const clang::CXXMethodDecl &) const = 0;

  /// Lowers a call that a model's row or an attribute describes. Nothing if
  /// none does.
  virtual std::optional<Reg> lowerDescribed(Builder &,
                                            const Invocation &) const = 0;
  /// The name of the function that a pointer stands for.
  /// Ex) `cuMemFree` for `pfn_cuMemFree`.
  virtual llvm::StringRef loadedName(Builder &, const Invocation &) const = 0;
  /// Lowers a call through such a pointer. Nothing if it is not one.
  virtual std::optional<Reg> lowerLoaded(Builder &,
                                         const Invocation &) const = 0;
  /// Lowers any other call into a modelled library.
  virtual Reg lowerLibraryCall(Builder &, const Invocation &) const = 0;

  /// For an object that `new` has made, or that `delete` has destroyed:
  /// acquires or releases what the library's objects in it own.
  virtual void startHeapObject(Builder &, Reg Object, clang::QualType,
                               SiteId) const = 0;
  virtual void endHeapObject(Builder &, Reg Object, clang::QualType,
                             SiteId) const = 0;

  /// Marks what a number that is returned or assigned says of the outcome.
  virtual void markCode(Builder &, const clang::Expr &) const = 0;
  /// Likewise for an object that is returned.
  virtual void markResultObject(Builder &, const clang::Expr &) const = 0;
};

} // namespace cudaleak::lower

#endif // CUDALEAK_LOWER_LIBRARIES_H
