// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// A verdict is keyed by its unit and by every unit that it can reach.

#include "driver/Analysis.h"
#include "checks/Checks.h"
#include "project/link/Summaries.h"
#include "support/TimeTrace.h"
#include "llvm/ADT/SCCIterator.h"
#include "llvm/Support/ThreadPool.h"

using namespace llvm;

namespace cudaleak::driver {
namespace {

/// A worker can be replaced, and its memory given back, only between batches.
constexpr size_t MinBatch = 64, MinFilesPerThread = 4;

struct Node {
  std::vector<Node *> Edges;
  /// Of the unit and of where each of its symbols leads.
  Hash Own = 0;
  /// Of that and of all that it reaches.
  Hash Key = 0;
};

} // namespace
} // namespace cudaleak::driver

// NOLINTBEGIN(readability-identifier-naming): the names are LLVM's.
template <> struct llvm::GraphTraits<cudaleak::driver::Node *> {
  using NodeRef = cudaleak::driver::Node *;
  using ChildIteratorType = std::vector<NodeRef>::iterator;

  static NodeRef getEntryNode(NodeRef N) { return N; }
  static ChildIteratorType child_begin(NodeRef N) { return N->Edges.begin(); }
  static ChildIteratorType child_end(NodeRef N) { return N->Edges.end(); }
};
// NOLINTEND(readability-identifier-naming)

namespace cudaleak::driver {

static std::vector<Node> buildGraph(const UnitSet &Units,
                                    const LinkTable &Table) {
  std::vector<Node> Nodes(Table.members().size());
  for (auto [Index, Each] : enumerate(Nodes)) {
    const Lowered *Unit = Units.lowered(Index);
    if (!Unit)
      continue;
    std::vector<Hash> Links{Unit->Unit};
    for (const Need &Symbol : Unit->Needed) {
      std::vector<size_t> Targets = Table.sharers(Index, Symbol.Symbol);
      if (std::optional<size_t> Definer = Table.definer(Index, Symbol.Symbol))
        Targets.push_back(*Definer);
      for (size_t Target : Targets) {
        append_values(Links, Symbol.Symbol, Table.members()[Target].Unit);
        Each.Edges.push_back(&Nodes[Target]);
      }
    }
    for (size_t Other : Table.program(Index)) {
      Links.push_back(Table.members()[Other].Unit);
      Each.Edges.push_back(&Nodes[Other]);
    }
    Each.Own = hashOf(Links);
    sort(Each.Edges);
    Each.Edges.erase(unique(Each.Edges), Each.Edges.end());
  }
  return Nodes;
}

/// Sets the key of all that \p Root reaches. Sums make it independent of order.
static void hashClosures(Node &Root) {
  for (auto Cycle = scc_begin(&Root); !Cycle.isAtEnd(); ++Cycle) {
    Hash Sum = 0;
    for (const Node *Each : *Cycle) {
      Sum += Each->Own;
      // Edges within the cycle lead to keys that are still 0.
      for (const Node *Callee : Each->Edges)
        Sum += Callee->Key;
    }
    for (Node *Each : *Cycle)
      Each->Key = hashOf(Each->Own, Sum);
  }
}

namespace {

/// Lives in a worker, and keeps summaries from one unit to the next.
class Worker {
public:
  Worker(const Cache &Store, const UnitSet &Units, const LinkTable &Table,
         flow::Options Options)
      : Store(Store), Units(Units),
        Linker(Table, [this](size_t Index) { return load(Index); }),
        Analyzer(checks::allChecks(), Options, &Linker,
                 checks::Analyzer::Explains::Yes) {}

  Verdict analyze(size_t Index) {
    Verdict Result;
    if (const ir::Unit *Unit = Linker.unit(Index)) {
      auto [Findings, Skipped, Fates, BlindSpots] = Analyzer.analyze(*Unit);
      Result = {std::move(Findings), std::move(Skipped),
                encode(Explanations{std::move(Fates), std::move(BlindSpots)})};
    }
    if (LostUnit)
      return {.Failure = "part of the cache was removed during the run"};
    return Result;
  }

private:
  std::shared_ptr<const ir::Unit> load(size_t Index) {
    const Lowered *Stored = Units.lowered(Index);
    if (!Stored || !Stored->Unit)
      return nullptr;
    auto Unit = Stored->load(Store);
    if (!Unit)
      LostUnit = true;
    return Unit;
  }

  const Cache &Store;
  const UnitSet &Units;
  TableLinker Linker;
  checks::Analyzer Analyzer;
  std::atomic<bool> LostUnit = false;
};

} // namespace

Error analyzeAll(Session &Run, const UnitSet &Units, const LinkTable &Table,
                 const model::Model &Model, flow::Options Options,
                 ArrayRef<size_t> Wanted,
                 function_ref<void(size_t, Verdict)> Use) {
  std::vector<Node> Nodes = buildGraph(Units, Table);
  Node Root;
  for (size_t Index : Wanted)
    Root.Edges.push_back(&Nodes[Index]);
  hashClosures(Root);
  auto KeyOf = [&](size_t Index) {
    return hashOf(Nodes[Index].Key, Model.fingerprint(),
                  Options.AssumeCallsThrow);
  };

  std::vector<size_t> Stale;
  for (size_t Index : Wanted) {
    if (!Table.members()[Index].Unit)
      continue;
    if (std::optional<Verdict> Stored = Run.Store.load<Verdict>(KeyOf(Index)))
      Use(Index, std::move(*Stored));
    else
      Stale.push_back(Index);
  }
  Run.Spent.Analysed += Stale.size();

  // Threads share summaries, which processes cannot, so files go in batches to
  // one worker at a time. Those of a batch that fails are then tried alone.
  std::optional<Worker> InWorker;
  std::vector<size_t> Suspects;
  auto AnalyzeAll = [&](ArrayRef<size_t> Files, size_t BatchSize,
                        unsigned Threads) {
    auto Batch = [&](size_t Task) {
      return Files.drop_front(Task * BatchSize).take_front(BatchSize);
    };
    auto Work = [&](size_t Task) {
      // What the worker has kept is of use only to files that need others.
      DenseSet<const Node *> Own;
      for (size_t Index : Batch(Task))
        Own.insert(&Nodes[Index]);
      if (!InWorker || all_of(Own, [&](const Node *Each) {
            return all_of(Each->Edges,
                          [&](Node *To) { return Own.contains(To); });
          }))
        InWorker.emplace(Run.Store, Units, Table, Options);
      std::vector<Verdict> Results(Batch(Task).size());
      DefaultThreadPool Pool(hardware_concurrency(Threads));
      for (auto [Index, Result] : zip_equal(Batch(Task), Results))
        Pool.async([&, Index, Out = &Result] {
          const TimeTrace Traced("analysis");
          *Out = InWorker->analyze(Index);
          if (Out->Failure.empty())
            Run.Store.store(KeyOf(Index), *Out);
        });
      Pool.wait();
      return encode(Results);
    };
    auto Done = [&](size_t Task, const Reply &Got) {
      if (Got.How == Reply::Ending::Finished) {
        auto Results = decode<std::vector<Verdict>>(Got.Bytes).value();
        for (auto [Index, Result] : zip_equal(Batch(Task), Results))
          Use(Index, std::move(Result));
      } else if (Batch(Task).size() > 1) {
        append_range(Suspects, Batch(Task));
      } else {
        Use(Batch(Task).front(), {.Failure = "the analysis " + Got.Bytes});
      }
    };
    return Run.run("analysing", {.Count = divideCeil(Files.size(), BatchSize),
                                 .Run = Work,
                                 .Done = Done,
                                 .IsThreaded = Threads > 1});
  };
  const unsigned Threads = Run.Asked.Allowed.Workers;
  if (Error Failure = AnalyzeAll(
          Stale, std::max(MinBatch, MinFilesPerThread * Threads), Threads))
    return Failure;
  return AnalyzeAll(std::exchange(Suspects, {}), 1, 1);
}

} // namespace cudaleak::driver
