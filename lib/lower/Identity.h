// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// One name for each file, record, field and function, equal in all units.

#ifndef CUDALEAK_LOWER_IDENTITY_H
#define CUDALEAK_LOWER_IDENTITY_H

#include "clang/Basic/SourceLocation.h"

namespace clang {
class NamedDecl;
} // namespace clang

namespace cudaleak::lower {

/// The real path of a file. Empty for a buffer that is no file.
std::string realPathOf(clang::FileID, const clang::SourceManager &);

/// A hash of Clang's Unified Symbol Resolution for the declaration.
uint64_t hashUSR(const clang::NamedDecl &);

/// Likewise, and of its file's real path if other files cannot name it.
uint64_t identityOf(const clang::NamedDecl &);

} // namespace cudaleak::lower

#endif // CUDALEAK_LOWER_IDENTITY_H
