// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Finds and lowers the files that are connected with the wanted ones.

#include "driver/UnitSet.h"
#include "ir/Symbols.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SetVector.h"

using namespace llvm;

namespace cudaleak::driver {

UnitSet::UnitSet(Session &Run, const model::Model &Model, const Inputs &Given)
    : Run(Run), Model(Model), Given(Given), Text(Run, Given.Commands) {
  for (auto [Command, Configuration] :
       zip_equal(Given.Commands, configurationsOf(Given.Commands)))
    Files[add(Command)].Configuration = Configuration;
}

size_t UnitSet::add(const CompileCommand &Command) {
  Files.push_back({&Command, targetOf(Command), 0, Files.size()});
  return Files.size() - 1;
}

Error UnitSet::lower(ArrayRef<size_t> Indices) {
  std::vector<size_t> New;
  std::vector<CompileCommand> Batch;
  for (size_t Index : Indices)
    if (!Files[Index].Result) {
      New.push_back(Index);
      Batch.push_back(*Files[Index].Command);
    }
  Expected<std::vector<Lowered>> Results = lowerAll(Run, Model, Batch);
  if (!Results)
    return Results.takeError();
  for (auto [Index, Result] : zip_equal(New, *Results))
    Files[Index].Result = std::move(Result);
  for (size_t Index : New)
    if (Error Failure = uniteIfNeeded(Index))
      return Failure;
  return Error::success();
}

/// A source in a unity file may count on those before it.
Error UnitSet::uniteIfNeeded(size_t Index) {
  const auto Unity = Given.Unities.find(Index);
  if (Unity == Given.Unities.end() || Files[Index].Result->Failure.empty())
    return Error::success();
  auto Whole = lowerAll(Run, Model, Unity->second);
  if (!Whole || !Whole->front().Failure.empty())
    return Whole.takeError();
  for (const auto &[Other, Its] : Given.Unities)
    if (Its == Unity->second) {
      Files[Other].Holder = Index;
      Files[Other].Result.emplace();
    }
  Files[Index].Result = std::move(Whole->front());
  return Error::success();
}

LinkTable UnitSet::link() const {
  std::vector<Member> Members;
  for (const File &Each : Files) {
    Member &Added = Members.emplace_back(
        Run.Files.realPath(Each.Command->Filename), Each.Target);
    if (const auto &Result = Each.Result; Result && Result->Unit)
      Added = {Added.File,   Each.Target,     Result->Source,
               Result->Unit, Result->Defined, Result->Shared};
    else if (Each.LooksLikeMain && !Result)
      Added.Defined = {hashBytes("main")};
    Added.Configuration = Each.Configuration;
  }
  return LinkTable(std::move(Members));
}

void UnitSet::guessMains() {
  for (const size_t Index : seq(Given.Commands.size()))
    Files[Index].LooksLikeMain =
        binary_search(Text.outlineOf(Index).Defines, hashBytes("main"));
}

/// The files that may define what \p For need and no lowered file defines, or
/// else those that may share a field or record with them.
std::set<size_t> UnitSet::findProviders(ArrayRef<size_t> For, Search Find,
                                        bool OnlyInterfaces) {
  const bool OfShared = Find == &TextIndex::users;
  const LinkTable Table = link();
  StringSet<> Names;
  std::vector<std::pair<size_t, StringRef>> Needs;
  for (const size_t From : For)
    for (const Need &Each : Files[From].Result->Needed)
      if (Each.IsShared == OfShared && (Each.IsInterface || !OnlyInterfaces) &&
          (Find != &TextIndex::hiddenDefiners ||
           !Table.definer(From, Each.Symbol))) {
        Names.insert(Each.Name);
        Needs.emplace_back(From, Each.Name);
      }
  std::set<size_t> Found;
  if (Names.empty())
    return Found;
  const TextIndex::Matches Providers = (Text.*Find)(Names);
  for (auto [From, Name] : Needs)
    if (auto Named = Providers.find(Name); Named != Providers.end())
      for (const size_t Other : Named->second.set_bits())
        if (!Found.contains(Other) && (OfShared ? Table.mayLink(From, Other)
                                                : Table.mayCall(From, Other)))
          Found.insert(Other);
  return Found;
}

Error UnitSet::lowerCallees(ArrayRef<size_t> Judged) {
  if (Judged.size() == Files.size())
    return Error::success();
  guessMains();
  // Its callers decide whether a failure ends the process. They, and who else
  // uses a field, matter only to a file that is judged.
  std::set<size_t> Next = findProviders(Judged, &TextIndex::users);
  for (const LinkTable Table = link(); const size_t Index : Judged) {
    Next.insert(Index);
    for (const size_t Other : Table.program(Index))
      Next.insert(Other);
  }
  for (std::set<size_t> Seen; !Next.empty();) {
    if (Error Failure = lower(to_vector(Next)))
      return Failure;
    std::vector<size_t> Newest;
    for (const size_t Index : std::exchange(Next, {}))
      if (Seen.insert(holder(Index)).second)
        Newest.push_back(holder(Index));
    for (const Search Find :
         {&TextIndex::definers, &TextIndex::hiddenDefiners}) {
      std::set<size_t> Found = findProviders(Newest, Find);
      if (Error Failure = lower(to_vector(Found)))
        return Failure;
      noteBrokenDefiners(Newest, Found);
      Next.merge(Found);
    }
    Next.merge(
        findProviders(Newest, &TextIndex::users, /*OnlyInterfaces=*/true));
    std::erase_if(Next,
                  [&](size_t Index) { return Seen.contains(holder(Index)); });
  }
  return Error::success();
}

void UnitSet::noteBrokenDefiners(ArrayRef<size_t> Callers,
                                 const std::set<size_t> &Candidates) {
  std::optional<LinkTable> Table;
  for (const size_t Index : Candidates) {
    if (Files[Index].Result->Failure.empty())
      continue;
    if (!Table)
      Table.emplace(link());
    const Outline &Names = Text.outlineOf(Index);
    for (const size_t From : Callers)
      for (const Need &Each : Files[From].Result->Needed)
        if (const std::optional<size_t> Definer =
                Table->definer(From, Each.Symbol);
            Definer ? *Definer == Index
                    : !Each.IsShared &&
                          binary_search(Names.Defines, hashBytes(Each.Name)))
          BrokenLinks.insert(Index);
  }
}

/// The files that call \p Of, directly or not.
Expected<std::vector<size_t>> UnitSet::lowerCallers(ArrayRef<size_t> Of) {
  SetVector<size_t> All(from_range, Of);
  for (size_t First = 0; First < All.size();) {
    const std::vector<size_t> Newest = All.getArrayRef().drop_front(First);
    First = All.size();
    StringSet<> Names;
    for (const size_t Callee : Newest)
      Names.insert_range(Files[Callee].Result->DefinedNames);
    const TextIndex::Matches Users = Text.users(Names);
    std::set<size_t> Candidates;
    for (const LinkTable Table = link(); const size_t Callee : Newest) {
      BitVector Named;
      for (const std::string &Name : Files[Callee].Result->DefinedNames)
        Named |= Users.lookup(Name);
      for (const size_t Caller : Named.set_bits())
        if (!All.contains(Caller) && Table.mayCall(Caller, Callee))
          Candidates.insert(Caller);
      // What `main` does before it runs the tests is part of each test.
      if (is_contained(Files[Callee].Result->DefinedNames, "main"))
        for (const size_t Test : seq(Given.Commands.size()))
          if (!Files[Test].Target.empty() &&
              Files[Test].Target == Files[Callee].Target)
            Candidates.insert(Test);
    }
    if (Error Failure = lower(to_vector(Candidates)))
      return Failure;
    for (const size_t Candidate : Candidates)
      if (!Files[Candidate].Result->Failure.empty())
        BrokenLinks.insert(Candidate);
    for (const LinkTable Table = link(); const size_t Candidate : Candidates)
      if (const size_t Caller = holder(Candidate);
          any_of(Files[Caller].Result->Needed, [&](const Need &Each) {
            const auto Definer = Table.definer(Caller, Each.Symbol);
            return (Definer && All.contains(*Definer)) ||
                   (Each.IsInterface &&
                    any_of(Table.sharers(Caller, Each.Symbol),
                           [&](size_t Other) { return All.contains(Other); }));
          }))
        All.insert(Caller);
  }
  return All.getArrayRef().drop_front(Of.size()).vec();
}

/// The files that may fill a field of a record that the roots, or their
/// callers, may be the ones to tear down.
Expected<std::vector<size_t>> UnitSet::lowerOwners(ArrayRef<size_t> Roots,
                                                   ArrayRef<size_t> Callers) {
  const LinkTable Table = link();
  std::set<size_t> Candidates;
  for (const size_t Index : concat<const size_t>(Roots, Callers)) {
    const auto Unit = Files[Index].Result->load(Run.Store);
    if (!Unit)
      continue;
    const bool IsRoot = is_contained(Roots, Index);
    if (IsRoot)
      RootGrounds.push_back(ir::groundOf(Table.members()[Index].File));
    std::vector<std::string> Headers;
    for (const ir::Owner &Each : ir::handledOwners(*Unit, [&](StringRef In) {
           return !IsRoot || In == Table.members()[Index].File ||
                  Given.Named.contains(In.str());
         })) {
      Headers.push_back(Each.File);
      if (IsRoot)
        RootGrounds.push_back(Each.Id);
    }
    for (const BitVector Readers = Text.readersOf(Headers);
         const size_t Other : Readers.set_bits())
      if (!Candidates.contains(Other) && Table.mayLink(Other, Index))
        Candidates.insert(Other);
  }
  for (const std::string &File : Given.Named)
    RootGrounds.push_back(ir::groundOf(File));
  if (Error Failure = lower(to_vector(Candidates)))
    return Failure;
  std::vector<size_t> Owners;
  for (const size_t Candidate : Candidates)
    if (any_of(Files[holder(Candidate)].Result->Needed,
               [](const Need &Each) { return Each.IsShared; }))
      Owners.push_back(holder(Candidate));
  return Owners;
}

Expected<std::vector<size_t>> UnitSet::lowerDependents(ArrayRef<size_t> Roots) {
  if (Roots.size() == Files.size())
    return std::vector<size_t>();
  guessMains();
  std::vector<size_t> Callers, Owners;
  if (Error Failure = lower(Given.Includers))
    return Failure;
  SetVector<size_t> Callees(from_range, Roots);
  for (const size_t Index : Given.Includers)
    Callees.insert(holder(Index));
  if (Error Failure = lowerCallers(Callees.getArrayRef()).moveInto(Callers))
    return Failure;
  append_range(Callers, drop_begin(Callees, Roots.size()));
  if (Error Failure = lowerOwners(Roots, Callers).moveInto(Owners))
    return Failure;
  std::set<size_t> All(Callers.begin(), Callers.end());
  All.insert(Owners.begin(), Owners.end());
  // A callee's leak matters if the roots go on after its failure.
  for (const LinkTable Table = link(); const size_t Root : Roots)
    for (const size_t Other : Table.program(Root))
      All.insert(Other);
  if (Error Failure = lower(to_vector(All)))
    return Failure;
  SetVector<size_t> Result;
  for (const size_t Index : All)
    if (!is_contained(Roots, holder(Index)))
      Result.insert(holder(Index));
  return Result.getArrayRef().vec();
}

} // namespace cudaleak::driver
