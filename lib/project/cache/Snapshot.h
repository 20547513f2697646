// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// The file system as one run sees it, and what a result read from it.

#ifndef CUDALEAK_PROJECT_CACHE_SNAPSHOT_H
#define CUDALEAK_PROJECT_CACHE_SNAPSHOT_H

#include "project/cache/Alteration.h"
#include "project/cache/Outline.h"
#include "support/Territory.h"
#include "clang/Lex/DependencyDirectivesScanner.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/VirtualFileSystem.h"

namespace cudaleak::project {

/// A question put to the file system, and its answer.
struct Dependency {
  enum class Question : uint8_t {
    /// Whether a file or folder is there. Catches a header that newly shadows
    /// another.
    Type,
    Contents,
    /// Like Contents, but only up to the last `#include`.
    Includes,
    Listing,
  };

  std::string Path;
  Question Asked = Question::Type;
  Hash Answer = 0;
};

using Directives = llvm::ArrayRef<clang::dependency_directives_scan::Directive>;

/// Asks the disk each question once. Not thread-safe.
class Snapshot {
public:
  explicit Snapshot(const Alteration &);

  /// Paths are absolute.
  const llvm::ErrorOr<llvm::vfs::Status> &status(llvm::StringRef Path);
  /// \p Path itself if there is no such file.
  const std::string &realPath(llvm::StringRef Path);
  /// As Clang is to read them. Kept for as long as the snapshot is.
  llvm::ErrorOr<llvm::StringRef> contents(llvm::StringRef Path);
  /// Nothing if the file cannot be read or is malformed.
  std::optional<Directives> directives(llvm::StringRef Path);

  llvm::ArrayRef<Passage> passages(llvm::StringRef Path);
  llvm::ArrayRef<Hash> ifdefNames(llvm::StringRef Path);

  Hash answer(llvm::StringRef Path, Dependency::Question);
  bool unchanged(llvm::ArrayRef<Dependency>);

  llvm::vfs::FileSystem &disk() { return *Disk; }

private:
  struct Scanned {
    llvm::SmallVector<clang::dependency_directives_scan::Token, 0> Tokens;
    llvm::SmallVector<clang::dependency_directives_scan::Directive, 0> All;
    bool Failed = false;
  };
  struct File {
    std::unique_ptr<llvm::MemoryBuffer> Buffer;
    std::optional<Hash> ContentsHash;
    std::optional<Scanned> Scan;
    std::vector<Passage> Passages;
    std::optional<std::vector<Hash>> IfdefNames;
  };

  Hash hashContents(llvm::StringRef Path);
  Hash hashIncludes(llvm::StringRef Path);
  Hash hashListing(llvm::StringRef Path);

  llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> Disk;
  llvm::StringMap<llvm::ErrorOr<llvm::vfs::Status>> Statuses;
  llvm::StringMap<File> Files;
  llvm::StringMap<Hash> Listings;
  llvm::StringMap<std::string> RealPaths;
};

/// A view of a snapshot for Clang, which notes what is asked of it.
class RecordingFileSystem : public llvm::vfs::FileSystem {
public:
  /// \param Unrecorded A folder that is read directly: the cache.
  RecordingFileSystem(Snapshot &Files, const Territory &Own,
                      std::string WorkingDirectory, llvm::StringRef Unrecorded)
      : Files(Files), Own(Own), WorkingDirectory(std::move(WorkingDirectory)),
        Unrecorded((Unrecorded + "/llvmcache-").str()) {}

  Snapshot &snapshot() { return Files; }
  const Territory &territory() const { return Own; }
  /// The real path of a file that Clang names.
  const std::string &realPath(const llvm::Twine &Path) {
    return Files.realPath(resolve(Path));
  }
  /// The name under which the snapshot knows a file that Clang names.
  std::string resolve(const llvm::Twine &Path) const;
  /// Notes a question about a resolved path. It replaces an earlier one, unless
  /// it is only for the type.
  void ask(llvm::StringRef Path, Dependency::Question Question) {
    auto &Noted = Asked.try_emplace(Path, Question).first->second;
    if (Question != Dependency::Question::Type)
      Noted = Question;
  }
  std::vector<Dependency> dependencies() const;

  llvm::ErrorOr<llvm::vfs::Status> status(const llvm::Twine &) override;
  llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>>
  openFileForRead(const llvm::Twine &) override;
  llvm::vfs::directory_iterator dir_begin(const llvm::Twine &,
                                          std::error_code &) override;
  llvm::ErrorOr<std::string> getCurrentWorkingDirectory() const override {
    return WorkingDirectory;
  }
  std::error_code setCurrentWorkingDirectory(const llvm::Twine &) override;
  std::error_code getRealPath(const llvm::Twine &,
                              llvm::SmallVectorImpl<char> &) override;

private:
  Snapshot &Files;
  const Territory &Own;
  std::string WorkingDirectory, Unrecorded;
  llvm::StringMap<Dependency::Question> Asked;
};

} // namespace cudaleak::project

#endif // CUDALEAK_PROJECT_CACHE_SNAPSHOT_H
