// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// The order in which the preprocessor reads files and changes macros.
///
/// A preamble moves headers to the front of a file. Their true order is what
/// tells, afterwards, whether that has changed the meaning of anything.

#ifndef CUDALEAK_PROJECT_PARSE_ORDER_H
#define CUDALEAK_PROJECT_PARSE_ORDER_H

#include "project/cache/Snapshot.h"
#include "clang/Basic/SourceLocation.h"
#include "llvm/ADT/DenseMap.h"

namespace clang {
class MacroInfo;
class PPCallbacks;
class Preprocessor;
} // namespace clang

namespace cudaleak::project {

/// A place in all that is read. A later place is a greater number.
using Position = uint64_t;

struct Order {
  /// One reading of a file. Files are hashes of their real paths.
  struct Reading {
    Hash File = 0, Includer = 0;
    uint32_t IncludedAt = 0;
    /// It does nothing, through a guard that Clang does not recognise.
    bool IsSkipped = false;
    /// Where each stretch between two includes starts.
    std::vector<Position> Stretches;
  };
  struct MacroChange {
    Hash Name = 0;
    Position At = 0;
    /// 0 for `#undef`.
    Hash Definition = 0;

    auto operator<=>(const MacroChange &) const = default;
  };

  std::vector<Reading> Readings;
  /// Sorted. Only the macros that the project names, or that change twice.
  std::vector<MacroChange> Macros;
};

/// Callbacks that fill \p Into. It is complete once the source has ended.
std::unique_ptr<clang::PPCallbacks>
recordOrder(clang::Preprocessor &, RecordingFileSystem &, Order &Into);

/// Finds the positions that an order gives to the locations of a parse.
class Locator {
public:
  Locator(const Order &, const clang::SourceManager &, RecordingFileSystem &);

  /// 0 for the command line, and for a file that the order lacks.
  Position positionOf(clang::SourceLocation);

private:
  const Order::Reading *readingOf(clang::FileID);

  const clang::SourceManager &SM;
  RecordingFileSystem &Files;
  llvm::DenseMap<Hash, llvm::SmallVector<const Order::Reading *, 1>> ByFile;
  llvm::DenseMap<clang::FileID, const Order::Reading *> Known;
};

/// Callbacks that set \p Differs if a macro in the project's code has another
/// definition than \p True gives it there.
std::unique_ptr<clang::PPCallbacks> verifyMacros(clang::Preprocessor &,
                                                 RecordingFileSystem &,
                                                 const Order &True,
                                                 bool &Differs);

/// Equal for equal definitions. 0 for none.
Hash hashMacro(const clang::MacroInfo *, const clang::Preprocessor &);

} // namespace cudaleak::project

#endif // CUDALEAK_PROJECT_PARSE_ORDER_H
