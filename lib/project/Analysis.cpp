// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// A verdict is keyed by its unit and by every unit that it can reach.

#include "project/Analysis.h"
#include "checks/Checks.h"
#include "project/Summaries.h"
#include "llvm/ADT/SCCIterator.h"

using namespace llvm;

namespace cudaleak::project {
namespace {

struct Node {
  std::vector<Node *> Edges;
  /// Of the unit and of where each of its symbols leads.
  Hash Own = 0;
  /// Of that and of all that it reaches.
  Hash Key = 0;
};

} // namespace
} // namespace cudaleak::project

// NOLINTBEGIN(readability-identifier-naming): the names are LLVM's.
template <> struct llvm::GraphTraits<cudaleak::project::Node *> {
  using NodeRef = cudaleak::project::Node *;
  using ChildIteratorType = std::vector<NodeRef>::iterator;

  static NodeRef getEntryNode(NodeRef N) { return N; }
  static ChildIteratorType child_begin(NodeRef N) { return N->Edges.begin(); }
  static ChildIteratorType child_end(NodeRef N) { return N->Edges.end(); }
};
// NOLINTEND(readability-identifier-naming)

namespace cudaleak::project {

static std::vector<Node> buildGraph(const Program &Units,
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
class Judge {
public:
  Judge(const Cache &Store, const Program &Units, const LinkTable &Table,
        flow::Options Options)
      : Store(Store), Units(Units),
        Linker(Table, [this](size_t Index) { return load(Index); }),
        Analyzer(Options, &Linker) {}

  Verdict judge(size_t Index) {
    Verdict Result;
    if (const flow::Unit *Unit = Linker.unit(Index)) {
      flow::Facts Facts = Analyzer.analyze(*Unit);
      for (const checks::Check *Check : checks::allChecks())
        append_range(Result.Findings, Check->run(Facts));
      Result.SkippedFunctions = std::move(Facts.SkippedFunctions);
      Result.Fates = std::move(Facts.Fates);
    }
    if (LostUnit)
      return {.Failure = "part of the cache was removed during the run"};
    return Result;
  }

private:
  std::shared_ptr<const flow::Unit> load(size_t Index) {
    const Lowered *Stored = Units.lowered(Index);
    if (!Stored || !Stored->Unit)
      return nullptr;
    auto Unit = Stored->Bytes.empty()
                    ? loadUnit(Store, Stored->Unit)
                    : cantFail(flow::deserialize(Stored->Bytes));
    LostUnit |= !Unit;
    return Unit;
  }

  const Cache &Store;
  const Program &Units;
  TableLinker Linker;
  flow::Analyzer Analyzer;
  bool LostUnit = false;
};

} // namespace

Error analyzeAll(Session &Run, const Program &Units, const LinkTable &Table,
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

  std::optional<Judge> InWorker;
  auto Work = [&](size_t Task) {
    if (!InWorker)
      InWorker.emplace(Run.Store, Units, Table, Options);
    Verdict Result = InWorker->judge(Stale[Task]);
    if (Result.Failure.empty())
      Run.Store.store(KeyOf(Stale[Task]), Result);
    return encode(Result);
  };
  auto Done = [&](size_t Task, const Reply &Got) {
    Use(Stale[Task], Got.How == Reply::Ending::Finished
                         ? decode<Verdict>(Got.Bytes).value()
                         : Verdict{.Failure = "the analysis " + Got.Bytes});
  };
  return Run.run("analysing", {Stale.size(), Work, Done});
}

} // namespace cudaleak::project
