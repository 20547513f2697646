// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Links calls to bodies, and finds the functions that call each other.

#include "flow/program/CallGraph.h"
#include "flow/exec/Exits.h"
#include "ir/Symbols.h"
#include "llvm/ADT/SetVector.h"

namespace cudaleak::flow {

const CallGraph::Index &CallGraph::index(const Unit &U) {
  const std::scoped_lock Guard(Lock);
  std::unique_ptr<Index> &Known = Indices[&U];
  if (Known)
    return *Known;
  Known = std::make_unique<Index>();
  Known->Users.resize(U.Functions.size());
  for (const Function &F : U.Functions) {
    if (!F.Symbol.empty() && F.is(Function::HasBody))
      Known->Definitions[F.Symbol] = &F;
    if (F.is(Function::Main))
      Known->ExitCodes.insert_range(exitCodeSources(F));
    llvm::SmallSetVector<const Family *, 2> Undone, Opened;
    for (const Instr &I : F.Code) {
      if (const auto Callee = I.get<op::Function>())
        Known->Users[Callee->Index].push_back(&F);
      else if (const auto Undo = I.get<op::Undo>();
               Undo && Undo->Mode == ReleaseMode::Now)
        Undone.insert(&U.Families[Undo->Family]);
      else if (const auto Activate = I.get<op::Activate>())
        Opened.insert(&U.Families[Activate->Family]);
    }
    for (const Family *Of : Undone)
      if (llvm::none_of(Opened,
                        [&](const Family *Own) { return Of->accepts(*Own); }))
        Known->Closers.push_back({&F, Of});
  }
  return *Known;
}

llvm::ArrayRef<const Function *> CallGraph::users(const Function &F) {
  return index(*F.Parent).Users[&F - F.Parent->Functions.data()];
}

bool CallGraph::givesExitCode(const Function &F) {
  return index(*F.Parent).ExitCodes.contains(&F);
}

const Function *CallGraph::definition(const Unit &From,
                                      llvm::StringRef Symbol) {
  if (const Function *Own = index(From).Definitions.lookup(Symbol))
    return Own;
  const Unit *Other = Link ? Link->definer(From, Symbol) : nullptr;
  return Other ? index(*Other).Definitions.lookup(Symbol) : nullptr;
}

const Function *CallGraph::definition(const Function &F) {
  if (F.is(Function::HasBody))
    return &F;
  if (!Link || F.Symbol.empty() || F.is(Function::HasErrors))
    return nullptr;
  return definition(*F.Parent, F.Symbol);
}

/// Those of \p Units that have \p R from the same header, or from a copy of it.
static std::vector<const Unit *> withSameRecord(std::vector<const Unit *> Units,
                                                const Record &R,
                                                const Unit &In) {
  const std::string &File = Place{&In, R.Site}.file();
  llvm::erase_if(Units, [&](const Unit *Other) {
    return llvm::none_of(Other->Records, [&](const Record &Theirs) {
      return Theirs.Id == R.Id && (Theirs.Header == R.Header ||
                                   Place{Other, Theirs.Site}.file() == File);
    });
  });
  return Units;
}

std::vector<const Unit *> CallGraph::sharers(const Field &F) {
  if (!Link || !recordOf(F).IsExternal)
    return {};
  return withSameRecord(Link->sharers(*F.Parent, sharedSymbol(F)), recordOf(F),
                        *F.Parent);
}

std::vector<const Unit *> CallGraph::sharers(const Record &R,
                                             const Unit &From) {
  if (!Link || !R.IsExternal || R.Destructor != 0)
    return {};
  return withSameRecord(Link->sharers(From, sharedSymbol(R)), R, From);
}

std::vector<const Unit *> CallGraph::sharers(const Global &G) {
  return Link && G.IsExternal ? Link->sharers(*G.Parent, sharedSymbol(G))
                              : std::vector<const Unit *>();
}

std::vector<CallGraph::EntryOf> CallGraph::entries(const Unit &From,
                                                   const Interface &Called) {
  std::vector<const Unit *> Units =
      Link ? Link->sharers(From, sharedSymbol(Called))
           : std::vector<const Unit *>();
  llvm::erase(Units, &From);
  Units.insert(Units.begin(), &From);
  // Each unit that includes a class has its inline methods.
  llvm::SmallDenseSet<uint64_t> Tables;
  std::vector<EntryOf> Result;
  for (const Unit *In : Units)
    for (const Entry &Each : In->Entries)
      if (Each.Implements && In->Interfaces[Each.Implements].Id == Called.Id &&
          (Tables.insert(Each.Table).second || !Each.IsMethod))
        Result.emplace_back(In, &Each);
  return Result;
}

std::vector<Implementation>
CallGraph::gpuImplementations(const Unit &From, const Interface &Called) {
  std::vector<Implementation> Result;
  for (auto [In, Each] : entries(From, Called)) {
    auto ChangesLifetimes = [&](uint32_t Index) {
      const Function *Body = Index ? definition(In->Functions[Index]) : nullptr;
      return Body && involvement(*Body) == Involvement::Lifetimes;
    };
    const Function &F = In->Functions[Each->Function];
    const bool IsGPUs = llvm::any_of(In->Entries,
                                     [&](const Entry &Other) {
                                       return Other.Table == Each->Table &&
                                              ChangesLifetimes(Other.Function);
                                     }) ||
                        (Each->IsMethod &&
                         (ChangesLifetimes(recordOf(F).Destructor) ||
                          llvm::any_of(recordOf(F).Methods, ChangesLifetimes)));
    auto TakesBack = [&](const Entry &Other) {
      const Function *Body = Other.Table == Each->Table && Other.Implements
                                 ? definition(In->Functions[Other.Function])
                                 : nullptr;
      return Body && Body->readsAnyOf(Other.TakesBack);
    };
    if (const Function *Body = IsGPUs ? definition(F) : nullptr)
      Result.push_back({Body, llvm::any_of(In->Entries, TakesBack)});
  }
  return Result;
}

std::vector<const Function *> CallGraph::callees(const Function &F) {
  llvm::SmallSetVector<const Function *, 16> Named;
  llvm::SmallSetVector<const Interface *, 2> Interfaces;
  for (const Instr &I : F.Code)
    if (const auto Callee = I.get<op::Function>())
      Named.insert(&F.Parent->Functions[Callee->Index]);
    else if (const auto Call = I.get<op::Call>(); Call && F.interfaceOf(*Call))
      Interfaces.insert(F.interfaceOf(*Call));
  for (const Interface *Called : Interfaces)
    for (auto [In, Each] : entries(*F.Parent, *Called))
      Named.insert(&In->Functions[Each->Function]);
  std::vector<const Function *> Result;
  for (const Function *Callee : Named)
    if (const Function *Body = definition(*Callee))
      Result.push_back(Body);
  return Result;
}

/// Tarjan's algorithm, with a stack of its own because calls nest deeply.
/// llvm::scc_iterator cannot skip what an earlier search has finished.
void CallGraph::forEachComponent(
    const Function &Root, llvm::function_ref<bool(const Function &)> IsDone,
    llvm::function_ref<void(Component)> Visit) {
  struct Entry {
    const Function *F;
    std::vector<const Function *> Callees;
    size_t Position, Low;
  };
  constexpr size_t Closed = SIZE_MAX;
  std::vector<Entry> Path;
  std::vector<const Function *> Open;
  llvm::DenseMap<const Function *, size_t> Positions;
  auto Enter = [&](const Function &F) {
    Positions[&F] = Open.size();
    Path.push_back({&F, callees(F), Open.size(), Open.size()});
    Open.push_back(&F);
  };

  if (!IsDone(Root))
    Enter(Root);
  while (!Path.empty()) {
    Entry &Top = Path.back();
    if (!Top.Callees.empty()) {
      const Function *Callee = Top.Callees.back();
      Top.Callees.pop_back();
      if (auto Seen = Positions.find(Callee); Seen != Positions.end())
        Top.Low = std::min(Top.Low, Seen->second);
      else if (!IsDone(*Callee))
        Enter(*Callee);
      continue;
    }
    const size_t Position = Top.Position, Low = Top.Low;
    Path.pop_back();
    if (Low < Position) {
      Path.back().Low = std::min(Path.back().Low, Low);
      continue;
    }
    const Component Members = llvm::ArrayRef(Open).drop_front(Position);
    Visit(Members);
    for (const Function *Member : Members)
      Positions[Member] = Closed;
    Open.resize(Position);
  }
}

static Involvement involvementOf(const Instr &I) {
  if (I.is<op::Acquire, op::Release, op::Activate, op::Undo, op::Switch,
           op::Reset>())
    return Involvement::Lifetimes;
  const auto Mark = I.get<op::Mark>();
  return I.is<op::Status, op::HasFailed>() ||
                 (Mark && Mark->What == Event::Launch)
             ? Involvement::Calls
             : Involvement::None;
}

Involvement CallGraph::involvement(const Function &Definition) {
  auto Known = [&](const Function &F) -> std::optional<Involvement> {
    const std::scoped_lock Guard(Lock);
    auto Found = Involvements.find(&F);
    return Found == Involvements.end() ? std::nullopt
                                       : std::optional(Found->second);
  };
  forEachComponent(
      Definition, [&](const Function &F) { return Known(F).has_value(); },
      [&](Component Members) {
        Involvement Most = Involvement::None;
        for (const Function *F : Members) {
          for (const Instr &I : F->Code)
            Most = std::max(Most, involvementOf(I));
          for (const Function *Callee : callees(*F))
            Most = std::max(Most, Known(*Callee).value_or(Involvement::None));
        }
        const std::scoped_lock Guard(Lock);
        for (const Function *F : Members)
          Involvements[F] = Most;
      });
  return Known(Definition).value_or(Involvement::None);
}

const CallGraph::Files &CallGraph::reachedFiles(const Function &Definition) {
  auto Known = [&](const Function &F) {
    const std::scoped_lock Guard(Lock);
    return Reached.lookup(&F);
  };
  forEachComponent(
      Definition, [&](const Function &F) { return Known(F) != nullptr; },
      [&](Component Members) {
        Files All;
        for (const Function *F : Members) {
          const Unit &In = *F->Parent;
          llvm::append_values(All, groundOf(In.File),
                              groundOf(placeOf(*F).file()));
          for (const Function *Callee : callees(*F))
            if (const Files *Theirs = Known(*Callee))
              llvm::append_range(All, *Theirs);
        }
        llvm::sort(All);
        All.erase(llvm::unique(All), All.end());
        const std::scoped_lock Guard(Lock);
        const Files &Kept = *DistinctFiles.insert(std::move(All)).first;
        for (const Function *F : Members)
          Reached[F] = &Kept;
      });
  return *Known(Definition);
}

} // namespace cudaleak::flow
