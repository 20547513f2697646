// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// What the text of a project's files says of them, with no preprocessing.
/// Conditions are ignored, so the answers err towards more files.

#ifndef CUDALEAK_DRIVER_TEXTINDEX_H
#define CUDALEAK_DRIVER_TEXTINDEX_H

#include "driver/Session.h"
#include "llvm/ADT/BitVector.h"

namespace cudaleak::driver {

/// Commands are given by their indices, and files by their real paths.
class TextIndex {
public:
  /// Reads nothing until it is asked.
  TextIndex(Session &Run, llvm::ArrayRef<CompileCommand> Commands)
      : Run(Run), Commands(Commands) {}

  /// The commands whose sources are, or may include, one of \p Files.
  llvm::BitVector readersOf(llvm::ArrayRef<std::string> Files);
  /// The project's files that some of these commands may include.
  llvm::StringSet<> includedBy(const llvm::BitVector &);

  /// That of a command's source.
  const Outline &outlineOf(size_t Command);

  /// For each name, the commands whose sources seem to define such a function.
  using Matches = llvm::StringMap<llvm::BitVector>;
  Matches definers(const llvm::StringSet<> &Names);
  /// Likewise for those that may define it in a header, or through a macro.
  Matches hiddenDefiners(const llvm::StringSet<> &Names);
  /// Likewise for those that may use it, in their sources or their headers.
  Matches users(const llvm::StringSet<> &Names);

private:
  struct File {
    Outline Names;
    /// The commands that may read it.
    llvm::BitVector Readers;
  };

  File &file(llvm::StringRef RealPath);
  void followIncludes();
  void follow(llvm::ArrayRef<std::string> Dirs, llvm::ArrayRef<size_t> Alike,
              llvm::ArrayRef<std::vector<std::string>> Starts);
  Matches readersWith(std::vector<Hash> Outline::*List,
                      const llvm::StringSet<> &Names);
  void addPasters(const llvm::StringSet<> &Names, Matches &);

  Session &Run;
  llvm::ArrayRef<CompileCommand> Commands;
  llvm::StringMap<File> Files;
  bool HasFollowed = false;
};

} // namespace cudaleak::driver

#endif // CUDALEAK_DRIVER_TEXTINDEX_H
