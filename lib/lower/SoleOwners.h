// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Finds the `shared_ptr` variables and fields that never share.

#ifndef CUDALEAK_LOWER_SOLEOWNERS_H
#define CUDALEAK_LOWER_SOLEOWNERS_H

#include "clang/AST/Decl.h"

namespace cudaleak::lower {

class Catalog;

/// Whether a local variable or a private field is a `shared_ptr` that is only
/// read through, reset, or given a new object. It is then the last owner of
/// what it holds.
bool isSoleOwner(const clang::ValueDecl &, Catalog &);

} // namespace cudaleak::lower

#endif // CUDALEAK_LOWER_SOLEOWNERS_H
