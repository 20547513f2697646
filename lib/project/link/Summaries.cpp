// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Writes and reads the index of a project's units.

#include "project/link/Summaries.h"
#include "ir/Symbols.h"
#include "project/cache/Outline.h"
#include "support/Paths.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include <set>

using namespace llvm;

namespace cudaleak::project {

namespace {

struct Index {
  static constexpr StringLiteral Kind = "index";
  FileVersion Database;
  /// Each version of a file is listed once.
  std::vector<FileVersion> Files;
  struct Entry {
    Member Linked;
    std::vector<uint32_t> Read;
  };
  std::vector<Entry> Entries;
};

/// Leads from a source folder to the index of the project last checked there.
struct IndexPointer {
  static constexpr StringLiteral Kind = "index-pointer";
  std::string Folder;
  Hash IndexKey = 0;
};

Index indexAround(const Cache &Store, StringRef File, Hash Model) {
  for (StringRef Folder : ancestors(File))
    if (auto Post = Store.load<IndexPointer>(hashOf(Folder, Model)))
      return Store.load<Index>(Post->IndexKey).value_or(Index());
  return {};
}

/// A hash of a file as it is now. An editor asks on each key, so the file is
/// read only if it has been written since.
Hash presentContents(const std::string &Path) {
  static std::mutex Lock;
  static StringMap<std::tuple<sys::TimePoint<>, uint64_t, Hash>> Known;
  sys::fs::file_status Status;
  if (sys::fs::status(Path, Status) || !is_regular_file(Status))
    return 0;
  const std::scoped_lock Guard(Lock);
  auto &[Time, Size, Contents] = Known[Path];
  if (Time != Status.getLastModificationTime() || Size != Status.getSize() ||
      !Contents) {
    auto Text = MemoryBuffer::getFile(Path);
    Time = Status.getLastModificationTime();
    Size = Status.getSize();
    Contents = Text ? hashBytes((*Text)->getBuffer()) : 0;
  }
  return Contents;
}

bool isCurrent(const FileVersion &File) {
  return presentContents(File.Path) == File.Contents;
}

/// Whether a source that has changed, or was never checked, may now define or
/// share one of the symbols \p Needed.
bool mayProvide(const Member &Source, ArrayRef<ir::Spelling> Needed,
                const Cache &Store) {
  const Hash Key = presentContents(Source.File);
  if (!Key || (Source.Unit && Key == Source.Source))
    return false;
  std::optional<Outline> Names = Store.load<Outline>(Key);
  if (!Names) {
    auto Text = MemoryBuffer::getFile(Source.File);
    Names = outline(Text ? (*Text)->getBuffer() : "");
  }
  return any_of(Needed, [&](const ir::Spelling &Each) {
    return binary_search(Each.IsShared ? Names->Uses : Names->Defines,
                         hashBytes(Each.Name));
  });
}

/// An outdated unit may still release a field, but is not called into.
class CautiousLinker : public TableLinker {
public:
  CautiousLinker(const LinkTable &Table, Loader Load,
                 const DenseSet<const ir::Unit *> &Outdated)
      : TableLinker(Table, std::move(Load)), Outdated(Outdated) {}

  const ir::Unit *definer(const ir::Unit &From, StringRef Symbol) override {
    const ir::Unit *Found = TableLinker::definer(From, Symbol);
    return Outdated.contains(Found) ? nullptr : Found;
  }

private:
  const DenseSet<const ir::Unit *> &Outdated;
};

} // namespace

void exportSummaries(const Cache &Store, StringRef Database, Hash Model,
                     ArrayRef<Exported> Members) {
  const Hash Key = hashOf(Database, Model);
  const Index Old = Store.load<Index>(Key).value_or(Index());
  auto NameOf = [](const Member &Each) {
    return std::tuple<StringRef, StringRef, unsigned>(Each.File, Each.Target,
                                                      Each.Configuration);
  };
  std::map<decltype(NameOf({})), const Index::Entry *> Earlier;
  Index New{{Database.str(), presentContents(Database.str())}};
  // A unit that was made with other commands is not kept.
  if (Old.Database.Contents == New.Database.Contents)
    for (const Index::Entry &Each : Old.Entries)
      Earlier[NameOf(Each.Linked)] = &Each;

  DenseMap<std::pair<StringRef, Hash>, uint32_t> Numbers;
  auto Add = [&](const FileVersion &File) {
    auto [It, IsNew] =
        Numbers.try_emplace({File.Path, File.Contents}, New.Files.size());
    if (IsNew)
      New.Files.push_back(File);
    New.Entries.back().Read.push_back(It->second);
  };
  StringSet<> Folders;
  for (const auto &[Linked, Read] : Members) {
    const Index::Entry *Last = Linked.Unit ? nullptr : Earlier[NameOf(Linked)];
    New.Entries.push_back({Last ? Last->Linked : Linked});
    if (!Last)
      for_each(Read, Add);
    else
      for (const uint32_t Number : Last->Read)
        Add(Old.Files[Number]);
    if (Linked.Unit)
      Folders.insert(sys::path::parent_path(Linked.File));
  }
  if (encode(New) != encode(Old))
    Store.store(Key, New);
  for (StringRef Folder : Folders.keys())
    if (auto Post = Store.load<IndexPointer>(hashOf(Folder, Model));
        !Post || Post->IndexKey != Key)
      Store.store(hashOf(Folder, Model), IndexPointer{Folder.str(), Key});
}

std::shared_ptr<const ir::Unit> loadUnit(const Cache &Store, Hash Blob) {
  std::unique_ptr<MemoryBuffer> Bytes = Store.blob(Blob);
  return Bytes ? ir::deserialize(Bytes->getBuffer()) : nullptr;
}

LinkedFacts analyzeWithSummaries(std::shared_ptr<const ir::Unit> Own,
                                 StringRef File, const model::Model &Model,
                                 flow::Options Options, const Cache &Store) {
  const Index Known = indexAround(Store, File, Model.fingerprint());
  std::vector<Member> Members;
  Members.reserve(Known.Entries.size() + 1);
  for (const Index::Entry &Each : Known.Entries)
    Members.push_back(Each.Linked);
  const size_t Self =
      find_if(Members, [&](const Member &Each) { return Each.File == File; }) -
      Members.begin();
  if (Self == Members.size())
    Members.push_back({File.str()});
  const ir::Symbols Symbols = ir::symbols(*Own);
  Members[Self].Defined = hashSymbols(Symbols.Defined);
  Members[Self].Shared = hashSymbols(Symbols.Shared);
  const LinkTable Table(std::move(Members));

  std::set<std::string> Changed;
  DenseSet<const ir::Unit *> Outdated;
  auto Load = [&](size_t Index) {
    if (Index == Self)
      return Own;
    const Member &Each = Table.members()[Index];
    std::shared_ptr<const ir::Unit> Unit = loadUnit(Store, Each.Unit);
    if (!Unit)
      Changed.insert(Each.File);
    auto Note = [&](const FileVersion &Read) {
      if (!isCurrent(Read)) {
        Changed.insert(Read.Path);
        Outdated.insert(Unit.get());
      }
    };
    for (const uint32_t Number : Known.Entries[Index].Read)
      Note(Known.Files[Number]);
    Note(Known.Database);
    return Unit;
  };
  CautiousLinker Linker(Table, Load, Outdated);
  checks::UnitResults Found =
      checks::Analyzer(checks::allChecks(), Options, &Linker,
                       checks::Analyzer::Explains::No)
          .analyze(*Linker.unit(Self));

  const auto Needed = map_to_vector(Symbols.Needed, ir::spelling);
  for (auto [Index, Each] : enumerate(Table.members()))
    if (!Needed.empty() && Each.File != File && Table.mayLink(Self, Index) &&
        mayProvide(Each, Needed, Store))
      Changed.insert(Each.File);
  return {std::move(Found), {Changed.begin(), Changed.end()}};
}

} // namespace cudaleak::project
