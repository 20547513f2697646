// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// The file system as one run sees it, and what a result read from it.

#include "project/cache/Snapshot.h"
#include "project/cache/Respelling.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace cudaleak::project {

using Question = Dependency::Question;

Snapshot::Snapshot(const Alteration &Change) : Disk(alteredDisk(Change)) {}

const std::string &Snapshot::realPath(StringRef Path) {
  auto [It, IsNew] = RealPaths.try_emplace(Path);
  if (SmallString<256> Real; IsNew)
    It->second = Disk->getRealPath(Path, Real) ? Path : Real.str();
  return It->second;
}

const ErrorOr<vfs::Status> &Snapshot::status(StringRef Path) {
  auto It = Statuses.find(Path);
  if (It == Statuses.end())
    It = Statuses.try_emplace(Path, Disk->status(Path)).first;
  return It->second;
}

/// Volatile, since a mapped file would change when an editor saves it.
static ErrorOr<std::unique_ptr<MemoryBuffer>> read(vfs::FileSystem &Disk,
                                                   StringRef Path) {
  return Disk.getBufferForFile(Path, /*FileSize=*/-1,
                               /*RequiresNullTerminator=*/true,
                               /*IsVolatile=*/true);
}

ErrorOr<StringRef> Snapshot::contents(StringRef Path) {
  File &Entry = Files[Path];
  if (!Entry.Buffer) {
    auto Buffer = read(*Disk, Path);
    if (!Buffer)
      return Buffer.getError();
    Entry.ContentsHash = hashBytes((*Buffer)->getBuffer());
    Entry.Buffer = respell(std::move(*Buffer));
  }
  return Entry.Buffer->getBuffer();
}

std::optional<Directives> Snapshot::directives(StringRef Path) {
  ErrorOr<StringRef> Text = contents(Path);
  if (!Text)
    return std::nullopt;
  std::optional<Scanned> &Scan = Files[Path].Scan;
  if (!Scan) {
    Scan.emplace();
    Scan->Failed = clang::scanSourceForDependencyDirectives(*Text, Scan->Tokens,
                                                            Scan->All);
  }
  return Scan->Failed ? std::nullopt : std::optional<Directives>(Scan->All);
}

ArrayRef<Passage> Snapshot::passages(StringRef Path) {
  ErrorOr<StringRef> Text = contents(Path);
  std::vector<Passage> &Known = Files[Path].Passages;
  if (Text && Known.empty())
    Known = splitAtIncludes(*Text);
  return Known;
}

ArrayRef<Hash> Snapshot::ifdefNames(StringRef Path) {
  ErrorOr<StringRef> Text = contents(Path);
  std::optional<std::vector<Hash>> &Known = Files[Path].IfdefNames;
  if (!Known)
    Known = findIfdefNames(Text ? *Text : "");
  return *Known;
}

Hash Snapshot::hashContents(StringRef Path) {
  File &Entry = Files[Path];
  if (Entry.ContentsHash)
    return *Entry.ContentsHash;
  // Only a worker may risk reading a pipe or a device.
  const ErrorOr<vfs::Status> &Status = status(Path);
  if (!Status || !Status->isRegularFile())
    return 0;
  auto Buffer = read(*Disk, Path);
  return *(Entry.ContentsHash = Buffer ? hashBytes((*Buffer)->getBuffer()) : 0);
}

Hash Snapshot::hashIncludes(StringRef Path) {
  const ErrorOr<vfs::Status> &Status = status(Path);
  if (!Status || !Status->isRegularFile())
    return 0;
  ArrayRef<Passage> All = passages(Path);
  if (All.size() < 2)
    return All.size();
  StringRef Text = *contents(Path);
  return hashBytes(Text.take_front(Text.find('\n', All.end()[-2].End)));
}

Hash Snapshot::hashListing(StringRef Path) {
  auto [Entry, IsNew] = Listings.try_emplace(Path, 0);
  std::error_code Code;
  if (IsNew)
    for (vfs::directory_iterator It = Disk->dir_begin(Path, Code), End;
         It != End && !Code; It.increment(Code))
      Entry->second += hashBytes(It->path());
  return Entry->second;
}

Hash Snapshot::answer(StringRef Path, Question Asked) {
  switch (Asked) {
  case Question::Type: {
    const ErrorOr<vfs::Status> &Status = status(Path);
    return Status ? 1 + Status->isDirectory() : 0;
  }
  case Question::Contents:
    return hashContents(Path);
  case Question::Includes:
    return hashIncludes(Path);
  case Question::Listing:
    return hashListing(Path);
  }
  llvm_unreachable("unknown question");
}

bool Snapshot::unchanged(ArrayRef<Dependency> All) {
  return all_of(All, [&](const Dependency &Each) {
    return answer(Each.Path, Each.Asked) == Each.Answer;
  });
}

namespace {

/// Clang opens many files that it never reads.
class LazyFile : public vfs::File {
public:
  LazyFile(RecordingFileSystem &Owner, std::string Path, vfs::Status Status)
      : Owner(Owner), Path(std::move(Path)), Status(std::move(Status)) {}

  ErrorOr<vfs::Status> status() override { return Status; }
  std::error_code close() override { return {}; }

  ErrorOr<std::unique_ptr<MemoryBuffer>> getBuffer(const Twine &Name, int64_t,
                                                   bool, bool) override {
    Owner.ask(Path, Question::Contents);
    ErrorOr<StringRef> Text = Owner.snapshot().contents(Path);
    if (!Text)
      return Text.getError();
    return MemoryBuffer::getMemBuffer(*Text, Name.str());
  }

private:
  RecordingFileSystem &Owner;
  std::string Path;
  vfs::Status Status;
};

} // namespace

std::string RecordingFileSystem::resolve(const Twine &Path) const {
  // After a symbolic link, only the kernel knows where '..' leads.
  std::string Result = Path.str();
  return sys::path::is_absolute(Result) ? Result
                                        : WorkingDirectory + "/" + Result;
}

std::vector<Dependency> RecordingFileSystem::dependencies() const {
  std::vector<Dependency> All;
  for (const auto &[Path, Question] : Asked)
    All.push_back({Path.str(), Question, Files.answer(Path, Question)});
  return All;
}

ErrorOr<vfs::Status> RecordingFileSystem::status(const Twine &Name) {
  std::string Path = resolve(Name);
  if (Path.starts_with(Unrecorded))
    return Files.disk().status(Path);
  ask(Path, Question::Type);
  const ErrorOr<vfs::Status> &Status = Files.status(Path);
  if (!Status)
    return Status.getError();
  return vfs::Status::copyWithNewName(*Status, Name);
}

ErrorOr<std::unique_ptr<vfs::File>>
RecordingFileSystem::openFileForRead(const Twine &Name) {
  std::string Path = resolve(Name);
  if (Path.starts_with(Unrecorded))
    return Files.disk().openFileForRead(Path);
  ErrorOr<vfs::Status> Status = status(Name);
  if (!Status)
    return Status.getError();
  return std::make_unique<LazyFile>(*this, std::move(Path), std::move(*Status));
}

vfs::directory_iterator RecordingFileSystem::dir_begin(const Twine &Name,
                                                       std::error_code &Code) {
  std::string Path = resolve(Name);
  ask(Path, Question::Listing);
  return Files.disk().dir_begin(Path, Code);
}

std::error_code
RecordingFileSystem::setCurrentWorkingDirectory(const Twine &Path) {
  WorkingDirectory = resolve(Path);
  return {};
}

std::error_code RecordingFileSystem::getRealPath(const Twine &Path,
                                                 SmallVectorImpl<char> &Real) {
  const std::string &Found = Files.realPath(resolve(Path));
  Real.assign(Found.begin(), Found.end());
  return {};
}

} // namespace cudaleak::project
