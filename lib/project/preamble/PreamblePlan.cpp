// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// A greedy choice of preambles, with bytes of source as the measure of cost.

#include "project/preamble/PreamblePlan.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

using namespace llvm;

namespace cudaleak::project {

/// Precompiling headers costs this many parses of them, and a fixed amount.
constexpr double BuildFactor = 1.5, BuildBytes = 700e3;
/// Much of a system header is comments, and bodies that are skipped.
constexpr double ProjectFactor = 3;
/// What one more link in a chain of preambles costs each file that loads it.
constexpr double LinkBytes = 40e3;

unsigned PreamblePlanner::intern(const Header &Read) {
  auto [It, IsNew] = Indices.try_emplace(Read.Identity, Nodes.size());
  if (IsNew)
    Nodes.push_back({Read.Identity, Read.Size, Read.Path.empty()});
  Node &Known = Nodes[It->second];
  Known.IsForced |= Read.IsForced;
  if (Known.Spelling.empty())
    Known.Spelling = Read.Spelling;
  return It->second;
}

void PreamblePlanner::addFile(size_t File, const Includes &Scan,
                              unsigned Parses) {
  std::vector<unsigned> Own;
  Own.reserve(Scan.Headers.size());
  for (const Header &Read : Scan.Headers)
    Own.push_back(intern(Read));
  Member &Added = Members.emplace_back(File, Parses);
  Added.Headers.resize(Nodes.size());
  Added.Spelled.resize(Nodes.size());
  for (auto [Index, Read] : zip_equal(Own, Scan.Headers)) {
    Added.Spelled[Index] = !Read.Spelling.empty();
    Added.Headers.set(Index);
    for (uint32_t Needed : Read.Needs)
      if (!is_contained(Nodes[Index].Needs, Own[Needed]))
        Nodes[Index].Needs.push_back(Own[Needed]);
  }
}

void PreamblePlanner::findRoots() {
  // The order in which workers answered must not show in the plan.
  auto Order = to_vector(seq<unsigned>(Nodes.size()));
  sort(Order, [&](unsigned A, unsigned B) {
    return Nodes[A].Identity < Nodes[B].Identity;
  });
  for (unsigned Index : Order) {
    if (Nodes[Index].Spelling.empty())
      continue;
    BitVector Needed(Nodes.size());
    for (std::vector<unsigned> Work{Index}; !Work.empty();) {
      unsigned Next = Work.back();
      Work.pop_back();
      if (!Needed[Next])
        append_range(Work, Nodes[Next].Needs);
      Needed.set(Next);
    }
    // A header that it needs may read in several ways, one for each file.
    DenseMap<BitVector, size_t> Variants;
    for (Member &Each : Members) {
      // Some system headers show only a part of themselves to other headers.
      if (!Each.Spelled[Index] && !Needed.subsetOf(Each.Headers))
        continue;
      BitVector Closure = Needed;
      Closure &= Each.Headers;
      auto [It, IsNew] = Variants.try_emplace(Closure, Roots.size());
      if (IsNew)
        Roots.push_back({Index, Closure,
                         all_of(Closure.set_bits(),
                                [&](auto I) { return Nodes[I].IsSystem; })});
      Each.Roots.resize(Roots.size());
      Each.Roots.set(It->second);
    }
  }
  for (Member &Each : Members)
    Each.Roots.resize(Roots.size());
}

std::optional<BitVector> PreamblePlanner::toBits(ArrayRef<Hash> Headers) const {
  BitVector Bits(Nodes.size());
  for (Hash Identity : Headers) {
    auto Found = Indices.find(Identity);
    if (Found == Indices.end())
      return std::nullopt;
    Bits.set(Found->second);
  }
  return Bits;
}

double PreamblePlanner::weigh(const BitVector &Headers) const {
  double Bytes = 0;
  for (unsigned Index : Headers.set_bits())
    Bytes += Nodes[Index].Size * (Nodes[Index].IsSystem ? 1 : ProjectFactor);
  return Bytes;
}

PreamblePlanner::Branch
PreamblePlanner::evaluate(std::vector<const Member *> Users, BitVector Shared,
                          const BitVector &Covered) const {
  Branch Result{std::move(Users), std::move(Shared), Covered};
  for (unsigned Index : Result.Roots.set_bits())
    if (!Result.Headers[Roots[Index].Index])
      Result.Headers |= Roots[Index].Closure;
  double Parses = 0, Bytes = weigh(BitVector(Result.Headers).reset(Covered));
  for (const Member *User : Result.Members)
    Parses += User->Parses;
  Result.Gain = Parses * (Bytes - LinkBytes) - BuildFactor * Bytes - BuildBytes;
  return Result;
}

/// Tries, for each root, the members that have it and all that they share.
PreamblePlanner::Branch PreamblePlanner::bestBranch(const Branch &Trunk) const {
  Branch Best;
  DenseSet<BitVector> Tried;
  for (auto [Index, Candidate] : enumerate(Roots)) {
    if (Trunk.Headers[Candidate.Index])
      continue;
    std::vector<const Member *> Users;
    BitVector Shared(Roots.size(), true);
    for (const Member *Each : Trunk.Members)
      if (Each->Roots[Index]) {
        Users.push_back(Each);
        Shared &= Each->Roots;
      }
    if (Users.empty())
      continue;
    // Every CUDA file starts with the same prelude, so any later run gains
    // from a preamble that holds nothing else.
    if (Nodes[Candidate.Index].IsForced && WillBeKept && Trunk.Headers.none()) {
      Best = evaluate(Users, Shared.reset().set(Index), Trunk.Headers);
      Best.Gain = 1;
      return Best;
    }
    if (!Tried.insert(Shared).second)
      continue;
    Branch Next = evaluate(std::move(Users), Shared, Trunk.Headers);
    if (Next.Gain > Best.Gain)
      Best = std::move(Next);
  }
  if (Best.Gain <= 0)
    return Best;

  // System headers get a layer of their own, which outlasts edits to others.
  BitVector System = Best.Roots;
  for (unsigned Index : Best.Roots.set_bits())
    System[Index] = Roots[Index].IsAllSystem;
  Branch Layer = evaluate(Best.Members, System, Trunk.Headers);
  if (Layer.Gain > 0)
    return Layer;
  return Best;
}

void PreamblePlanner::grow(PreamblePlan &Plan, std::optional<size_t> Base,
                           Branch Trunk) const {
  for (Branch Next; (Next = bestBranch(Trunk)).Gain > 0;) {
    PlannedPreamble Added{0, Base, Next.Members.front()->File};
    for (unsigned Index : Next.Roots.set_bits())
      if (unsigned Top = Roots[Index].Index; !Trunk.Headers[Top])
        Added.Roots[Nodes[Top].Identity] = Nodes[Top].Spelling;
    for (unsigned Index : Next.Headers.set_bits())
      Added.Headers.push_back(Nodes[Index].Identity);
    sort(Added.Headers);
    Added.Key = hashOf(Base ? Plan.Preambles[*Base].Key : Seed, Added.Headers);
    Plan.Preambles.push_back(std::move(Added));

    DenseSet<const Member *> Taken(from_range, Next.Members);
    erase_if(Trunk.Members, [&](const Member *M) { return Taken.contains(M); });
    grow(Plan, Plan.Preambles.size() - 1, std::move(Next));
  }
  if (Base)
    for (const Member *Each : Trunk.Members)
      Plan.OfFile[Each->File] = *Base;
}

void PreamblePlanner::plan(PreamblePlan &Plan, ArrayRef<PlannedPreamble> Cached,
                           function_ref<bool(Hash)> IsIntact, Hash KeySeed,
                           bool Kept) {
  Seed = KeySeed;
  WillBeKept = Kept;
  sort(Members,
       [](const Member &A, const Member &B) { return A.File < B.File; });
  Branch Rest{.Headers = BitVector(Nodes.size())};
  for (Member &Each : Members) {
    Each.Headers.resize(Nodes.size());
    Each.Spelled.resize(Nodes.size());
    Rest.Members.push_back(&Each);
  }
  findRoots();

  // Each file starts from the largest preamble that exists and suits it.
  std::vector<std::pair<Branch, const PlannedPreamble *>> Existing;
  for (const PlannedPreamble &Each : Cached)
    if (std::optional<BitVector> Headers = toBits(Each.Headers))
      Existing.push_back({{{}, {}, *Headers, weigh(*Headers)}, &Each});
  sort(Existing, [](const auto &A, const auto &B) {
    return A.first.Gain > B.first.Gain;
  });
  for (auto &[Trunk, Preamble] : Existing) {
    auto Suits = [&](const Member *Each) {
      return Trunk.Headers.subsetOf(Each->Headers);
    };
    copy_if(Rest.Members, std::back_inserter(Trunk.Members), Suits);
    if (Trunk.Members.empty() || !IsIntact(Preamble->Key))
      continue;
    erase_if(Rest.Members, Suits);
    Plan.Preambles.push_back(*Preamble);
    grow(Plan, Plan.Preambles.size() - 1, std::move(Trunk));
  }
  grow(Plan, std::nullopt, std::move(Rest));
}

} // namespace cudaleak::project
