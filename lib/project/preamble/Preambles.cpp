// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Builds, keeps and hands out precompiled headers.

#include "project/preamble/Preambles.h"
#include "support/Paths.h"
#include "clang/Frontend/CompilerInvocation.h"
#include "clang/Lex/PreprocessorOptions.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/StringSet.h"

using namespace llvm;

namespace cudaleak::project {

struct Preambles::Record {
  static constexpr StringLiteral Kind = "preamble";

  struct Link {
    Hash Blob = 0;
    std::vector<uint64_t> ProjectDecls;
  };

  /// Its own comes last. Empty if nothing could be built.
  std::vector<Link> Links;
  /// The includes of the whole chain.
  std::string Source;
  /// Sorted identities, with those of its bases.
  std::vector<Hash> Headers;
  Order Read;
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
    return Stored && all_of(Stored->Links, [&](const Record::Link &Each) {
             Hash Blob = Each.Blob;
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
          Stored && !Stored->Links.empty() && !is_contained(New.Keys, Key)) {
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
  for (const Header &Read : Scan.Headers)
    Own.insert(Read.Identity);
  for (; Index; Index = Plan.Preambles[*Index].Base)
    if (auto Stored = Store.load<Record>(Plan.Preambles[*Index].Key);
        Stored && !Stored->Links.empty() &&
        all_of(Stored->Headers, [&](Hash H) { return Own.contains(H); }))
      return Stored;
  return std::nullopt;
}

std::vector<PreambleLink> Preambles::chainOf(const Record &Stored) const {
  std::vector<PreambleLink> Chain;
  Chain.reserve(Stored.Links.size());
  for (const auto &[Blob, Decls] : Stored.Links)
    Chain.push_back({Store.blobPath(Blob), Decls});
  return Chain;
}

Preamble Preambles::chainFor(size_t File, const Includes &Scan) const {
  auto Planned = Plan.OfFile.find(File);
  if (Planned == Plan.OfFile.end())
    return {};
  Record Found = nearestUsable(Planned->second, Scan).value_or(Record());
  return {chainOf(Found), std::move(Found.Read)};
}

namespace {

/// The includes of a preamble, less those that turn out not to work in it.
class Draft {
public:
  Draft(const PlannedPreamble &Planned, const Includes &Scan,
        const clang::CompilerInvocation &Builder)
      : Options(Builder) {
    StringSet<> Macros;
    for (const Header &Read : Scan.Headers) {
      Wanted.insert(Read.Identity);
      if (binary_search(Planned.Headers, Read.Identity))
        Macros.insert_range(Read.Macros);
      if (auto Root = Planned.Roots.find(Read.Identity);
          Root != Planned.Roots.end())
        Roots.push_back(Root->second);
    }
    clang::PreprocessorOptions &Preprocessor = Options.getPreprocessorOpts();
    erase_if(Preprocessor.Macros, [&](const auto &Macro) {
      return !Macros.contains(macroName(Macro.first));
    });
    Preprocessor.Includes.clear();
    Preprocessor.MacroIncludes.clear();
  }

  std::string source() const {
    std::string Text;
    for (const std::string &Spelling : Roots)
      Text += "#include " + Spelling + "\n";
    return Text;
  }

  /// Leaves out roots until each header reads as it does in the builder. False
  /// if that does not come about.
  bool settle(const std::string &BaseSource, RecordingFileSystem &Files) {
    std::vector<uint32_t> Foreign;
    do {
      Headers =
          scanIncludes(reading(BaseSource + source()), Files, Order).Headers;
      Foreign.clear();
      for (auto [Index, Each] : enumerate(Headers))
        if (!Wanted.contains(Each.Identity))
          Foreign.push_back(Index);
    } while (!Foreign.empty() && leaveOut(Foreign));
    return Foreign.empty() && !Roots.empty();
  }

  /// A header may need declarations that only its includer had made.
  bool leaveOutFaulty(const CompileErrors &Errors) {
    std::vector<uint32_t> Project, Faulty;
    for (auto [Index, Read] : enumerate(Headers)) {
      if (Read.Path.empty())
        continue;
      if (Errors.Files.contains(realPath(Read.Path)))
        Faulty.push_back(Index);
      Project.push_back(Index);
    }
    return leaveOut(Faulty.empty() ? Project : Faulty);
  }

  /// It ends by undefining the command line's macros, since each file that uses
  /// the preamble brings its own.
  Invocation toCompile() const {
    std::string Text = source();
    for (const auto &[Macro, IsUndefined] :
         Options.getPreprocessorOpts().Macros)
      Text += ("#undef " + macroName(Macro) + "\n").str();
    return reading(Text);
  }

  /// Of the whole chain, as of the last call of settle().
  std::vector<Header> Headers;
  project::Order Order;

private:
  Invocation reading(StringRef Text) const {
    auto Copy = std::make_shared<clang::CompilerInvocation>(Options);
    replaceSource(*Copy, Text);
    return Copy;
  }

  /// False if no root needs any of these headers.
  bool leaveOut(std::vector<uint32_t> Indices) {
    StringSet<> Affected;
    for (auto [Read, Needs] :
         zip_equal(Headers, findDependents(Headers, std::move(Indices))))
      if (Needs)
        Affected.insert(Read.Spelling);
    size_t Before = Roots.size();
    erase_if(Roots, [&](StringRef Root) { return Affected.contains(Root); });
    return Roots.size() < Before;
  }

  clang::CompilerInvocation Options;
  std::vector<std::string> Roots;
  DenseSet<Hash> Wanted;
};

} // namespace

void Preambles::build(size_t Index, const Includes &Scan,
                      const clang::CompilerInvocation &Builder,
                      RecordingFileSystem &Files) {
  constexpr unsigned MaxAttempts = 3;
  const PlannedPreamble &Planned = Plan.Preambles[Index];
  Record Result = nearestUsable(Planned.Base, Scan).value_or(Record());
  Draft Contents(Planned, Scan, Builder);
  for (unsigned Attempt = 0;
       Attempt < MaxAttempts && Contents.settle(Result.Source, Files);
       ++Attempt) {
    Precompiled Built = precompile(Contents.toCompile(), Files, chainOf(Result),
                                   Contents.Order);
    if (Built.Bytes.empty()) {
      if (Contents.leaveOutFaulty(Built.Errors))
        continue;
      break;
    }
    std::optional<Hash> Blob = Store.addBlob(Built.Bytes);
    if (!Blob)
      return;
    Result.Links.push_back({*Blob, std::move(Built.ProjectDecls)});
    Result.Source += Contents.source();
    Result.Read = std::move(Contents.Order);
    for (const Header &Read : Contents.Headers)
      Result.Headers.push_back(Read.Identity);
    sort(Result.Headers);
    Result.Headers.erase(unique(Result.Headers), Result.Headers.end());
    return Store.store(Planned.Key, Result);
  }
  // Later runs do not try again.
  Store.store(Planned.Key, Record());
}

} // namespace cudaleak::project
