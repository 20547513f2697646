// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Decides which file's definition a call reaches.

#include "project/link/Linking.h"
#include "support/Paths.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

using namespace llvm;

namespace cudaleak::project {

static constexpr size_t MaxProgramFiles = 32;

static bool definesMain(const Member &Each) {
  static const Hash Main = hashBytes("main");
  return binary_search(Each.Defined, Main);
}

std::vector<Hash> hashSymbols(ArrayRef<std::string> Symbols) {
  std::vector<Hash> Hashes;
  transform(Symbols, std::back_inserter(Hashes), hashBytes);
  sort(Hashes);
  return Hashes;
}

LinkTable::LinkTable(std::vector<Member> All) : Members(std::move(All)) {
  auto Order = to_vector(seq(Members.size()));
  sort(Order, [&](size_t A, size_t B) {
    return std::tie(Members[A].File, Members[A].Target,
                    Members[A].Configuration) <
           std::tie(Members[B].File, Members[B].Target,
                    Members[B].Configuration);
  });
  std::map<std::pair<StringRef, StringRef>, unsigned> Last;
  for (size_t Index : Order)
    Last[{Members[Index].File, Members[Index].Target}] =
        Members[Index].Configuration;
  for (const Member &Each : Members)
    LastConfiguration.push_back(Last[{Each.File, Each.Target}]);
  for (size_t Index : Order) {
    const Member &Each = Members[Index];
    if (!Each.Target.empty() && definesMain(Each))
      Programs.insert(Each.Target);
    Targets[{Each.Target, Each.Configuration}].push_back(Index);
    for (Hash Symbol : Each.Defined)
      Definers[Symbol].push_back(Index);
    for (Hash Symbol : Each.Shared)
      Sharers[Symbol].push_back(Index);
  }
}

bool LinkTable::suits(size_t A, size_t B) const {
  return Members[B].Configuration ==
         std::min(Members[A].Configuration, LastConfiguration[B]);
}

bool LinkTable::inSameTarget(size_t A, size_t B) const {
  return !Members[A].Target.empty() && Members[A].Target == Members[B].Target &&
         (suits(A, B) || suits(B, A));
}

bool LinkTable::isInProgram(size_t Index) const {
  return definesMain(Members[Index]) ||
         Programs.contains(Members[Index].Target);
}

ArrayRef<size_t> LinkTable::program(size_t From) const {
  const std::string &Target = Members[From].Target;
  ArrayRef<size_t> All = Targets.at({Target, Members[From].Configuration});
  return Programs.contains(Target) && All.size() <= MaxProgramFiles
             ? All
             : ArrayRef<size_t>();
}

bool LinkTable::mayLink(size_t A, size_t B) const {
  if (A == B || inSameTarget(A, B))
    return true;
  if (Members[A].File == Members[B].File || (isInProgram(A) && isInProgram(B)))
    return false;
  // A linker would reject two definitions of one symbol.
  return none_of(Members[A].Defined, [&](Hash Symbol) {
    return binary_search(Members[B].Defined, Symbol);
  });
}

bool LinkTable::mayCall(size_t From, size_t To) const {
  // A library is linked into many programs, so it calls into none of them.
  return inSameTarget(From, To) ||
         (!Programs.contains(Members[To].Target) && mayLink(From, To));
}

std::optional<size_t> LinkTable::definer(size_t From, Hash Symbol) const {
  auto Found = Definers.find(Symbol);
  if (Found == Definers.end())
    return std::nullopt;
  if (binary_search(Members[From].Defined, Symbol))
    return From;

  std::vector<size_t> Best;
  auto Pick = [&](auto IsCandidate) {
    if (Best.empty())
      copy_if(Found->second, std::back_inserter(Best), IsCandidate);
  };
  Pick([&](size_t Other) {
    return inSameTarget(From, Other) && suits(From, Other);
  });
  Pick(
      [&](size_t Other) { return mayCall(From, Other) && suits(From, Other); });
  Pick([&](size_t Other) { return mayCall(From, Other); });
  if (Best.empty())
    return std::nullopt;

  // Without targets, folders are what keeps programs apart.
  if (Members[From].Target.empty()) {
    auto Depth = [&](size_t Other) {
      return commonDepth(Members[From].File, Members[Other].File);
    };
    unsigned Deepest = *max_element(map_range(Best, Depth));
    erase_if(Best, [&](size_t Other) { return Depth(Other) < Deepest; });
  }
  // One file may be built twice, as for a static and a shared library.
  if (Members[Best.front()].File != Members[Best.back()].File)
    return std::nullopt;
  return Best.front();
}

std::vector<size_t> LinkTable::sharers(size_t From, Hash Symbol) const {
  std::vector<size_t> Result;
  if (auto Found = Sharers.find(Symbol); Found != Sharers.end())
    copy_if(Found->second, std::back_inserter(Result),
            [&](size_t Other) { return mayLink(From, Other); });
  return Result;
}

const ir::Unit *TableLinker::unit(size_t Index) {
  const std::scoped_lock Guard(Lock);
  auto [It, IsNew] = Units.try_emplace(Index);
  if (IsNew && (It->second = Load(Index)))
    Indices[It->second.get()] = Index;
  return It->second.get();
}

size_t TableLinker::indexOf(const ir::Unit &Unit) {
  const std::scoped_lock Guard(Lock);
  return Indices.at(&Unit);
}

const ir::Unit *TableLinker::definer(const ir::Unit &From, StringRef Symbol) {
  std::optional<size_t> Index = Table.definer(indexOf(From), hashBytes(Symbol));
  return Index ? unit(*Index) : nullptr;
}

std::vector<const ir::Unit *> TableLinker::sharers(const ir::Unit &From,
                                                   StringRef Symbol) {
  std::vector<const ir::Unit *> Result;
  for (size_t Index : Table.sharers(indexOf(From), hashBytes(Symbol)))
    if (const ir::Unit *Loaded = unit(Index))
      Result.push_back(Loaded);
  return Result;
}

std::vector<const ir::Unit *> TableLinker::program(const ir::Unit &From) {
  std::vector<const ir::Unit *> Result;
  for (size_t Index : Table.program(indexOf(From)))
    if (!Result.emplace_back(unit(Index)))
      return {};
  return Result;
}

} // namespace cudaleak::project
