// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Says where the bases of an object lie, and which of them a constructor or
/// destructor deals with.
///
/// A base shares the address of its object, unless an earlier one has the same
/// fields.

#ifndef CUDALEAK_LOWER_BASES_H
#define CUDALEAK_LOWER_BASES_H

#include "lower/Builder.h"

namespace cudaleak::lower {

Reg baseOf(Builder &, Reg Object, const clang::CXXRecordDecl &Derived,
           clang::QualType Base);
/// The address of the flag that says that the object is a base of another,
/// which then makes and destroys the virtual bases. Zero if \p Class has none.
Reg isBaseFlag(Builder &, Reg Object, const clang::CXXRecordDecl *Class);
/// Sets that flag, if there is one, for the call that follows.
void setIsBase(Builder &, Reg Object, const clang::CXXRecordDecl *Class,
               bool IsBase);

} // namespace cudaleak::lower

#endif // CUDALEAK_LOWER_BASES_H
