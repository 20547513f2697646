// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// The order of a call's effects, and those that concern handles.

#include "runtime/preload/Contexts.h"
#include "runtime/preload/Observation.h"
#include <cuda_runtime_api.h>

namespace cudaleak::runtime {

using ledger::Kind;

/// Smaller handles are counters, which several resources hand out alike.
static constexpr uint64_t LowestAddress = 1 << 16;

SiteRecord &Observation::site(Kind Is, const ResourceEntry *What) {
  return books().site(Where, {Is, Callee.Name, What ? What->Noun : ""});
}

void Observation::before() {
  for (const ClauseEntry &E : Callee.Clauses) {
    if (E.Does == ClauseEntry::Release)
      beginRelease(E);
    else if (E.Does == ClauseEntry::Undo)
      undo(E);
    else if (E.Does == ClauseEntry::Switch)
      SwitchValue = C.read(E.On);
    else if (E.Does == ClauseEntry::Reset)
      ResetContext = contextToReset();
  }
}

void Observation::after() {
  bool Succeeded = !Callee.Failure || C.status() == 0;
  for (const ClauseEntry &E : Callee.Clauses) {
    if (E.Does == ClauseEntry::Release)
      endRelease(E);
    else if (!Succeeded)
      continue;
    else if (E.Does == ClauseEntry::Acquire)
      acquire(E);
    else if (E.Does == ClauseEntry::Activate)
      activate(E);
    else if (E.Does == ClauseEntry::Save || E.Does == ClauseEntry::Switch)
      flip(E);
  }
  if (ResetContext && Succeeded) {
    SiteRecord &By = site(Kind::Release);
    std::scoped_lock Guard(tracker().Lock);
    tracker().sweep(ResetContext, By);
  }
}

uint64_t Observation::contextToReset() const {
  if (Callee.Clauses.front().Does == ClauseEntry::Release)
    return C.read(Callee.Clauses.front().On);
  if (Callee.Api != Family::Runtime)
    return primaryContext(static_cast<int>(C.word(0)));
  // Under a context that is not the primary one, neither of them is reset.
  uint64_t Primary = primaryContext(currentDevice());
  uint64_t Current = currentContext();
  return !Current || Current == Primary ? Primary : 0;
}

void Observation::acquire(const ClauseEntry &E) {
  const ResourceEntry *What = E.Resources.front();
  Item New{What, &site(Kind::Held, What), 0, C.bytes(E),
           What->FreedByReset ? currentContext() : 0};
  Tracker &T = tracker();
  std::scoped_lock Guard(T.Lock);
  for (unsigned I = 0; I < C.count(E.On); ++I) {
    New.Value = C.read(E.On, I);
    if (New.Value == static_cast<uint64_t>(What->Null))
      continue;
    T.forgetReleased(New.Value);
    // Under capture this adds a node, which allocates at each launch.
    if (T.OpenCaptures && What->Name.ends_with("stream-ordered-memory"))
      continue;
    // A handle that is given out again has been released out of sight, as a
    // graph is by the parent that it was moved into.
    if (Item *Stale =
            What->IsCounted ? nullptr : T.extract(New.Value, E.Resources)) {
      T.forgive(*Stale);
      T.close(Stale, *New.Origin);
    }
    if (What->Name == "context")
      T.Contexts.insert(New.Value);
    T.insert(T.open(New));
  }
}

/// The tracker is locked, and the stack has been captured.
SiteRecord &Observation::blameRelease(Kind Is, const ResourceEntry &What,
                                      const SiteRecord *Acquired,
                                      const SiteRecord *Released) {
  SiteRecord &Faulty =
      books().site(Where, {Is, Callee.Name, What.Noun, Acquired, Released});
  ++Faulty.Total;
  ++Faulty.Live;
  if (Account *Test = tracker().account())
    Test->FaultyReleases.push_back(&Faulty);
  return Faulty;
}

/// A faulty release is recorded before the call, which may well crash.
void Observation::beginRelease(const ClauseEntry &E) {
  uint64_t Value = C.read(E.On);
  if (Value == static_cast<uint64_t>(E.Resources.front()->Null))
    return;
  Where.frames();
  Tracker &T = tracker();
  std::scoped_lock Guard(T.Lock);
  if ((Releasing = T.extract(Value, E.Resources)))
    return;
  if (const Tracker::Tombstone *Dead = T.findReleased(Value, E.Resources)) {
    DoubleRelease = &blameRelease(Kind::DoubleRelease, *Dead->What,
                                  Dead->Acquired, Dead->Released);
  } else if (Item *Other =
                 Value < LowestAddress ? nullptr : T.extract(Value, {})) {
    // It counts as the release, so that one mistake gives one finding.
    T.close(Other,
            blameRelease(Kind::Mismatch, *Other->What, Other->Origin, nullptr));
  }
}

void Observation::endRelease(const ClauseEntry &E) {
  if (!Releasing && !DoubleRelease)
    return;
  bool Succeeded = !Callee.Failure || C.status() == 0;
  // The driver gives the same number as CUDA_ERROR_DEINITIALIZED.
  bool IsUnloading =
      Callee.Api != Family::Other && C.status() == cudaErrorCudartUnloading;
  SiteRecord &By = site(Kind::Release);
  Tracker &T = tracker();
  std::scoped_lock Guard(T.Lock);
  if (DoubleRelease) {
    // CUDA does know its addresses, so this one was given out again unseen.
    if (Succeeded && E.Resources.front()->IsMemory)
      --DoubleRelease->Live;
    return;
  }
  if (!Succeeded && !IsUnloading) {
    T.insert(Releasing);
    return;
  }
  T.Contexts.erase(Releasing->Value);
  uint64_t End = Releasing->Value + C.bytes(E);
  for (Item *Dead = Releasing; Dead;) {
    uint64_t Next = Dead->Value + Dead->Bytes;
    T.bury(*Dead, By);
    T.close(Dead, By);
    Dead = Next < End ? T.extract(Next, E.Resources) : nullptr;
  }
}

} // namespace cudaleak::runtime
