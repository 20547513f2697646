// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// What a file's text says about it, without preprocessing it.

#ifndef CUDALEAK_PROJECT_CACHE_OUTLINE_H
#define CUDALEAK_PROJECT_CACHE_OUTLINE_H

#include "support/Archive.h"

namespace cudaleak::project {

/// Sorted hashes of identifiers.
struct Outline {
  static constexpr llvm::StringLiteral Kind = "outline";

  /// Those that look like the name, or the class, of a function with a body.
  std::vector<Hash> Defines;
  /// Those of them that a header would define for the whole program: outside
  /// any class, and neither `inline` nor `static`. Also the names that a macro
  /// is given there, or that its own text defines.
  std::vector<Hash> Exports;
  /// All but those that are only declared as functions.
  std::vector<Hash> Uses;
  /// The names of the files that it may include.
  std::vector<std::string> Includes;
  /// Whether a macro joins tokens.
  bool Pastes = false;
};

/// \param Text Followed by a null character.
Outline outline(llvm::StringRef Text);

/// The text up to an `#include`, or up to the end of the file.
struct Passage {
  /// Sorted hashes of the identifiers in code, and in `#if` and its kin.
  std::vector<Hash> InCode, InConditions;
  /// An offset into the file.
  unsigned End = 0;
  bool EndsInBraces = false;
};

/// \param Text Followed by a null character.
std::vector<Passage> splitAtIncludes(llvm::StringRef Text);

/// Hashes of the names after `ifdef` and `ifndef`, in comments too. Much faster
/// than reading tokens.
std::vector<Hash> findIfdefNames(llvm::StringRef Text);

} // namespace cudaleak::project

#endif // CUDALEAK_PROJECT_CACHE_OUTLINE_H
