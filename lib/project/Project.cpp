// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Takes a run through its stages: inputs, settings, lowering and analysis.

#include "project/Project.h"
#include "checks/Checks.h"
#include "clang-tidy/GlobList.h"
#include "project/Analysis.h"
#include "project/Inputs.h"
#include "project/NoLint.h"
#include "project/Paths.h"
#include "project/Settings.h"
#include "project/Summaries.h"
#include "report/Nearest.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include <set>

using namespace llvm;

namespace cudaleak::project {
namespace {

/// What `.clang-tidy` and the request ask for in one folder.
struct FolderConfig {
  Settings Analysis;
  std::set<StringRef> Checks;
};

/// The wanted files that are analysed with the same settings.
struct Group {
  std::vector<size_t> Sources;
  std::vector<const CompileCommand *> Headers;
};

/// Fails if one of the globs matches none of \p Names.
Error checkGlobs(StringRef Globs, ArrayRef<StringRef> Names) {
  clang::tidy::GlobList List(Globs);
  for (const auto &Glob : List.getItems())
    if (!Glob.Text.empty() &&
        none_of(Names, [&](StringRef Name) { return Glob.Regex.match(Name); }))
      return createStringError("unknown check '" + Glob.Text + "'" +
                               report::didYouMean(Glob.Text, Names));
  return Error::success();
}

class Checker {
public:
  Checker(Session &Run, const Inputs &Given) : Run(Run), Given(Given) {
    for (const checks::Check *Check : checks::allChecks())
      Names.push_back(Check->name());
  }

  Expected<Outcome> check() {
    std::map<Settings, Group> Groups;
    if (Error Failure = formGroups(Groups))
      return Failure;
    for (const auto &[Options, Files] : Groups)
      if (Error Failure = checkGroup(Options, Files))
        return Failure;

    report::Results &Results = Out.Results;
    Results.WholeProject = Run.Asked.Paths.empty();
    report::sortAndDeduplicate(Results);
    applyNoLint(Results, Run.Files);
    for (const auto &[Where, Fate] : Fates)
      Out.Fates.push_back(Fate);
    Out.Spent = Run.Spent;
    return std::move(Out);
  }

private:
  Expected<const FolderConfig &> configOf(const CompileCommand &Command) {
    auto [It, IsNew] =
        Configs.try_emplace(sys::path::parent_path(Command.Filename));
    FolderConfig &Result = It->second;
    if (!IsNew)
      return Result;
    Expected<Config> Read = readConfig(Command.Filename);
    if (!Read)
      return Read.takeError();
    if (Error Failure = checkGlobs(Read->Checks, Names))
      return createStringError("the .clang-tidy of " + It->first() + ": " +
                               toString(std::move(Failure)));
    Result.Analysis = std::move(Read->Analysis);
    Result.Analysis.Summaries.clear();
    for (const std::string &Model : Run.Asked.Models)
      Result.Analysis.addModel(Model, ".");
    clang::tidy::GlobList Enabled("*" + Read->Checks + "," + Run.Asked.Checks);
    for (StringRef Name : Names)
      if (Enabled.contains(Name)) {
        Result.Checks.insert(Name);
        Out.Results.Checks.emplace_back(Name);
      }
    return Result;
  }

  Error formGroups(std::map<Settings, Group> &Groups) {
    if (Error Failure = checkGlobs(Run.Asked.Checks, Names))
      return createStringError("--checks: " + toString(std::move(Failure)));
    for (size_t Index : Given.Wanted) {
      auto Found = configOf(Given.Commands[Index]);
      if (!Found)
        return Found.takeError();
      Groups[Found->Analysis].Sources.push_back(Index);
    }
    for (const CompileCommand &Header : Given.Headers) {
      auto Found = configOf(Header);
      if (!Found)
        return Found.takeError();
      Groups[Found->Analysis].Headers.push_back(&Header);
    }
    if (!Run.Asked.Checks.empty() && Out.Results.Checks.empty())
      return createStringError("--checks: no check is enabled");
    return Error::success();
  }

  /// Lowers the group's sources, then the headers that none of them includes.
  Expected<std::vector<size_t>> lowerWanted(Program &Units,
                                            const Group &Files) {
    if (Error Failure = Units.lower(Files.Sources))
      return Failure;
    for (size_t Index : Files.Sources)
      Included.insert_range(Units.lowered(Index)->Headers);
    std::vector<size_t> Wanted;
    for (const CompileCommand *Header : Files.Headers)
      if (!Included.contains(hashBytes(Header->Filename)))
        Wanted.push_back(Units.add(*Header));
    if (Error Failure = Units.lower(Wanted))
      return Failure;
    append_range(Wanted, Files.Sources);
    return Wanted;
  }

  Error checkGroup(const Settings &Options, const Group &Files) {
    Expected<model::Model> Model = model::Model::load(Options.Models);
    if (!Model)
      return Model.takeError();
    Program Units(Run, *Model, Given.Commands);
    Expected<std::vector<size_t>> Wanted = lowerWanted(Units, Files);
    if (!Wanted)
      return Wanted.takeError();
    if (Error Failure = Units.lowerCallees())
      return Failure;

    LinkTable Table = Units.link();
    for (size_t Index : *Wanted)
      noteFailure(Table.members()[Index].File, Units.lowered(Index)->Failure);
    // Files that merely share a folder are no project for an editor.
    if (!Given.Database.empty() && !Run.Asked.CacheDirectory.empty() &&
        Run.Asked.Overlay.empty())
      exportSummaries(Run.Store, realPath(Given.Database), Model->fingerprint(),
                      Table.members().take_front(Given.Commands.size()));
    return analyzeAll(Run, Units, Table, *Model, {Options.AssumeCallsThrow},
                      *Wanted, [&](size_t Index, Verdict Result) {
                        add(Table.members()[Index].File, std::move(Result));
                      });
  }

  void noteFailure(const std::string &File, const std::string &Failure) {
    if (!Failure.empty())
      Out.Results.NotAnalysed.push_back({{File}, "", Failure});
  }

  void add(const std::string &File, Verdict Result) {
    report::Results &Results = Out.Results;
    noteFailure(File, Result.Failure);
    if (Result.Failure.empty())
      Results.Files.push_back(File);
    const FolderConfig &Asked = Configs.at(sys::path::parent_path(File));
    for (report::Finding &Each : Result.Findings)
      if (Asked.Checks.contains(Each.Check))
        Results.Findings.push_back(std::move(Each));
    for (const flow::Skipped &Each : Result.SkippedFunctions)
      Results.NotAnalysed.push_back(
          {Each.Where, Each.Function,
           Each.Why == flow::Skipped::Cause::CompileError
               ? "it has a compile error"
               : "it is too complex"});
    // A call in a header can fare differently in each file; the worst counts.
    for (const flow::Fate &Each : Result.Fates) {
      flow::Fate &Known = Fates.try_emplace(Each.Where, Each).first->second;
      Known = std::max(Known, Each);
    }
  }

  Session &Run;
  const Inputs &Given;
  std::vector<StringRef> Names;
  StringMap<FolderConfig> Configs;
  DenseSet<Hash> Included;
  std::map<report::Location, flow::Fate> Fates;
  Outcome Out;
};

Expected<Outcome> checkWith(const Request &Asked, const Cache &Store) {
  Session Run(Asked, Store);
  Expected<Inputs> Given = findInputs(Run);
  if (!Given)
    return Given.takeError();
  return Checker(Run, *Given).check();
}

} // namespace

Expected<Outcome> check(const Request &Asked) {
  DeferredInterrupts Deferred;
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

} // namespace cudaleak::project
