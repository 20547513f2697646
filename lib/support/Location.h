// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Places in files, and edits at them.

#ifndef CUDALEAK_SUPPORT_LOCATION_H
#define CUDALEAK_SUPPORT_LOCATION_H

#include <compare>
#include <string>

namespace cudaleak {

/// A place in a file. Inside a macro, it is where the user wrote the macro.
struct Location {
  /// An absolute path.
  std::string File;
  /// Both start at 1. The column counts bytes.
  unsigned Line = 0, Column = 0;

  auto operator<=>(const Location &) const = default;
};

/// Replaces Length bytes. Text ends its lines with LF, whatever the file does.
struct Edit {
  Location Where;
  unsigned Length = 0;
  std::string Text;

  auto operator<=>(const Edit &) const = default;
};

} // namespace cudaleak

#endif // CUDALEAK_SUPPORT_LOCATION_H
