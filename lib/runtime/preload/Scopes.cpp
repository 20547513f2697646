// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// The per-test checks behind cudaleak/scope.h.

#include "cudaleak/scope.h"
#include "runtime/preload/Contexts.h"
#include "runtime/preload/Descriptors.h"
#include "runtime/preload/Locator.h"
#include "runtime/preload/Tracker.h"
#include <algorithm>
#include <map>
#include <utility>

using namespace cudaleak::runtime;
using ledger::Kind;

// NOLINTNEXTLINE(readability-identifier-naming)
struct cudaleak_scope : Account {
  bool IsRunning = false;
  /// As they were when the scope last started to run.
  uint64_t StartContext = 0;
  Descriptors Seen;
  /// Opened while it was the innermost scope, and open when last looked at.
  Descriptors Opened;
  /// How many descriptors it closed without having opened them.
  size_t ClosedOlder = 0;
  std::string Report;
};

using Scope = cudaleak_scope;

namespace {

struct Tally {
  uint64_t Count = 0, Bytes = 0;
};

/// Ordered as the sites were first reached.
using Tallies = std::map<const SiteRecord *, Tally>;

} // namespace

static Scope *innermost() {
  std::scoped_lock Guard(tracker().Lock);
  return static_cast<Scope *>(tracker().account());
}

/// Descriptors are not seen as they open, so they are listed whenever the
/// innermost scope changes, and the changes go to the one that was innermost.
static Descriptors settleDescriptors() {
  Descriptors Now = programDescriptors();
  if (Scope *S = innermost()) {
    for (const Descriptor &D : Now)
      if (!S->Seen.contains(D))
        S->Opened.insert(D);
    for (const Descriptor &D : S->Seen)
      S->ClosedOlder += !Now.contains(D) && !S->Opened.erase(D);
    S->Seen = Now;
  }
  return Now;
}

static void setRunning(Scope *S, bool IsRunning) {
  if (std::exchange(S->IsRunning, IsRunning) == IsRunning)
    return;
  // The unwinder opens a pipe of its own when it is first used.
  Stack(__builtin_return_address(0)).frames();
  Descriptors Now = settleDescriptors();
  if (IsRunning)
    S->StartContext = currentContext();
  else
    S->Seen.clear();
  std::scoped_lock Guard(tracker().Lock);
  if (IsRunning)
    tracker().Accounts.push_back(S);
  else
    std::erase(tracker().Accounts, S);
  if (Account *Top = tracker().account())
    static_cast<Scope *>(Top)->Seen = std::move(Now);
}

static Scope *begin() {
  auto *S = new Scope;
  setRunning(S, true);
  return S;
}

/// Waiting would invalidate a capture, which is reported if it is a leak.
static void waitForDevice() {
  std::vector<uint64_t> Created;
  {
    std::scoped_lock Guard(tracker().Lock);
    if (tracker().OpenCaptures)
      return;
    Created.assign(tracker().Contexts.begin(), tracker().Contexts.end());
  }
  synchronize(std::move(Created));
}

static std::string describe(const SiteRecord &S, Tally Amount = {1}) {
  std::string Text = books().text(S.Noun);
  if (Amount.Bytes)
    Text = std::to_string(Amount.Bytes) + " bytes of " + Text;
  if (Amount.Count > 1)
    Text += " (" + std::to_string(Amount.Count) + " times)";
  return Text + " from '" + books().text(S.Callee) + "' at " + locate(S);
}

/// Each line of a report is worded from these, with the tracker unlocked.
static void gather(Scope &S, unsigned What, Tallies &Held, Tallies &Older,
                   std::vector<const SiteRecord *> &Faulty) {
  std::scoped_lock Guard(tracker().Lock);
  std::map<std::string_view, int64_t> Growth;
  for (const Item *I : S.Items)
    ++Growth[I->What->Noun];
  for (const Item &I : S.OlderReleases)
    --Growth[I.What->Noun];
  auto Add = [](Tallies &To, const Item &I) {
    ++To[I.Origin].Count;
    To[I.Origin].Bytes += I.Bytes;
  };
  for (const Item *I : S.Items)
    if (What & CUDALEAK_LEAKS && I->Origin->Head.Is != Kind::Switched &&
        (!(What & CUDALEAK_NET) || Growth[I->What->Noun] > 0))
      Add(Held, *I);
  if (!(What & CUDALEAK_RELEASES))
    return;
  for (const Item &I : S.OlderReleases)
    Add(Older, I);
  std::ranges::copy_if(S.FaultyReleases, std::back_inserter(Faulty),
                       [](const SiteRecord *Each) { return Each->Live > 0; });
}

static const char *check(Scope *S, unsigned What) {
  waitForDevice();
  Descriptors Now = settleDescriptors();
  Tallies Held, Older;
  std::vector<const SiteRecord *> Faulty;
  gather(*S, What, Held, Older, Faulty);

  std::string Lines;
  for (const auto &[Origin, Amount] : Held)
    Lines += (Origin->Head.Is == Kind::Held ? "leaked " : "left active: ") +
             describe(*Origin, Amount) + "\n";
  const Item &Set = S->SetContext;
  if (What & CUDALEAK_LEAKS && Set.Value && Set.Value != S->StartContext &&
      Set.Value == currentContext())
    Lines += "left active: " + describe(*Set.Origin) + "\n";
  for (const auto &[Origin, Amount] : Older)
    Lines +=
        "released what it did not acquire: " + describe(*Origin, Amount) + "\n";
  for (const SiteRecord *Each : Faulty)
    Lines += (Each->Head.Is == Kind::Mismatch ? "mismatched release of "
                                              : "double release of ") +
             describe(*Each) + "\n";

  std::erase_if(S->Opened,
                [&](const Descriptor &D) { return !Now.contains(D); });
  if (What & CUDALEAK_DESCRIPTORS &&
      (!(What & CUDALEAK_NET) || S->Opened.size() > S->ClosedOlder))
    for (const Descriptor &D : S->Opened)
      Lines += "leaked file descriptor " + std::to_string(D.Number) + " (" +
               D.Target + ")\n";
  S->Report = std::move(Lines);
  return S->Report.c_str();
}

static void forgive(Scope *S) {
  settleDescriptors();
  S->Opened.clear();
  // What a test leaks because of an injected failure is the very thing sought.
  if (books().header().Failed)
    return;
  std::scoped_lock Guard(tracker().Lock);
  for (Item *I : std::exchange(S->Items, {}))
    tracker().forgive(*I);
  S->SetContext = {};
}

static void end(Scope *S) {
  setRunning(S, false);
  {
    std::scoped_lock Guard(tracker().Lock);
    for (Item *I : S->Items)
      I->Owner = nullptr;
  }
  delete S;
}

static const char *checkGrowth(Scope *S, void (*Body)(void *), void *Data) {
  constexpr int WarmUps = 2, Runs = 3;
  for (int I = 0; I < WarmUps; ++I)
    Body(Data);
  waitForDevice();
  Scope *Measured = begin();
  // Unrolled, the runs would have different stacks.
#pragma GCC unroll 1
  for (int I = 0; I < Runs; ++I)
    Body(Data);
  S->Report =
      check(Measured, CUDALEAK_LEAKS | CUDALEAK_DESCRIPTORS | CUDALEAK_NET);
  forgive(Measured);
  end(Measured);
  forgive(S);
  return S->Report.c_str();
}

extern "C" {
// NOLINTNEXTLINE(readability-identifier-naming)
[[gnu::visibility("default")]] extern const cudaleak_api cudaleak_api_v1 = {
    begin,
    [](Scope *S) { setRunning(S, false); },
    [](Scope *S) { setRunning(S, true); },
    check,
    forgive,
    end,
    checkGrowth};
}
