// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Follows `#include` lines, and looks names up in the outlines of files.

#include "driver/TextIndex.h"
#include "support/Paths.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SmallPtrSet.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"

using namespace llvm;

namespace cudaleak::driver {

TextIndex::File &TextIndex::file(StringRef RealPath) {
  auto [It, IsNew] = Files.try_emplace(RealPath);
  File &Entry = It->second;
  if (!IsNew)
    return Entry;
  Entry.Readers.resize(Commands.size());
  const Hash Key = Run.Files.answer(RealPath, Dependency::Question::Contents);
  if (!Key)
    return Entry;
  if (std::optional<Outline> Stored = Run.Store.load<Outline>(Key))
    Entry.Names = std::move(*Stored);
  else if (auto Text = Run.Files.disk().getBufferForFile(RealPath))
    Run.Store.store(Key, Entry.Names = outline((*Text)->getBuffer()));
  return Entry;
}

const Outline &TextIndex::outlineOf(size_t Command) {
  return file(Run.Files.realPath(Commands[Command].Filename)).Names;
}

/// Marks the files that commands with the same search folders read.
void TextIndex::follow(ArrayRef<std::string> Dirs, ArrayRef<size_t> Alike,
                       ArrayRef<std::vector<std::string>> Starts) {
  auto IsFile = [&](StringRef Path) {
    const ErrorOr<vfs::Status> &Status = Run.Files.status(Path);
    return Status && Status->isRegularFile();
  };
  StringMap<std::vector<std::string>> OnPath;
  auto Search = [&](StringRef Name) -> ArrayRef<std::string> {
    auto [It, IsNew] = OnPath.try_emplace(Name);
    for (StringRef Dir : IsNew ? Dirs : ArrayRef<std::string>())
      if (std::string Path = (Dir + "/" + Name).str(); IsFile(Path))
        It->second.push_back(std::move(Path));
    return It->second;
  };

  struct Node {
    File *Of;
    std::string Folder;
    std::optional<std::vector<Node *>> Includes;
  };
  StringMap<Node> Nodes;
  // A file's includes are looked for beside the name that it was found by.
  auto NodeOf = [&](StringRef Path) {
    const std::string &Real = Run.Files.realPath(Path),
                      &Folder =
                          Run.Files.realPath(sys::path::parent_path(Path));
    return &Nodes.try_emplace(Folder + ":" + Real, Node{&file(Real), Folder})
                .first->second;
  };
  auto Add = [&](StringRef Name, StringRef Folder, std::vector<Node *> &To) {
    const std::string Near =
        sys::path::is_absolute(Name) ? Name.str() : (Folder + "/" + Name).str();
    std::vector<std::string> Found = Search(Name);
    if (IsFile(Near))
      Found.push_back(Near);
    for (const std::string &Path : Found)
      if (Run.Own.contains(Run.Files.realPath(Path)) ||
          sys::path::is_absolute(Name))
        To.push_back(NodeOf(Path));
  };

  for (const size_t Index : Alike) {
    std::vector<Node *> Work{NodeOf(Commands[Index].Filename)};
    for (const std::string &Name : Starts[Index])
      Add(Name, Commands[Index].Directory, Work);
    for (SmallPtrSet<Node *, 32> Seen; !Work.empty();) {
      Node &Next = *Work.back();
      Work.pop_back();
      if (!Seen.insert(&Next).second)
        continue;
      Next.Of->Readers.set(Index);
      if (!Next.Includes) {
        Next.Includes.emplace();
        for (const std::string &Name : Next.Of->Names.Includes)
          Add(Name, Next.Folder, *Next.Includes);
      }
      append_range(Work, *Next.Includes);
    }
  }
}

void TextIndex::followIncludes() {
  if (std::exchange(HasFollowed, true))
    return;
  std::vector<std::string> Common;
  for (const char *Name : {"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"})
    for (const std::string List = sys::Process::GetEnv(Name).value_or("");
         StringRef Dir : split(List, ':'))
      if (!Dir.empty())
        Common.push_back(absolutePath(Dir));

  std::map<std::vector<std::string>, std::vector<size_t>> ByDirs;
  std::vector<std::vector<std::string>> Starts(Commands.size());
  for (auto [Index, Command] : enumerate(Commands)) {
    const HostFlags Flags =
        expectedToOptional(readCommand(Command)).value_or(HostFlags());
    std::vector<std::string> Dirs = Common;
    for (const HostFlags::IncludeDir &Dir : Flags.IncludeDirs)
      Dirs.push_back(Dir.Path);
    append_range(Dirs, Flags.OtherDirs);
    ByDirs[Dirs].push_back(Index);
    // A forced include, or a macro that stands for a header's name.
    for (auto [Option, Value] :
         zip(Flags.Macros, drop_begin(Flags.Macros, !Flags.Macros.empty())))
      if (Option == "-include" || Option == "-imacros")
        Starts[Index].push_back(Value);
      else if (StringRef Text = StringRef(Value).split('=').second;
               Text.starts_with('"') || Text.starts_with('<'))
        Starts[Index].emplace_back(Text.trim("\"<>"));
  }
  for (const auto &[Dirs, Alike] : ByDirs)
    follow(Dirs, Alike, Starts);
}

BitVector TextIndex::readersOf(ArrayRef<std::string> Paths) {
  followIncludes();
  BitVector Result(Commands.size());
  for (const std::string &Path : Paths)
    if (auto Found = Files.find(Path); Found != Files.end())
      Result |= Found->second.Readers;
  return Result;
}

StringSet<> TextIndex::includedBy(const BitVector &Readers) {
  followIncludes();
  StringSet<> Result;
  for (const auto &[Path, Entry] : Files)
    if (any_of(Entry.Readers.set_bits(), [&](unsigned Index) {
          return Readers[Index] &&
                 Run.Files.realPath(Commands[Index].Filename) != Path;
        }))
      Result.insert(Path);
  return Result;
}

static DenseMap<Hash, StringRef> byHash(const StringSet<> &Names) {
  DenseMap<Hash, StringRef> Result;
  for (StringRef Name : Names.keys())
    Result[hashBytes(Name)] = Name;
  return Result;
}

TextIndex::Matches TextIndex::definers(const StringSet<> &Names) {
  const DenseMap<Hash, StringRef> Wanted = byHash(Names);
  Matches Result;
  for (const size_t Index : seq(Commands.size()))
    for (const Hash Name : outlineOf(Index).Defines)
      if (auto Found = Wanted.find(Name); Found != Wanted.end())
        Result.try_emplace(Found->second, Commands.size())
            .first->second.set(Index);
  return Result;
}

TextIndex::Matches TextIndex::readersWith(std::vector<Hash> Outline::*List,
                                          const StringSet<> &Names) {
  followIncludes();
  const DenseMap<Hash, StringRef> Wanted = byHash(Names);
  Matches Result;
  for (const File &Entry : make_second_range(Files))
    for (const Hash Name : Entry.Names.*List)
      if (auto Found = Wanted.find(Name); Found != Wanted.end())
        Result[Found->second] |= Entry.Readers;
  return Result;
}

/// Adds the commands whose macros could join each name from two or three words
/// that they use.
void TextIndex::addPasters(const StringSet<> &Names, Matches &Result) {
  followIncludes();
  BitVector Pasters(Commands.size());
  for (const File &Entry : make_second_range(Files))
    if (Entry.Names.Pastes)
      Pasters |= Entry.Readers;
  if (Pasters.none())
    return;

  StringSet<> Pieces;
  for (StringRef Name : Names.keys())
    for (const size_t Cut : seq<size_t>(1, std::max<size_t>(Name.size(), 1)))
      Pieces.insert_range(
          std::array{Name.take_front(Cut), Name.drop_front(Cut)});
  const Matches Ends = readersWith(&Outline::Uses, Pieces);

  struct Split {
    StringRef Name, Middle;
    BitVector Readers;
  };
  std::vector<Split> Splits;
  StringSet<> Middles;
  for (StringRef Name : Names.keys())
    for (size_t Left = 1; Left < Name.size(); ++Left)
      if (auto First = Ends.find(Name.take_front(Left)); First != Ends.end())
        for (const size_t Right : seq(Left, Name.size()))
          if (auto Last = Ends.find(Name.drop_front(Right));
              Last != Ends.end()) {
            Split &New =
                Splits.emplace_back(Name, Name.slice(Left, Right), Pasters);
            (New.Readers &= First->second) &= Last->second;
            Middles.insert(New.Middle);
          }
  const Matches Inner = readersWith(&Outline::Uses, Middles);
  for (auto &[Name, Middle, Readers] : Splits) {
    if (!Middle.empty())
      Readers &= Inner.lookup(Middle);
    if (Readers.any())
      Result[Name] |= Readers;
  }
}

TextIndex::Matches TextIndex::hiddenDefiners(const StringSet<> &Names) {
  Matches Result = readersWith(&Outline::Exports, Names);
  addPasters(Names, Result);
  return Result;
}

TextIndex::Matches TextIndex::users(const StringSet<> &Names) {
  Matches Result = readersWith(&Outline::Uses, Names);
  addPasters(Names, Result);
  return Result;
}

} // namespace cudaleak::driver
