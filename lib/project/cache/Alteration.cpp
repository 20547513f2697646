// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// A file system that shows an alteration on top of the disk.

#include "project/cache/Alteration.h"
#include "support/Paths.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/Path.h"
#include <filesystem>

using namespace llvm;

namespace cudaleak::project {

namespace {

class AlteredDisk : public vfs::ProxyFileSystem {
public:
  explicit AlteredDisk(const Alteration &Change)
      : ProxyFileSystem(vfs::getRealFileSystem()) {
    auto Note = [&](const std::string &File) {
      if (ErrorOr<vfs::Status> OnDisk = getUnderlyingFS().status(File)) {
        Existing[OnDisk->getUniqueID()] = File;
        return;
      }
      NewNames.insert(sys::path::filename(File));
      for (StringRef Folder : ancestors(File))
        if (!getUnderlyingFS().exists(Folder))
          NewNames.insert(sys::path::filename(Folder));
    };
    for (const auto &[File, Text] : Change.Contents) {
      Memory.addFile(File, 0, MemoryBuffer::getMemBufferCopy(Text, File));
      Note(File);
    }
    for_each(Change.Removed, Note);
  }

  ErrorOr<vfs::Status> status(const Twine &Path) override {
    ErrorOr<vfs::Status> Result = getUnderlyingFS().status(Path);
    if (std::optional<std::string> Real = alteredName(Path, Result))
      Result = Memory.status(*Real);
    return Result;
  }

  bool exists(const Twine &Path) override { return bool(status(Path)); }

  ErrorOr<std::unique_ptr<vfs::File>>
  openFileForRead(const Twine &Path) override {
    if (auto Real = alteredName(Path, getUnderlyingFS().status(Path)))
      return Memory.openFileForRead(*Real);
    return getUnderlyingFS().openFileForRead(Path);
  }

  std::error_code getRealPath(const Twine &Path,
                              SmallVectorImpl<char> &Real) override {
    const std::error_code Code = getUnderlyingFS().getRealPath(Path, Real);
    if (const auto Restored = Code ? alteredName(Path, Code) : std::nullopt)
      return Memory.getRealPath(*Restored, Real);
    return Code;
  }

private:
  /// The name in Memory of what the disk says this of, if it is altered.
  std::optional<std::string> alteredName(const Twine &Path,
                                         const ErrorOr<vfs::Status> &OnDisk) {
    if (OnDisk) {
      const auto Found = Existing.find(OnDisk->getUniqueID());
      return Found == Existing.end() ? std::nullopt
                                     : std::optional(Found->second);
    }
    const std::string Name = Path.str();
    if (none_of(make_range(sys::path::begin(Name), sys::path::end(Name)),
                [&](StringRef Part) { return NewNames.contains(Part); }))
      return std::nullopt;
    std::error_code Ignored;
    return std::filesystem::weakly_canonical(Name, Ignored).string();
  }

  vfs::InMemoryFileSystem Memory;
  DenseMap<sys::fs::UniqueID, std::string> Existing;
  /// The last parts of the files and folders that the disk lacks.
  StringSet<> NewNames;
};

} // namespace

IntrusiveRefCntPtr<vfs::FileSystem> alteredDisk(const Alteration &Change) {
  if (Change.empty())
    return vfs::getRealFileSystem();
  return makeIntrusiveRefCnt<AlteredDisk>(Change);
}

} // namespace cudaleak::project
