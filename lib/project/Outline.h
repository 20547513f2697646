// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// What a file's text says about it, without preprocessing it. This is how a
/// run on a few files finds the others that it has to parse.

#ifndef CUDALEAK_PROJECT_OUTLINE_H
#define CUDALEAK_PROJECT_OUTLINE_H

#include "project/Snapshot.h"
#include "project/Translate.h"

namespace cudaleak::project {

/// Sorted hashes of identifiers.
struct Outline {
  /// Those that look like the name, or the class, of a function with a body.
  std::vector<Hash> Defines;
  std::vector<Hash> Mentions;
};

/// \param Text Followed by a null character.
Outline outline(llvm::StringRef Text);

/// The commands whose files may include any of \p Headers, directly or not.
/// Conditions are ignored.
///
/// \param Headers Real paths.
std::vector<size_t> findIncluders(llvm::ArrayRef<std::string> Headers,
                                  llvm::ArrayRef<CompileCommand>, Snapshot &);

} // namespace cudaleak::project

#endif // CUDALEAK_PROJECT_OUTLINE_H
