// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Writes and reads the index of a project's units.

#include "project/Summaries.h"
#include "model/Model.h"
#include "project/Paths.h"
#include "llvm/Support/Path.h"
#include <map>

using namespace llvm;

namespace cudaleak::project {
namespace {

struct Index {
  static constexpr StringLiteral Kind = "index";

  std::string Project;
  std::vector<Member> Members;
};

/// Leads from a source folder to the index of the project last checked there.
struct Signpost {
  static constexpr StringLiteral Kind = "signpost";

  std::string Folder;
  Hash IndexKey = 0;
};

std::vector<Member> membersAround(const Cache &Store, StringRef File,
                                  Hash Model) {
  for (StringRef Folder : ancestors(File))
    if (auto Post = Store.load<Signpost>(hashOf(Folder, Model)))
      return Store.load<Index>(Post->IndexKey).value_or(Index()).Members;
  return {};
}

bool isCurrent(const Member &Each) {
  auto Text = MemoryBuffer::getFile(Each.File);
  return Text && hashBytes((*Text)->getBuffer()) == Each.Source;
}

} // namespace

void exportSummaries(const Cache &Store, StringRef Project, Hash Model,
                     ArrayRef<Member> Members) {
  Hash Key = hashOf(Project, Model);
  Index Old = Store.load<Index>(Key).value_or(Index());
  std::map<std::pair<StringRef, StringRef>, const Member *> Earlier;
  for (const Member &Each : Old.Members)
    Earlier[{Each.File, Each.Target}] = &Each;

  Index New{Project.str()};
  StringSet<> Folders;
  for (const Member &Each : Members) {
    const Member *Last = Earlier[{Each.File, Each.Target}];
    New.Members.push_back(Each.Unit || !Last ? Each : *Last);
    if (Each.Unit)
      Folders.insert(sys::path::parent_path(Each.File));
  }
  if (encode(New) != encode(Old))
    Store.store(Key, New);
  for (StringRef Folder : Folders.keys())
    if (auto Post = Store.load<Signpost>(hashOf(Folder, Model));
        !Post || Post->IndexKey != Key)
      Store.store(hashOf(Folder, Model), Signpost{Folder.str(), Key});
}

std::shared_ptr<const flow::Unit> loadUnit(const Cache &Store, Hash Blob) {
  std::unique_ptr<MemoryBuffer> Bytes = Store.blob(Blob);
  if (!Bytes)
    return nullptr;
  return expectedToOptional(flow::deserialize(Bytes->getBuffer()))
      .value_or(nullptr);
}

flow::Facts analyzeWithSummaries(std::shared_ptr<const flow::Unit> Own,
                                 StringRef File, const model::Model &Model,
                                 flow::Options Options, const Cache &Store) {
  std::vector<Member> Members = membersAround(Store, File, Model.fingerprint());
  size_t Self =
      find_if(Members, [&](const Member &Each) { return Each.File == File; }) -
      Members.begin();
  if (Self == Members.size())
    Members.push_back({File.str()});
  flow::Symbols Symbols = flow::symbols(*Own);
  Members[Self].Defined = hashSymbols(Symbols.Defined);
  Members[Self].Shared = hashSymbols(Symbols.Shared);

  LinkTable Table(std::move(Members));
  TableLinker Linker(Table, [&](size_t Index) {
    const Member &Each = Table.members()[Index];
    return Index == Self     ? Own
           : isCurrent(Each) ? loadUnit(Store, Each.Unit)
                             : nullptr;
  });
  return flow::Analyzer(Options, &Linker).analyze(*Linker.unit(Self));
}

} // namespace cudaleak::project
