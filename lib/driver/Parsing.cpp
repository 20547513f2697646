// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Schedules the scans, preambles and parses of the files that have changed.

#include "driver/Parsing.h"
#include "ir/Symbols.h"
#include "lower/Lower.h"
#include "lower/models/BuiltIn.h"
#include "project/link/Linking.h"
#include "project/link/Summaries.h"
#include "project/preamble/Preambles.h"
#include "support/Paths.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/TimeProfiler.h"

using namespace llvm;

namespace cudaleak::driver {
namespace {

/// Outlives an edit that follows the last `#include`.
struct ScanRecord {
  static constexpr StringLiteral Kind = "scan";

  std::vector<std::string> Arguments;
  Includes Scan;
  Order Read;
  std::vector<Dependency> Dependencies;
};

struct ParseRecord {
  static constexpr StringLiteral Kind = "parse";

  Lowered Result;
  /// How many earlier records this one replaces.
  unsigned Edits = 0;
  std::vector<Dependency> Dependencies;
};

struct ParseReply {
  Lowered Result;
  bool UsedPreamble = false;
};

/// A distinct translated command with no usable result in the cache.
struct Stale {
  CompileCommand Command;
  Hash ScanKey, ParseKey;
  unsigned Edits = 0;
  uint64_t Size = 0;
  Lowered Result;
};

Hash hashCommand(const CompileCommand &Command) {
  Hash Key = hashOf(Command.Directory, Command.CommandLine);
  for (const char *Name : {"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"})
    Key = hashOf(Key, sys::Process::GetEnv(Name).value_or(""));
  return Key;
}

std::string describe(const CompileErrors &Errors) {
  const auto &[Where, Message] = Errors.First;
  std::string Text = Message;
  if (Where.Line)
    Text = formatv("{0}:{1}:{2}: {3}", Where.File, Where.Line, Where.Column,
                   Message);
  if (size_t More = Errors.Locations.size() - 1;
      More && !Errors.FirstIsMissingHeader)
    Text += formatv(" (and {0} more error{1})", More, More == 1 ? "" : "s");
  if (Errors.FirstIsMissingHeader && Message.starts_with("'cu") &&
      !toolkitFromEnvironment())
    Text += ("; " + NoToolkitAdvice).str();
  return Text;
}

class Lowerer {
public:
  Lowerer(Session &Run, const model::Model &Model)
      : Run(Run), Model(Model),
        Headers(Run.Store, !Run.Asked.CacheDirectory.empty()) {}

  Expected<std::vector<Lowered>> lower(ArrayRef<CompileCommand> Commands) {
    std::vector<Lowered> Results(Commands.size());
    std::vector<std::pair<size_t, size_t>> Pending;
    for (auto [Index, Command] : enumerate(Commands))
      if (std::optional<size_t> File = lookUp(Command, Results[Index]))
        Pending.emplace_back(Index, *File);

    auto All = to_vector(seq(Files.size()));
    if (Error Failure = Run.Asked.FastPath ? parseFast() : parseInFull(All))
      return Failure;
    Run.Spent.Parsed += Files.size();
    for (auto [Index, File] : Pending)
      Results[Index] = Files[File].Result;
    return Results;
  }

private:
  /// Fills in \p Result, or gives the index of the file that will.
  std::optional<size_t> lookUp(const CompileCommand &Original,
                               Lowered &Result) {
    Expected<CompileCommand> Command = Run.Commands.translate(Original);
    if (!Command) {
      Result.Failure = toString(Command.takeError());
      return std::nullopt;
    }
    if (const auto &Status = Run.Files.status(Command->Filename); !Status) {
      Result.Failure = Status.getError().message();
      return std::nullopt;
    }
    Hash ScanKey = hashCommand(*Command);
    for (const std::string &Root : Run.Own.roots())
      ScanKey = hashOf(ScanKey, Root);
    Hash Key = hashOf(ScanKey, Model.fingerprint(), Run.Asked.FastPath);
    if (auto Fresh = Run.loadFresh<ParseRecord>(Key);
        Fresh && Run.Store.blob(Fresh->Result.Unit)) {
      Result = std::move(Fresh->Result);
      ++Run.Spent.Reused;
      return std::nullopt;
    }
    auto [It, IsNew] = FileOfKey.try_emplace(Key, Files.size());
    if (IsNew) {
      auto Old = Run.Store.load<ParseRecord>(Key);
      Files.push_back(
          {std::move(*Command), ScanKey, Key, Old ? Old->Edits + 1 : 0});
    }
    return It->second;
  }

  IntrusiveRefCntPtr<RecordingFileSystem> viewFor(const Stale &File) {
    return makeIntrusiveRefCnt<RecordingFileSystem>(
        Run.Files, Run.Own, File.Command.Directory, Run.Store.directory());
  }

  /// In a worker.
  std::string scan(const Stale &File) {
    const TimeTraceScope Timed("Scan", File.Command.Filename);
    auto View = viewFor(File);
    ScanRecord Record;
    if (errorToBool(
            frontendArguments(File.Command, *View).moveInto(Record.Arguments)))
      return "";
    Record.Scan =
        scanIncludes(makeInvocation(Record.Arguments), *View, Record.Read);
    Record.Dependencies = View->dependencies();
    Run.store(File.ScanKey, Record);
    return encode(Record.Scan);
  }

  Error scanAll() {
    auto Add = [&](size_t Index, const Includes &Scan) {
      Files[Index].Size = Scan.TotalSize;
      // A file that keeps changing earns a preamble of its own.
      Headers.addFile(Index, Scan, Files[Index].Edits > 1 ? 3 : 1);
    };
    std::vector<size_t> Unscanned;
    for (auto [Index, File] : enumerate(Files))
      if (auto Fresh = Run.loadFresh<ScanRecord>(File.ScanKey))
        Add(Index, Fresh->Scan);
      else
        Unscanned.push_back(Index);
    return Run.run("scanning",
                   {Unscanned.size(),
                    [&](size_t I) { return scan(Files[Unscanned[I]]); },
                    [&](size_t I, const Reply &Got) {
                      if (Got.How == Reply::Ending::OverLimit)
                        Files[Unscanned[I]].Result.Failure = Got.Bytes;
                      else if (auto Scan = decode<Includes>(Got.Bytes))
                        Add(Unscanned[I], *Scan);
                    }});
  }

  /// In a worker.
  void precompile(size_t Preamble, const Stale &Builder) {
    const TimeTraceScope Timed("Precompile", Builder.Command.Filename);
    if (auto Record = Run.loadFresh<ScanRecord>(Builder.ScanKey))
      Headers.build(Preamble, Record->Scan, *makeInvocation(Record->Arguments),
                    *viewFor(Builder));
  }

  void addUnit(Lowered &Result, const ir::Unit &Unit) const {
    Result.Bytes = ir::serialize(Unit);
    Result.Unit = hashBytes(Result.Bytes);
    if (Run.Store.addBlob(Result.Bytes))
      Result.Bytes.clear();
    ir::Symbols Symbols = ir::symbols(Unit);
    Result.Defined = hashSymbols(Symbols.Defined);
    Result.Shared = hashSymbols(Symbols.Shared);
    for (const std::string &Symbol : Symbols.Needed) {
      auto [Name, IsShared, IsInterface] = ir::spelling(Symbol);
      Result.Needed.push_back({hashBytes(Symbol), Name, IsShared, IsInterface});
    }
    for (const std::string &Symbol : Symbols.Defined)
      Result.DefinedNames.push_back(ir::spelling(Symbol).Name);
    for (const std::string &Symbol : Symbols.Shared)
      if (ir::spelling(Symbol).IsInterface)
        Result.DefinedNames.push_back(ir::spelling(Symbol).Name);
  }

  /// In a worker. A fast parse that fails is not stored.
  std::string parseFile(size_t Index, bool Fast) {
    const Stale &File = Files[Index];
    const TimeTraceScope Timed("Parse", File.Command.Filename);
    auto View = viewFor(File);
    ParseReply Answer;
    Lowered &Result = Answer.Result;

    ScanRecord Scanned;
    if (Fast)
      Scanned = Run.loadFresh<ScanRecord>(File.ScanKey).value_or(Scanned);
    if (Scanned.Arguments.empty())
      if (Error Failure = frontendArguments(File.Command, *View)
                              .moveInto(Scanned.Arguments)) {
        Result.Failure = toString(std::move(Failure));
        return encode(Answer);
      }
    Invocation Options = makeInvocation(Scanned.Arguments);
    const Preamble Start = Headers.chainFor(Index, Scanned.Scan);
    Answer.UsedPreamble = !Start.Links.empty();

    CompileErrors Errors =
        parse(Options, *View, Fast, Start, Scanned.Read,
              [&](const ParsedFile &Parsed) {
                if (Fast && !Parsed.Errors.empty())
                  return;
                addUnit(Result, *lower::lowerUnit(Parsed.Context, Model,
                                                  lower::models::builtIn(),
                                                  Run.Own, Parsed.Errors));
              });
    if (!Errors.Locations.empty())
      Result.Failure = describe(Errors);
    Result.Source =
        Run.Files.answer(File.Command.Filename, Dependency::Question::Contents);

    // The scan knows what the headers in the preamble depend on.
    for (const Dependency &Each : Scanned.Dependencies)
      if (Each.Asked != Dependency::Question::Includes)
        View->ask(Each.Path, Each.Asked);
    std::vector<Dependency> Dependencies = View->dependencies();
    std::set<std::string> Read;
    for (const Dependency &Each : Dependencies)
      if (Each.Asked == Dependency::Question::Contents)
        if (const std::string &Real = Run.Files.realPath(Each.Path);
            Run.Own.contains(Real))
          Read.insert(Real);
    Result.Read.assign(Read.begin(), Read.end());
    if (Result.Unit && Result.Bytes.empty())
      Run.store(File.ParseKey,
                ParseRecord{Result, File.Edits, std::move(Dependencies)});
    return encode(Answer);
  }

  /// False if another try would be in vain.
  bool record(size_t Index, const Reply &Got) {
    Lowered &Result = Files[Index].Result = {};
    if (Got.How != Reply::Ending::Finished) {
      Result.Failure = "parsing " + Got.Bytes;
      return Got.How == Reply::Ending::Crashed;
    }
    ParseReply Answer = decode<ParseReply>(Got.Bytes).value();
    Result = std::move(Answer.Result);
    Run.Spent.UsedPreamble += Answer.UsedPreamble && Result.Unit;
    return true;
  }

  Error parseInFull(ArrayRef<size_t> Indices) {
    return Run.run(
        "parsing",
        {Indices.size(),
         [&](size_t I) { return parseFile(Indices[I], /*Fast=*/false); },
         [&](size_t I, const Reply &Got) { record(Indices[I], Got); }});
  }

  /// The tasks are the preambles, then the files, longest first.
  Error parseFast() {
    if (Error Failure = scanAll())
      return Failure;
    const PreamblePlan &Plan = Headers.plan();
    std::vector<size_t> Builds, Parses, Failed;
    std::vector<bool> IsBuilt;
    for (auto [Index, Each] : enumerate(Plan.Preambles)) {
      IsBuilt.push_back(!Each.Builder);
      if (Each.Builder)
        Builds.push_back(Index);
    }
    copy_if(seq(Files.size()), std::back_inserter(Parses),
            [&](size_t Index) { return Files[Index].Result.Failure.empty(); });
    sort(Parses,
         [&](size_t A, size_t B) { return Files[A].Size > Files[B].Size; });

    auto Work = [&](size_t Task) -> std::string {
      if (Task >= Builds.size())
        return parseFile(Parses[Task - Builds.size()], /*Fast=*/true);
      precompile(Builds[Task], Files[*Plan.Preambles[Builds[Task]].Builder]);
      return "";
    };
    auto Done = [&](size_t Task, const Reply &Got) {
      if (Task < Builds.size())
        IsBuilt[Builds[Task]] = true;
      else if (size_t Index = Parses[Task - Builds.size()];
               record(Index, Got) && !Files[Index].Result.Unit)
        Failed.push_back(Index);
    };
    auto IsReady = [&](size_t Task) -> bool {
      if (Task < Builds.size()) {
        std::optional<size_t> Base = Plan.Preambles[Builds[Task]].Base;
        return !Base || IsBuilt[*Base];
      }
      auto Preamble = Plan.OfFile.find(Parses[Task - Builds.size()]);
      return Preamble == Plan.OfFile.end() || IsBuilt[Preamble->second];
    };
    if (Error Failure = Run.run(
            "parsing", {Builds.size() + Parses.size(), Work, Done, IsReady}))
      return Failure;
    Run.Spent.PreamblesBuilt += Builds.size();
    Run.Spent.FellBack += Failed.size();
    // Whether a file has errors, and which, is for the plain parse to say.
    return parseInFull(Failed);
  }

  Session &Run;
  const model::Model &Model;
  Preambles Headers;
  std::vector<Stale> Files;
  DenseMap<Hash, size_t> FileOfKey;
};

} // namespace

std::shared_ptr<const ir::Unit> Lowered::load(const Cache &Store) const {
  if (!Unit)
    return nullptr;
  return Bytes.empty() ? loadUnit(Store, Unit) : ir::deserialize(Bytes);
}

Expected<std::vector<Lowered>> lowerAll(Session &Run, const model::Model &Model,
                                        ArrayRef<CompileCommand> Commands) {
  return Lowerer(Run, Model).lower(Commands);
}

} // namespace cudaleak::driver
