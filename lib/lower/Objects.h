// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Copies and destroys objects, as the compiler and the library would.

#ifndef CUDALEAK_LOWER_OBJECTS_H
#define CUDALEAK_LOWER_OBJECTS_H

#include "lower/Builder.h"

namespace cudaleak::lower {

/// Of a longer array, the elements are not handled one by one.
inline constexpr int64_t MaxElements = 8;

/// \param IsBase Whether it is part of another, which destroys the virtual
/// bases.
void destroy(Builder &, Reg Address, clang::QualType, SiteId,
             bool IsBase = false);
/// Destroys the object when its scope is left.
void destroyAtExit(Builder &, Reg Address, clang::QualType,
                   clang::SourceLocation,
                   Emitter::Runs = Emitter::Runs::Always);
/// Destroys the object, if there is one, and frees its memory.
/// \param Flags May hold CallDryRun or CallEventually.
void deleteObject(Builder &, Reg Pointer, clang::QualType, bool IsArray, SiteId,
                  uint8_t Flags = 0);

/// Copies the scalars of an object.
void copyBytes(Builder &, Reg To, Reg From, clang::QualType, SiteId At = 0);
/// Constructs or assigns a \p Type from \p From, as the library would.
void transfer(Builder &, Reg To, clang::QualType Type, const Evaluated &From,
              SiteId, bool Assigns = false);

} // namespace cudaleak::lower

#endif // CUDALEAK_LOWER_OBJECTS_H
