// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Lowers a call as it is written: finds the callee, and evaluates the
/// operands.

#ifndef CUDALEAK_LOWER_CALLEXPRS_H
#define CUDALEAK_LOWER_CALLEXPRS_H

#include "lower/Expressions.h"

namespace cudaleak::lower {

/// A result that is an object is built at \p Into.
Reg lowerCall(ExprLowering &, const clang::CallExpr &, Reg Into);

} // namespace cudaleak::lower

#endif // CUDALEAK_LOWER_CALLEXPRS_H
