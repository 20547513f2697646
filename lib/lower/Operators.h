// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Lowers casts and the built-in operators.

#ifndef CUDALEAK_LOWER_OPERATORS_H
#define CUDALEAK_LOWER_OPERATORS_H

#include "lower/Expressions.h"

namespace cudaleak::lower {

// As with ExprLowering::expression, an object is built at `Into`.
Reg lowerCast(ExprLowering &, const clang::CastExpr &, Reg Into);
Reg lowerUnary(ExprLowering &, const clang::UnaryOperator &);
Reg lowerBinary(ExprLowering &, const clang::BinaryOperator &, Reg Into);
Reg lowerSubscript(ExprLowering &, const clang::ArraySubscriptExpr &);

} // namespace cudaleak::lower

#endif // CUDALEAK_LOWER_OPERATORS_H
