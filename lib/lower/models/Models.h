// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// The models, by the file that holds each.
///
/// A model is a free function that emits what a call does, and gives the call's
/// result. One that gives nothing does not know the call, which then goes to
/// lowerUnmodelled.

#ifndef CUDALEAK_LOWER_MODELS_MODELS_H
#define CUDALEAK_LOWER_MODELS_MODELS_H

#include "lower/Calls.h"
#include "lower/Objects.h"

namespace cudaleak::lower::models {

using Operands = llvm::ArrayRef<Evaluated>;

/// Returns \p Scalar from a call whose result may be an object that holds it.
inline Reg result(Builder &B, const Invocation &Call, Reg Scalar) {
  if (Call.Into == Zero)
    return Scalar;
  B.store(Call.Into, Scalar, Sort::Pointer);
  return Call.Into;
}

// Dispatch.cpp
Reg lowerLibraryCall(Builder &, const Invocation &);
std::optional<clang::BinaryOperatorKind> comparisonNamed(llvm::StringRef);

// Toolkit.cpp
std::optional<Reg> lowerDescribed(Builder &, const Invocation &);
llvm::StringRef loadedName(Builder &, const Invocation &);
std::optional<Reg> lowerLoaded(Builder &, const Invocation &);
/// Needs an argument to be alive, and does not keep it.
void lend(Builder &, const Evaluated &, clang::QualType Param, SiteId);

// Clauses.cpp
/// Emits one clause of \p Row, which is null for an attribute. Updates the
/// registers that hold the call's status and result.
void lowerClause(Builder &, const Invocation &, const model::Clause &,
                 uint32_t Family, const model::Function *Row, Reg &Status,
                 Reg &Result);
/// The address and type of what an operand points to. The address is Zero if
/// that is no scalar.
std::pair<Reg, clang::QualType> locate(Builder &, const Invocation &,
                                       const model::Operand &);

// Attributes.cpp
std::optional<Reg> lowerAnnotated(Builder &, const Invocation &);

// Libc.cpp
std::optional<Reg> lowerCFunction(Builder &, const Invocation &);

// Utilities.cpp
std::optional<Reg> lowerUtility(Builder &, const Invocation &);

// Emplace.cpp
/// Constructs a \p Type at \p Address from arguments that the library forwards.
void emplace(Builder &, Reg Address, clang::QualType Type, Operands,
             const Invocation &);

// SmartPointers.cpp
std::optional<Reg> lowerUniquePtr(Builder &, const Invocation &,
                                  const Evaluated &Self, Operands);
std::optional<Reg> lowerSharedPtr(Builder &, const Invocation &,
                                  const Evaluated &Self, Operands);
Reg lowerMake(Builder &, const Invocation &, bool IsShared);

// Wrappers.cpp
std::optional<Reg> lowerFunctionObject(Builder &, const Invocation &,
                                       const Evaluated &Self, Operands);
std::optional<Reg> lowerOptional(Builder &, const Invocation &,
                                 const Evaluated &Self, Operands);
std::optional<Reg> lowerScalarLike(Builder &, const Invocation &,
                                   const Evaluated &Self, Operands);

/// Nothing unless an operand is an `optional`.
std::optional<Reg> compareOptional(Builder &, clang::BinaryOperatorKind,
                                   Evaluated Left, Evaluated Right);
inline bool isReverseIterator(clang::QualType T) {
  return Catalog::nameOf(T->getAsCXXRecordDecl()) == "reverse_iterator";
}

// Thrust.cpp
/// Whether a function of Thrust or CUB only borrows what it is given.
bool isParallelAlgorithm(Builder &, const Invocation &);
/// For the device allocators of Thrust, and the memory resources of libcu++.
std::optional<Reg> lowerAllocator(Builder &, const Invocation &);
/// These are for an object on the heap. One anywhere else cannot be lost.
void acquireDeviceVectors(Builder &, Reg Object, clang::QualType, SiteId);
void releaseDeviceVectors(Builder &, Reg Object, clang::QualType, SiteId);

// Maps.cpp
std::optional<Reg> lowerKeyed(Builder &, const Invocation &,
                              const Evaluated &Self, Operands);

// Containers.cpp
/// Whether elements of this type are worth the cost of following closely. A
/// small or signed number is hardly ever a handle.
inline bool holdsHandles(Builder &B, clang::QualType Element) {
  return B.Types.mayHoldHandle(Element) && !Element->isSignedIntegerType() &&
         !(Element->isIntegerType() && B.Ctx.getTypeSize(Element) < 64);
}
/// For elements that leave a container.
void dropElements(Builder &, Reg Container, clang::QualType, SiteId);
std::optional<Reg> lowerContainer(Builder &, const Invocation &,
                                  const Evaluated &Self, Operands, LibraryType);
std::optional<Reg> lowerPair(Builder &, const Invocation &, Reg Into,
                             clang::QualType, Operands);

// GoogleTest.cpp
std::optional<Reg> lowerGoogleTest(Builder &, const Invocation &);
bool holdsGoogleTest(llvm::StringRef Folder);
uint32_t googleTestFlagsOf(const clang::CXXMethodDecl &);
bool setsUpEnvironment(const clang::CXXMethodDecl &);

// Outcomes.cpp
void markCode(Builder &, const clang::Expr &);
void markResultObject(Builder &, const clang::Expr &);

// Unmodelled.cpp
/// Guesses from the types what a library's function does with its operands.
Reg lowerUnmodelled(Builder &, const Invocation &);
/// Hands a callback to code that will call it at some time.
void surrender(Builder &, const Evaluated &Callback, SiteId, bool IsThread);

} // namespace cudaleak::lower::models

#endif // CUDALEAK_LOWER_MODELS_MODELS_H
