// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// A folder of entries that may vanish or be damaged at any time.
///
/// An entry is written under another name and then renamed, and is checked when
/// it is read. Any number of runs can therefore share a cache without a lock.

#ifndef CUDALEAK_PROJECT_CACHE_CACHE_H
#define CUDALEAK_PROJECT_CACHE_CACHE_H

#include "support/Archive.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBuffer.h"

namespace cudaleak::project {

/// Differs between builds of cudaleak or of Clang whose results may differ.
extern const char *const BuildId;

class Cache {
public:
  /// `cudaleak` in `XDG_CACHE_HOME`. Empty if the user has no cache folder.
  static std::string defaultDirectory();

  /// Touches nothing on disk.
  explicit Cache(std::string Directory) : Directory(std::move(Directory)) {}

  llvm::StringRef directory() const { return Directory; }

  /// Stores an entry that is named by its contents, and that a program can
  /// read as it is from blobPath(). Fails if it cannot be written.
  std::optional<Hash> addBlob(llvm::StringRef Bytes) const;
  /// Null if it is missing or damaged.
  std::unique_ptr<llvm::MemoryBuffer> blob(Hash Name) const;
  std::string blobPath(Hash Name) const { return path("blob", Name); }

  /// Stores a record, if it can be written. A key stands for different records
  /// in different builds, and in types with a different `Kind`.
  template <class T> void store(Hash Key, const T &Record) const {
    storeBytes(T::Kind, Key, encode(Record));
  }

  template <class T> std::optional<T> load(Hash Key) const {
    std::unique_ptr<llvm::MemoryBuffer> Entry = loadBytes(T::Kind, Key);
    if (!Entry)
      return std::nullopt;
    return decode<T>(Entry->getBuffer().drop_back(sizeof(Hash)));
  }

  /// Removes the entries that were used longest ago.
  void prune(uint64_t MaxBytes) const;

private:
  std::string path(llvm::StringRef Kind, Hash Name) const;
  std::string recordPath(llvm::StringRef Kind, Hash Key) const;
  void storeBytes(llvm::StringRef Kind, Hash Key, std::string Bytes) const;
  /// Ends with the checksum.
  std::unique_ptr<llvm::MemoryBuffer> loadBytes(llvm::StringRef Kind,
                                                Hash Key) const;

  std::string Directory;
};

} // namespace cudaleak::project

#endif // CUDALEAK_PROJECT_CACHE_CACHE_H
