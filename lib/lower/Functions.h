// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Gives a function of the unit its body.

#ifndef CUDALEAK_LOWER_FUNCTIONS_H
#define CUDALEAK_LOWER_FUNCTIONS_H

#include "lower/UnitBuilder.h"

namespace cudaleak::lower {

/// False if the body holds an error.
bool lowerFunction(UnitBuilder &, Function &, const clang::FunctionDecl &);
/// Makes a body that does what a call of the modelled function does.
void lowerStub(UnitBuilder &, Function &, const clang::FunctionDecl &);
/// Makes a function that destroys the object that it is given.
void lowerDestroy(UnitBuilder &, Function &, const clang::CXXRecordDecl &);
/// False if the initialiser holds an error.
bool lowerGlobalInitializer(UnitBuilder &, Function &, const clang::VarDecl &);
void lowerGlobalDestructor(UnitBuilder &, Function &, const clang::VarDecl &);
/// Makes a function that names the functions that an expression calls.
void lowerMentions(UnitBuilder &, Function &, const clang::Expr &);

} // namespace cudaleak::lower

#endif // CUDALEAK_LOWER_FUNCTIONS_H
