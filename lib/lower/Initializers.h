// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Lowers the expressions that build an object in place.

#ifndef CUDALEAK_LOWER_INITIALIZERS_H
#define CUDALEAK_LOWER_INITIALIZERS_H

#include "lower/Expressions.h"

namespace cudaleak::lower {

/// Does nothing if \p Init is null.
void initialize(ExprLowering &, Reg Address, clang::QualType,
                const clang::Expr *Init, SiteId At = 0);
void initializeList(ExprLowering &, Reg Address, clang::QualType,
                    llvm::ArrayRef<const clang::Expr *>,
                    const clang::FieldDecl *UnionMember);
void lowerConstruct(ExprLowering &, const clang::CXXConstructExpr &, Reg Into);
/// Passes the arguments of a constructor on to that which it inherits.
/// Ex) using Buffer::Buffer;
void lowerInherited(ExprLowering &, const clang::CXXInheritedCtorInitExpr &,
                    Reg Into);
void lowerLambda(ExprLowering &, const clang::LambdaExpr &, Reg Into);
Reg lowerNew(ExprLowering &, const clang::CXXNewExpr &);

} // namespace cudaleak::lower

#endif // CUDALEAK_LOWER_INITIALIZERS_H
