// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Makes a call whose operands have been evaluated.

#ifndef CUDALEAK_LOWER_CALLS_H
#define CUDALEAK_LOWER_CALLS_H

#include "lower/Builder.h"

namespace cudaleak::lower {

/// Calls the function, or does what its model says that it does.
Reg invoke(Builder &, const Invocation &);
/// Calls a function object or a pointer with the arguments of an invocation.
Reg invoke(Builder &, Callable, Invocation);

/// What calling an operand comes to.
/// \param NumArgs Chooses among overloads, unless it is SIZE_MAX.
Callable callable(Builder &, const Evaluated &, size_t NumArgs,
                  clang::QualType FirstArg = {});

} // namespace cudaleak::lower

#endif // CUDALEAK_LOWER_CALLS_H
