// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// A greedy choice of preambles, with bytes of source as the measure of cost.

#include "project/PreamblePlan.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace cudaleak::project {

/// Precompiling headers costs this many parses of them, and a fixed amount.
constexpr double BuildFactor = 1.5, BuildBytes = 250e3;
/// What one more link in a chain of preambles costs each file that loads it.
constexpr double LinkBytes = 40e3;

unsigned PreamblePlanner::intern(const SystemHeader &Header) {
  auto [It, IsNew] = Indices.try_emplace(Header.Identity, Identities.size());
  if (IsNew) {
    Identities.push_back(Header.Identity);
    Sizes.push_back(Header.Size);
  }
  return It->second;
}

void PreamblePlanner::addFile(size_t File, const Includes &Scan,
                              unsigned Parses) {
  std::vector<unsigned> Own;
  for (const SystemHeader &Header : Scan.Headers)
    Own.push_back(intern(Header));
  Member &Added = Members.emplace_back(File, Parses);
  Added.Headers.resize(Identities.size());
  for (unsigned Index : Own)
    Added.Headers.set(Index);

  for (const RootHeader &Each : Scan.Roots) {
    BitVector Closure(Identities.size());
    Hash Contents = hashOf(Each.Spelling);
    for (uint32_t Index : Each.Closure) {
      Closure.set(Own[Index]);
      Contents += Scan.Headers[Index].Identity;
    }
    RootsByContents.try_emplace(Contents, Each.Spelling,
                                Scan.Headers[Each.Closure.front()].Identity,
                                std::move(Closure), Each.IsForced);
  }
}

std::optional<BitVector> PreamblePlanner::toBits(ArrayRef<Hash> Headers) const {
  BitVector Bits(Identities.size());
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
    Bytes += Sizes[Index];
  return Bytes;
}

PreamblePlanner::Branch
PreamblePlanner::evaluate(std::vector<const Member *> Users, BitVector Shared,
                          const BitVector &Covered) const {
  Branch Result{std::move(Users), std::move(Shared), Covered};
  for (unsigned Index : Result.Roots.set_bits())
    Result.Headers |= Roots[Index]->Closure;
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
    if (Candidate->Closure.subsetOf(Trunk.Headers))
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
    if (Candidate->IsForced && WillBeKept && Trunk.Headers.none()) {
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
  return Best;
}

void PreamblePlanner::grow(PreamblePlan &Plan, std::optional<size_t> Base,
                           Branch Trunk) const {
  for (Branch Next; (Next = bestBranch(Trunk)).Gain > 0;) {
    PlannedPreamble Added{0, Base, Next.Members.front()->File};
    for (unsigned Index : Next.Roots.set_bits())
      if (!Roots[Index]->Closure.subsetOf(Trunk.Headers))
        Added.Roots[Roots[Index]->Identity] = Roots[Index]->Spelling;
    for (unsigned Index : Next.Headers.set_bits())
      Added.Headers.push_back(Identities[Index]);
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
  for (const auto &[Contents, Each] : RootsByContents)
    Roots.push_back(&Each);
  sort(Members,
       [](const Member &A, const Member &B) { return A.File < B.File; });
  Branch Rest;
  for (Member &Each : Members) {
    for (const Root *Candidate : Roots)
      Each.Roots.push_back(Candidate->Closure.subsetOf(Each.Headers));
    Rest.Members.push_back(&Each);
  }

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
