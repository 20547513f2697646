// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Says what became of the handles that one line acquires: what `cudaleak why`
/// does.

#ifndef CUDALEAK_DRIVER_WHY_H
#define CUDALEAK_DRIVER_WHY_H

#include "driver/Driver.h"

namespace cudaleak::driver {

struct SourceLine {
  /// A real path.
  std::string File;
  unsigned Line = 0;

  bool holds(const SourceCall &Call) const {
    return Call.Where.File == File && Call.Where.Line <= Line &&
           Line <= Call.LastLine;
  }
};

/// A statement about one call, and the notes that go with it.
struct Paragraph {
  Note Head;
  std::vector<Note> Notes;

  bool operator==(const Paragraph &) const = default;
};

struct Answer {
  std::vector<Paragraph> Paragraphs;
  /// False if the line is in a function or a file that was not analysed in
  /// full.
  bool IsComplete = true;
};

/// Ignores the paths of the request.
llvm::Expected<Answer> why(Request, const SourceLine &);

} // namespace cudaleak::driver

#endif // CUDALEAK_DRIVER_WHY_H
