// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Builds, keeps and hands out precompiled system headers.

#include "project/Preambles.h"
#include "clang/Frontend/CompilerInvocation.h"
#include "clang/Lex/PreprocessorOptions.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/StringSet.h"

using namespace llvm;

namespace cudaleak::project {

struct Preambles::Record {
  static constexpr StringLiteral Kind = "preamble";

  /// The precompiled files of the chain, its own last. Empty if it does not
  /// compile, which is then not tried again.
  std::vector<Hash> Blobs;
  /// Sorted identities, with those of its bases.
  std::vector<Hash> Headers;
};

namespace {

/// The preambles that were last planned for a dialect, oldest first.
struct Catalogue {
  static constexpr StringLiteral Kind = "catalogue";
  static constexpr size_t MaxSize = 200;

  Hash Dialect = 0;
  std::vector<Hash> Keys;
};

} // namespace

const PreamblePlan &Preambles::plan() {
  DenseMap<Hash, bool> Checked;
  auto IsIntact = [&](Hash Key) {
    std::optional<Record> Stored = Store.load<Record>(Key);
    return Stored && all_of(Stored->Blobs, [&](Hash Blob) {
             auto [It, IsNew] = Checked.try_emplace(Blob);
             return IsNew ? It->second = Store.blob(Blob) != nullptr
                          : It->second;
           });
  };

  for (auto &[Dialect, Planner] : Planners) {
    // A precompiled header names its base by an absolute path.
    Hash Seed = hashOf(Dialect, Store.directory());
    Catalogue Old = Store.load<Catalogue>(Seed).value_or(Catalogue());
    Catalogue New{Dialect};
    std::vector<PlannedPreamble> Cached;
    for (Hash Key : ArrayRef(Old.Keys).take_back(Catalogue::MaxSize))
      if (auto Stored = Store.load<Record>(Key);
          Stored && !Stored->Blobs.empty() && !is_contained(New.Keys, Key)) {
        New.Keys.push_back(Key);
        Cached.push_back({.Key = Key, .Headers = std::move(Stored->Headers)});
      }

    size_t First = Plan.Preambles.size();
    Planner.plan(Plan, Cached, IsIntact, Seed, WillBeKept);
    for (PlannedPreamble &Each : drop_begin(Plan.Preambles, First)) {
      if (Each.Builder && IsIntact(Each.Key))
        Each.Builder.reset();
      if (!is_contained(New.Keys, Each.Key))
        New.Keys.push_back(Each.Key);
    }
    if (New.Keys != Old.Keys)
      Store.store(Seed, New);
  }
  Planners.clear();
  return Plan;
}

std::optional<Preambles::Record>
Preambles::nearestUsable(std::optional<size_t> Index,
                         const Includes &Scan) const {
  DenseSet<Hash> Own;
  for (const SystemHeader &Header : Scan.Headers)
    Own.insert(Header.Identity);
  for (; Index; Index = Plan.Preambles[*Index].Base)
    if (auto Stored = Store.load<Record>(Plan.Preambles[*Index].Key);
        Stored && !Stored->Blobs.empty() &&
        all_of(Stored->Headers, [&](Hash H) { return Own.contains(H); }))
      return Stored;
  return std::nullopt;
}

bool Preambles::apply(size_t File, const Includes &Scan,
                      clang::CompilerInvocation &Options) const {
  auto Planned = Plan.OfFile.find(File);
  if (Planned == Plan.OfFile.end())
    return false;
  std::optional<Record> Usable = nearestUsable(Planned->second, Scan);
  if (Usable)
    usePreamble(Options, Store.blobPath(Usable->Blobs.back()));
  return Usable.has_value();
}

/// Keeps of the builder's macros only \p Macros, and gives the preamble's text.
/// It ends by undefining them, since each user brings its own.
static std::string prepareSource(const PlannedPreamble &Planned,
                                 const Includes &Scan,
                                 const StringSet<> &Macros,
                                 clang::PreprocessorOptions &Options) {
  erase_if(Options.Macros, [&](const auto &Macro) {
    return !Macros.contains(macroName(Macro.first));
  });
  Options.Includes.clear();
  Options.MacroIncludes.clear();
  std::string Source;
  for (const SystemHeader &Header : Scan.Headers)
    if (auto Root = Planned.Roots.find(Header.Identity);
        Root != Planned.Roots.end())
      Source += "#include <" + Root->second + ">\n";
  for (const auto &[Text, IsUndefined] : Options.Macros)
    Source += ("#undef " + macroName(Text) + "\n").str();
  return Source;
}

void Preambles::build(size_t Index, const Includes &Scan, Invocation Options,
                      RecordingFileSystem &Files) {
  const PlannedPreamble &Planned = Plan.Preambles[Index];
  Record Result = nearestUsable(Planned.Base, Scan).value_or(Record());
  if (!Result.Blobs.empty())
    usePreamble(*Options, Store.blobPath(Result.Blobs.back()));

  StringSet<> Macros;
  DenseMap<Hash, const SystemHeader *> ByFile;
  for (const SystemHeader &Header : Scan.Headers) {
    ByFile[Header.File] = &Header;
    if (binary_search(Planned.Headers, Header.Identity))
      Macros.insert_range(Header.Macros);
  }
  std::string Source =
      prepareSource(Planned, Scan, Macros, Options->getPreprocessorOpts());
  std::optional<Precompiled> Built = precompile(Options, Source, Files);
  if (!Built)
    return Store.store(Planned.Key, Record());

  // In their new order the headers may have included others than planned.
  for (const std::string &Path : Built->Files) {
    const SystemHeader *Header =
        ByFile.lookup(hashHeader(Path, Files.snapshot()));
    if (!Header || !all_of(Header->Macros, [&](StringRef Name) {
          return Macros.contains(Name);
        }))
      return Store.store(Planned.Key, Record());
    Result.Headers.push_back(Header->Identity);
  }
  sort(Result.Headers);
  Result.Headers.erase(unique(Result.Headers), Result.Headers.end());
  if (std::optional<Hash> Blob = Store.addBlob(Built->Bytes)) {
    Result.Blobs.push_back(*Blob);
    Store.store(Planned.Key, Result);
  }
}

} // namespace cudaleak::project
