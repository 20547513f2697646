// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Keeps live items, and the ledger's counts of them, in constant time each.

#include "runtime/preload/Tracker.h"
#include <algorithm>
#include <utility>

namespace cudaleak::runtime {

static bool isHandle(const Item &I) {
  return I.Origin->Head.Is == ledger::Kind::Held;
}

static bool isCapture(const Item &I) {
  return I.What->Name.ends_with("capture");
}

static bool contains(Tracker::Resources All, const ResourceEntry *One) {
  return std::ranges::find(All, One) != All.end();
}

Item *Tracker::open(const Item &New) {
  auto *Made = new Item(New);
  ++New.Origin->Total;
  OpenCaptures += isCapture(New);
  if (New.IsQuiet)
    return Made;
  ++New.Origin->Live;
  New.Origin->Bytes += New.Bytes;
  if ((Made->Owner = account()))
    Made->Owner->Items.insert(Made);
  return Made;
}

void Tracker::forgive(Item &Excused) {
  if (Excused.Owner)
    Excused.Owner->Items.erase(&Excused);
  Excused.Owner = nullptr;
  if (!std::exchange(Excused.IsQuiet, true)) {
    --Excused.Origin->Live;
    Excused.Origin->Bytes -= Excused.Bytes;
  }
}

void Tracker::close(Item *Old, const SiteRecord &By, bool IsSwept) {
  if (!Old->IsQuiet) {
    SiteRecord &Origin = *Old->Origin;
    Origin.Swept += IsSwept;
    Origin.SweptBytes += IsSwept ? Old->Bytes : 0;
    (IsSwept ? Origin.SweepDepth : Origin.ReleaseDepth) =
        sharedDepth(Origin, By);
    if (account() && account() != Old->Owner && isHandle(*Old))
      account()->OlderReleases.push_back(*Old);
  }
  OpenCaptures -= isCapture(*Old);
  forgive(*Old);
  delete Old;
}

void Tracker::insert(Item *New) {
  New->Next = std::exchange(Filed[New->Value], New);
}

Item *Tracker::extract(uint64_t Value, Resources Accepted) {
  auto Chain = Filed.find(Value);
  if (Chain == Filed.end())
    return nullptr;
  for (Item **Link = &Chain->second; *Link; Link = &(*Link)->Next) {
    Item *Found = *Link;
    if (Accepted.empty() ? isHandle(*Found) : contains(Accepted, Found->What)) {
      *Link = Found->Next;
      if (!Chain->second)
        Filed.erase(Chain);
      return Found;
    }
  }
  return nullptr;
}

void Tracker::sweep(uint64_t Context, const SiteRecord &By) {
  for (auto Chain = Filed.begin(); Chain != Filed.end();) {
    for (Item **Link = &Chain->second; *Link;) {
      Item *Candidate = *Link;
      if (Candidate->Context != Context) {
        Link = &Candidate->Next;
        continue;
      }
      *Link = Candidate->Next;
      if (isHandle(*Candidate))
        bury(*Candidate, By);
      close(Candidate, By, /*IsSwept=*/true);
    }
    Chain = Chain->second ? std::next(Chain) : Filed.erase(Chain);
  }
}

Tracker::Tombstone &Tracker::graveOf(uint64_t Value) {
  return Graves[Value * 0x9e3779b97f4a7c15 >> (64 - GraveBits)];
}

void Tracker::bury(const Item &Dead, const SiteRecord &By) {
  graveOf(Dead.Value) = {Dead.Value, Dead.What, Dead.Origin, &By};
}

const Tracker::Tombstone *Tracker::findReleased(uint64_t Value,
                                                Resources Accepted) {
  const Tombstone &Grave = graveOf(Value);
  return Grave.Value == Value && contains(Accepted, Grave.What) ? &Grave
                                                                : nullptr;
}

std::vector<Item *> &Tracker::activations() {
  // Unlike a thread's id, this is never reused.
  static constinit std::atomic<unsigned> Count;
  static constinit thread_local unsigned Serial = 0;
  if (!Serial)
    Serial = ++Count;
  return Threads[Serial];
}

} // namespace cudaleak::runtime
