// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// A folder of entries that may vanish or be damaged at any time.

#include "project/cache/Cache.h"
#include "support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CachePruning.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace cudaleak::project {

static bool writeEntry(StringRef Path, StringRef Bytes) {
  return !errorToBool(replaceFile(Path, Bytes));
}

static std::unique_ptr<MemoryBuffer> readEntry(StringRef Path) {
  auto Buffer = MemoryBuffer::getFile(Path, /*IsText=*/false,
                                      /*RequiresNullTerminator=*/false);
  return Buffer ? std::move(*Buffer) : nullptr;
}

std::string Cache::defaultDirectory() {
  SmallString<128> Path;
  if (!sys::path::cache_directory(Path))
    return "";
  if (sys::path::is_absolute(Path))
    return (Path + "/cudaleak").str();
  // XDG's specification takes an empty or relative path for none.
  return sys::path::home_directory(Path) ? (Path + "/.cache/cudaleak").str()
                                         : "";
}

std::string Cache::path(StringRef Kind, Hash Name) const {
  // llvm::pruneCache removes only files with this prefix.
  return (Directory + "/llvmcache-" + Kind + "-" + utohexstr(Name)).str();
}

std::string Cache::recordPath(StringRef Kind, Hash Key) const {
  return path(Kind, hashOf(StringRef(BuildId), Key));
}

std::optional<Hash> Cache::addBlob(StringRef Bytes) const {
  Hash Name = hashBytes(Bytes);
  if (!writeEntry(blobPath(Name), Bytes))
    return std::nullopt;
  return Name;
}

std::unique_ptr<MemoryBuffer> Cache::blob(Hash Name) const {
  std::unique_ptr<MemoryBuffer> Entry = readEntry(blobPath(Name));
  if (!Entry || hashBytes(Entry->getBuffer()) != Name)
    return nullptr;
  return Entry;
}

static std::string checksum(Hash Key, StringRef Bytes) {
  return encode(Key ^ hashBytes(Bytes));
}

void Cache::storeBytes(StringRef Kind, Hash Key, std::string Bytes) const {
  Bytes += checksum(Key, Bytes);
  writeEntry(recordPath(Kind, Key), Bytes);
}

std::unique_ptr<MemoryBuffer> Cache::loadBytes(StringRef Kind, Hash Key) const {
  std::unique_ptr<MemoryBuffer> Entry = readEntry(recordPath(Kind, Key));
  if (!Entry || Entry->getBufferSize() < sizeof(Hash))
    return nullptr;
  StringRef Bytes = Entry->getBuffer();
  if (!Bytes.ends_with(checksum(Key, Bytes.drop_back(sizeof(Hash)))))
    return nullptr;
  return Entry;
}

void Cache::prune(uint64_t MaxBytes) const {
  CachePruningPolicy Policy;
  Policy.Interval = std::chrono::seconds(0);
  Policy.Expiration = std::chrono::days(30);
  Policy.MaxSizeBytes = MaxBytes;
  pruneCache(Directory, Policy);
}

} // namespace cudaleak::project
