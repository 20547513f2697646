// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Takes a run through its stages: inputs, settings, lowering and analysis.

#include "driver/Driver.h"
#include "checks/Checks.h"
#include "clang-tidy/GlobList.h"
#include "driver/Analysis.h"
#include "driver/Coverage.h"
#include "driver/Inputs.h"
#include "project/commands/Database.h"
#include "project/config/NoLint.h"
#include "project/config/Settings.h"
#include "project/link/Summaries.h"
#include "support/Nearest.h"
#include "support/Paths.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include <set>

using namespace llvm;

namespace cudaleak::driver {
namespace {

/// What `.clang-tidy` and the request ask for in one folder.
struct FolderConfig {
  Settings Analysis;
  std::set<StringRef> Checks;
};

/// The files that are analysed with the same settings.
struct Group {
  Settings Options;
  std::vector<size_t> Sources;
  std::vector<const CompileCommand *> Headers;
  /// They depend on named files that have other settings, through Grounds.
  std::vector<size_t> Dependents;
  std::vector<uint64_t> Grounds;
};

/// Fails if one of the globs matches none of \p Names.
Error checkGlobs(StringRef Globs, ArrayRef<StringRef> Names) {
  clang::tidy::GlobList List(Globs);
  for (const auto &Glob : List.getItems())
    if (!Glob.Text.empty() &&
        none_of(Names, [&](StringRef Name) { return Glob.Regex.match(Name); }))
      return createStringError("unknown check '" + Glob.Text + "'" +
                               didYouMean(Glob.Text, Names));
  return Error::success();
}

/// Checks the files of one database.
class Checker {
public:
  Checker(Session &Run, const Inputs &Given, Outcome &Out)
      : Run(Run), Asked(Run.Asked), Given(Given), Out(Out), Covered(Run) {}

  Error check() {
    if (Error Failure = formGroups())
      return Failure;
    while (!Groups.empty())
      if (Error Failure = checkGroup(Groups.extract(Groups.begin()).mapped()))
        return Failure;
    for (const report::Skipped &Gap : Given.Gaps)
      if (Error Failure = addUnlessExcluded(
              Gap.Where.File, [&] { Out.Results.NotAnalysed.push_back(Gap); }))
        return Failure;
    for (const std::string &File : Given.Unlisted)
      if (!Out.Read.contains(File) && !Asked.Excluded.contains(File))
        Out.Results.NotInDatabase.push_back(File);
    if (Asked.NeedsCoverage) {
      report::Coverage Found = Covered.finish(Given, Out.Results.NotAnalysed);
      for (auto &[File, Seen] : Found.Files)
        if (none_of(make_second_range(Configs), [&](const FolderConfig &Each) {
              return excludes(Each, File);
            }))
          Out.Covered.Files[File] = std::move(Seen);
    }
    return Error::success();
  }

private:
  Expected<const FolderConfig &> configOf(StringRef File) {
    auto [It, IsNew] = Configs.try_emplace(sys::path::parent_path(File));
    FolderConfig &Result = It->second;
    if (!IsNew)
      return Result;
    Expected<Config> Read = readConfig(File);
    if (!Read)
      return Read.takeError();
    if (Error Failure = checkGlobs(Read->Checks, Names))
      return createStringError("the .clang-tidy of " + It->first() + ": " +
                               toString(std::move(Failure)));
    Result.Analysis = std::move(Read->Analysis);
    for (const std::string &Model : Asked.Models)
      Result.Analysis.addModel(Model, ".");
    clang::tidy::GlobList Enabled("*" + Read->Checks + "," + Asked.Checks);
    for (StringRef Name : Names)
      if (Asked.HidesNothing || Enabled.contains(Name)) {
        Result.Checks.insert(Name);
        Out.Results.Checks.emplace_back(Name);
      }
    return Result;
  }

  /// That of a file for which configOf() has succeeded.
  const FolderConfig &knownConfig(const CompileCommand &Command) const {
    return Configs.at(sys::path::parent_path(Command.Filename));
  }

  bool excludes(const FolderConfig &Folder, StringRef File) const {
    return !Asked.HidesNothing && (Asked.Excluded.contains(File) ||
                                   Folder.Analysis.Excluded.contains(File));
  }

  /// Calls \p Add unless the user leaves \p File out.
  Error addUnlessExcluded(StringRef File, function_ref<void()> Add) {
    // Its .clang-tidy is left out with it.
    if (excludes({}, File) || excludes({}, Run.Files.realPath(File)))
      return Error::success();
    Expected<const FolderConfig &> Folder = configOf(File);
    if (!Folder)
      return Folder.takeError();
    if (!excludes(*Folder, File) &&
        !excludes(*Folder, Run.Files.realPath(File)))
      Add();
    return Error::success();
  }

  Group &groupOf(const CompileCommand &Command) {
    const Settings &Options = knownConfig(Command).Analysis;
    return Groups.try_emplace(Options.key(), Options).first->second;
  }

  Error formGroups() {
    if (Error Failure = checkGlobs(Asked.Checks, Names))
      return createStringError("--checks: " + toString(std::move(Failure)));
    auto Place = [&](const CompileCommand &Command,
                     function_ref<void(Group &)> Add) {
      bool IsAdded = false;
      Error Failure = addUnlessExcluded(Command.Filename, [&] {
        Add(groupOf(Command));
        IsAdded = true;
      });
      if (!IsAdded)
        Out.Results.Excluded.push_back(Run.Files.realPath(Command.Filename));
      return Failure;
    };
    for (size_t Index : Given.Wanted)
      if (Error Failure = Place(Given.Commands[Index], [&](Group &To) {
            To.Sources.push_back(Index);
          }))
        return Failure;
    for (const CompileCommand &Header : Given.Headers)
      if (Error Failure =
              Place(Header, [&](Group &To) { To.Headers.push_back(&Header); }))
        return Failure;
    if (!Asked.Checks.empty() && !Groups.empty() && Out.Results.Checks.empty())
      return createStringError("--checks: no check is enabled");
    return Error::success();
  }

  /// Lowers the group's sources, then the headers that none of them includes.
  Expected<std::vector<size_t>> lowerWanted(UnitSet &Units,
                                            const Group &Files) {
    if (Error Failure = Units.lower(Files.Sources))
      return Failure;
    for (size_t Index : Files.Sources)
      Included.insert_range(Units.lowered(Index)->Read);
    std::vector<size_t> Wanted;
    for (const CompileCommand *Header : Files.Headers)
      if (!Included.contains(Run.Files.realPath(Header->Filename)))
        Wanted.push_back(Units.add(*Header));
    if (Error Failure = Units.lower(Wanted))
      return Failure;
    append_range(Wanted, Files.Sources);
    return Wanted;
  }

  /// Adds the files that depend on \p Roots to the groups of their settings.
  Error findDependents(UnitSet &Units, ArrayRef<size_t> Roots, Group &Files) {
    if (Asked.Paths.empty() || Roots.empty())
      return Error::success();
    const TimeTraceScope Timed("Find dependents");
    Expected<std::vector<size_t>> Found = Units.lowerDependents(Roots);
    if (!Found)
      return Found.takeError();
    for (auto [Index, Command] : enumerate(Given.Commands))
      if (Asked.Dependents.contains(Command.Filename))
        Found->push_back(Index);
    std::set<Group *> Joined;
    for (const size_t Index : *Found) {
      const CompileCommand &Command = Units.command(Index);
      if (binary_search(Given.Wanted, Index) || Index >= Given.Commands.size())
        continue;
      if (Error Failure = addUnlessExcluded(Command.Filename, [&] {
            Group &To =
                knownConfig(Command).Analysis.key() == Files.Options.key()
                    ? Files
                    : groupOf(Command);
            To.Dependents.push_back(Index);
            Joined.insert(&To);
          }))
        return Failure;
    }
    for (Group *Each : Joined)
      append_range(Each->Grounds, Units.rootGrounds());
    return Error::success();
  }

  Error checkGroup(Group Files) {
    const Settings &Options = Files.Options;
    Expected<model::Model> Model = model::Model::load(Options.Models);
    if (!Model)
      return Model.takeError();
    Out.Models.insert(Options.Models.begin(), Options.Models.end());
    UnitSet Units(Run, *Model, Given);
    Expected<std::vector<size_t>> Wanted = lowerWanted(Units, Files);
    if (!Wanted)
      return Wanted.takeError();
    auto HoldersOf = [&](ArrayRef<size_t> Indices) {
      SetVector<size_t> Holders;
      for (size_t Index : Indices)
        Holders.insert(Units.holder(Index));
      return Holders;
    };
    if (Error Failure =
            findDependents(Units, HoldersOf(*Wanted).getArrayRef(), Files))
      return Failure;
    if (Error Failure = Units.lower(Files.Dependents))
      return Failure;
    SetVector<size_t> Judged = HoldersOf(*Wanted);
    Judged.insert_range(HoldersOf(Files.Dependents));
    if (Error Failure = Units.lowerCallees(Judged.getArrayRef()))
      return Failure;
    // A unity file may have been put together meanwhile.
    const SetVector<size_t> InFull = HoldersOf(*Wanted);
    Judged = HoldersOf(Judged.getArrayRef());

    const LinkTable Table = Units.link();
    if (Error Failure = noteFailures(Units, Table, *Wanted))
      return Failure;
    // Files that merely share a folder are no project for an editor.
    if (!Given.Database.empty() && !Asked.CacheDirectory.empty() &&
        Asked.Altered.empty() && !Asked.Earlier)
      exportUnits(Units, Table, *Model);

    sort(Files.Grounds);
    std::set<size_t> Done;
    auto Use = [&](size_t Index, Verdict Result) {
      const CompileCommand &Command = Units.command(Index);
      noteFailure(Table.members()[Index].File, Result.Failure);
      if (Result.Failure.empty())
        Done.insert(Index);
      if (!InFull.contains(Index)) {
        Out.Dependents.insert(Command.Filename);
        if (!Asked.ShowsDependents)
          keepWhatRestsOn(Files.Grounds, Result);
      }
      add(knownConfig(Command), std::move(Result));
    };
    for (const size_t Index : Judged)
      if (Error Failure = configOf(Units.command(Index).Filename).takeError())
        return Failure;
    if (Error Failure =
            analyzeAll(Run, Units, Table, *Model, {Options.AssumeCallsThrow},
                       Judged.getArrayRef(), Use))
      return Failure;

    if (Asked.Inspect)
      inspect(Units, Table, InFull.getArrayRef(), *Model,
              {Options.AssumeCallsThrow});

    std::map<size_t, std::set<StringRef>> Checks;
    for (const size_t Index : *Wanted)
      if (Done.contains(Units.holder(Index))) {
        Out.Results.Files.push_back(Table.members()[Index].File);
        Checks[Index] = knownConfig(Units.command(Index)).Checks;
      }
    if (Asked.NeedsCoverage)
      Covered.add(Given, Units, Table, Checks);
    return Error::success();
  }

  /// A file that calls a wanted one, or that one calls, must compile too.
  Error noteFailures(const UnitSet &Units, const LinkTable &Table,
                     ArrayRef<size_t> Wanted) {
    for (auto [Index, Each] : enumerate(Table.members()))
      if (const Lowered *Unit = Units.lowered(Index))
        Out.Read.insert(Unit->Read.begin(), Unit->Read.end());
    for (const size_t Index : concat<const size_t>(Wanted, Units.brokenLinks()))
      if (Error Failure = addUnlessExcluded(Units.command(Index).Filename, [&] {
            noteFailure(Table.members()[Index].File,
                        Units.lowered(Index)->Failure);
          }))
        return Failure;
    return Error::success();
  }

  void exportUnits(const UnitSet &Units, const LinkTable &Table,
                   const model::Model &Model) {
    std::vector<Exported> All;
    for (const size_t Index : seq(Given.Commands.size())) {
      Exported &Added = All.emplace_back(Table.members()[Index]);
      if (const Lowered *Unit = Units.lowered(Index))
        for (const std::string &File : Unit->Read)
          Added.Read.push_back(
              {File, Run.Files.answer(File, Dependency::Question::Contents)});
    }
    exportSummaries(Run.Store, databaseFile(Given.Database),
                    Model.fingerprint(), All);
  }

  void noteFailure(const std::string &File, const std::string &Failure) {
    if (!Failure.empty())
      Out.Results.NotAnalysed.push_back({{File}, "", Failure});
  }

  void keepWhatRestsOn(ArrayRef<uint64_t> Grounds, Verdict &Result) const {
    erase_if(Result.Findings, [&](const Finding &Each) {
      return !Given.Named.contains(Each.Where.File) &&
             none_of(Each.Known.Grounds, [&](uint64_t Ground) {
               return binary_search(Grounds, Ground);
             });
    });
    Result.SkippedFunctions.clear();
    Result.Explained.clear();
  }

  void add(const FolderConfig &Folder, Verdict Result) {
    report::Results &Results = Out.Results;
    for (Finding &Each : Result.Findings)
      if (Folder.Checks.contains(Each.Check) &&
          !excludes(Folder, Each.Where.File))
        Results.Findings.push_back(std::move(Each));
    for (const checks::SkippedFunction &Each : Result.SkippedFunctions)
      if (!excludes(Folder, Each.Where.File))
        Results.NotAnalysed.push_back(
            {Each.Where, Each.Function, Each.reason()});
    if (!Asked.NeedsFates)
      return;
    if (auto Explained = decode<Explanations>(Result.Explained)) {
      llvm::move(Explained->Fates, std::back_inserter(Out.Fates));
      append_range(Out.BlindSpots, Explained->BlindSpots);
    }
  }

  void inspect(const UnitSet &Units, const LinkTable &Table,
               ArrayRef<size_t> Indices, const model::Model &Model,
               flow::Options Options) {
    TableLinker Link(Table, [&](size_t Index) {
      return Units.lowered(Index) ? Units.lowered(Index)->load(Run.Store)
                                  : nullptr;
    });
    auto ForEach = [&](function_ref<bool(const ir::Unit &)> Visit) {
      for (const size_t Index : Indices)
        if (const ir::Unit *Unit = Link.unit(Index); Unit && !Visit(*Unit))
          return;
    };
    Asked.Inspect({Link, Model, Options, ForEach, Out});
  }

  Session &Run;
  const Request &Asked;
  const Inputs &Given;
  Outcome &Out;
  const ArrayRef<StringRef> Names = checks::checkNames();
  StringMap<FolderConfig> Configs;
  std::map<decltype(Settings().key()), Group> Groups;
  StringSet<> Included;

  CoverageFinder Covered;
};

Expected<Outcome> checkWith(const Request &Asked, const Cache &Store) {
  auto Projects = pathsByDatabase(Asked);
  if (!Projects)
    return Projects.takeError();
  Outcome Out;
  Session Run(Asked, Store);
  for (const auto &[Database, Paths] : *Projects) {
    Run.Own = {};
    timeTraceProfilerBegin("Find inputs", Database);
    Expected<Inputs> Given = findInputs(Run, Database, Paths);
    timeTraceProfilerEnd();
    if (!Given)
      return Given.takeError();
    if (Error Failure = Checker(Run, *Given, Out).check())
      return Failure;
    if (!Database.empty())
      Out.Databases.insert(databaseFile(Database));
  }
  Out.Results.WholeProject = Asked.Paths.empty();
  if (!Asked.HidesNothing)
    applyNoLint(Out.Results, Run.Files.disk());
  report::sortAndDeduplicate(Out.Results);
  checks::merge(Out.Fates);
  sort(Out.BlindSpots);
  Out.BlindSpots.erase(unique(Out.BlindSpots), Out.BlindSpots.end());
  Out.Spent = Run.Spent;
  return Out;
}

} // namespace

Expected<Outcome> check(const Request &Asked) {
  DeferredInterrupts Deferred;
  const TimeTraceScope Timed("Check");
  if (Asked.CacheDirectory.empty()) {
    // Workers pass preambles and units through files.
    SmallString<128> Scratch;
    if (std::error_code Code =
            sys::fs::createUniqueDirectory("cudaleak", Scratch))
      return createFileError("cannot make a temporary folder", Code);
    scope_exit Remove(
        [&] { std::ignore = sys::fs::remove_directories(Scratch); });
    return checkWith(Asked, Cache(realPath(Scratch)));
  }

  if (std::error_code Code = sys::fs::create_directories(Asked.CacheDirectory))
    return createStringError("cannot make the cache folder '" +
                             Asked.CacheDirectory + "': " + Code.message() +
                             "; pass --cache-dir or --no-cache");
  Cache Store(realPath(Asked.CacheDirectory));
  Expected<Outcome> Result = checkWith(Asked, Store);
  if (Result && (Result->Spent.Parsed || Result->Spent.Analysed))
    Store.prune(Asked.MaxCacheBytes);
  return Result;
}

} // namespace cudaleak::driver
