// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// The text and the names of the files that findings point into.

#ifndef CUDALEAK_REPORT_SOURCES_H
#define CUDALEAK_REPORT_SOURCES_H

#include "support/Finding.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringMap.h"
#include <map>
#include <optional>

namespace cudaleak::report {

/// Contents that stand in for files on disk, by absolute path.
using Overlay = std::map<std::string, std::string>;

/// Reads each file once. A file that cannot be read has no lines.
class Sources {
public:
  explicit Sources(const Overlay &Replaced = {});

  /// Each line has its line end, and the first any byte order mark, so that
  /// columns index into it.
  llvm::ArrayRef<llvm::StringRef> lines(llvm::StringRef File);

  /// The line that holds a location, split at that location.
  struct Line {
    llvm::StringRef Before, After;
  };
  /// Leaves out the line end and any byte order mark.
  std::optional<Line> lineAt(const Location &);

  /// The rest of the file, from a location on.
  llvm::StringRef textFrom(const Location &);

  /// The location that lies \p Bytes after \p Start.
  Location advance(Location Start, unsigned Bytes);

private:
  struct Text {
    std::string Contents;
    std::vector<llvm::StringRef> Lines;
  };
  void add(llvm::StringRef File, llvm::StringRef Contents);

  llvm::StringMap<Text> Texts;
};

/// \p Text without its UTF-8 byte order mark, if it has one.
llvm::StringRef dropByteOrderMark(llvm::StringRef Text);

/// \p Text with a replacement character for each byte that is not UTF-8.
std::string validUTF8(llvm::StringRef Text);

/// The part of \p File below \p Directory, if it lies there by any name.
std::optional<std::string> pathBelow(llvm::StringRef Directory,
                                     llvm::StringRef File);

/// \p File relative to the working directory if it lies below, else unchanged.
std::string displayPath(llvm::StringRef File);

} // namespace cudaleak::report

#endif // CUDALEAK_REPORT_SOURCES_H
