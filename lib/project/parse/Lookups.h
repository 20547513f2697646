// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Checks that each name in a file that was parsed after a preamble means what
/// it would without one.

#ifndef CUDALEAK_PROJECT_PARSE_LOOKUPS_H
#define CUDALEAK_PROJECT_PARSE_LOOKUPS_H

#include "project/parse/Bodies.h"
#include "project/parse/Order.h"

namespace clang {
class Sema;
} // namespace clang

namespace cudaleak::project {

struct ReorderedFile {
  /// Its traversal scope holds the project's declarations.
  clang::Sema &Parsed;
  Bodies &Known;
  RecordingFileSystem &Files;
  /// The order of the file itself, and that of its preamble.
  const Order &True, &Preamble;
  /// The number of the link of the preamble that holds a declaration, counted
  /// from the base. Greater than all for the file's own.
  llvm::function_ref<size_t(const clang::Decl &)> LinkOf;
};

/// Whether some code that the analysis reads has seen a declaration that really
/// comes after it, or has missed one that might have been chosen.
bool lookupsDiffer(const ReorderedFile &);

} // namespace cudaleak::project

#endif // CUDALEAK_PROJECT_PARSE_LOOKUPS_H
