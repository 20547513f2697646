// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// What the process holds and has left active, by identity.

#ifndef CUDALEAK_RUNTIME_PRELOAD_TRACKER_H
#define CUDALEAK_RUNTIME_PRELOAD_TRACKER_H

#include "runtime/preload/Books.h"
#include <array>
#include <unordered_set>
#include <vector>

namespace cudaleak::runtime {

struct Account;

/// A live handle, an open activation, or a switch that is not yet restored.
struct Item {
  const ResourceEntry *What;
  SiteRecord *Origin;
  /// The handle, the activation's key, or the value to restore.
  uint64_t Value = 0;
  uint64_t Bytes = 0;
  /// The context whose end takes it along, or zero.
  uint64_t Context = 0;
  /// It is left out of the ledger and of every per-test check.
  bool IsQuiet = false;
  Account *Owner = nullptr;
  /// An older item with the same value.
  Item *Next = nullptr;
};

/// What happened while it was the innermost open account: one test's share.
struct Account {
  std::unordered_set<Item *> Items;
  /// Copies of the items that it released without having acquired them.
  std::vector<Item> OlderReleases;
  std::vector<const SiteRecord *> FaultyReleases;
  /// The last context that was set other than to restore a saved one.
  Item SetContext{};
};

/// Callers hold Lock, and never across a call to CUDA or the unwinder.
class Tracker {
public:
  using Resources = std::span<const ResourceEntry *const>;

  struct Tombstone {
    uint64_t Value;
    const ResourceEntry *What;
    const SiteRecord *Acquired, *Released;
  };

  /// Counts a new item, which the caller has to file.
  Item *open(const Item &New);
  /// \p IsSwept says that nothing released or undid this item in particular.
  void close(Item *Old, const SiteRecord &By, bool IsSwept = false);
  /// Takes an item out of every count, though it stays live.
  void forgive(Item &Excused);

  /// Files an item under its value.
  void insert(Item *New);
  /// Unfiles the newest item with that value that is one of \p Accepted, or
  /// with none of those given, any handle.
  Item *extract(uint64_t Value, Resources Accepted);
  /// Closes everything that belongs to \p Context.
  void sweep(uint64_t Context, const SiteRecord &By);

  void bury(const Item &Dead, const SiteRecord &By);
  /// Null, too, for a release so long ago that another has displaced it.
  const Tombstone *findReleased(uint64_t Value, Resources Accepted);
  void forgetReleased(uint64_t Value) { graveOf(Value) = {}; }

  /// The calling thread's activations and switches, innermost last.
  std::vector<Item *> &activations();
  Account *account() { return Accounts.empty() ? nullptr : Accounts.back(); }

  std::mutex Lock;
  std::vector<Account *> Accounts;
  /// The contexts that the program has created and not destroyed.
  std::unordered_set<uint64_t> Contexts;
  unsigned OpenCaptures = 0;

private:
  static constexpr unsigned GraveBits = 14;
  Tombstone &graveOf(uint64_t Value);

  std::unordered_map<uint64_t, Item *> Filed;
  std::unordered_map<unsigned, std::vector<Item *>> Threads;
  std::array<Tombstone, 1U << GraveBits> Graves{};
};

inline Tracker &tracker() { return perProcess<Tracker>(); }

} // namespace cudaleak::runtime

#endif // CUDALEAK_RUNTIME_PRELOAD_TRACKER_H
