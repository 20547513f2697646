// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Applies the effects of one of the program's calls to the tracker.

#ifndef CUDALEAK_RUNTIME_PRELOAD_OBSERVATION_H
#define CUDALEAK_RUNTIME_PRELOAD_OBSERVATION_H

#include "runtime/preload/Tracker.h"

namespace cudaleak::runtime {

/// What ends is unfiled before the call, and what begins is filed after it.
/// Otherwise another thread could be given the same handle in between.
class Observation {
public:
  Observation(const Call &C, const Function &Callee)
      : C(C), Callee(Callee), Where(C.returnAddress()) {}

  /// The call releases, undoes or restores something.
  bool isCleanup();
  SiteRecord &site(ledger::Kind Is, const ResourceEntry *What = nullptr);

  void before();
  void after();

private:
  void acquire(const ClauseEntry &E);
  void beginRelease(const ClauseEntry &E);
  void endRelease(const ClauseEntry &E);
  SiteRecord &blameRelease(ledger::Kind Is, const ResourceEntry &What,
                           const SiteRecord *Acquired,
                           const SiteRecord *Released);
  void activate(const ClauseEntry &E);
  void undo(const ClauseEntry &E);
  void undoInnermost(const ResourceEntry *What);
  void leaveDestroyedContext(const ResourceEntry *What);
  void flip(const ClauseEntry &E);
  uint64_t contextToReset() const;

  const Call &C;
  const Function &Callee;
  Stack Where;
  Item *Releasing = nullptr;
  SiteRecord *DoubleRelease = nullptr;
  uint64_t SwitchValue = 0, ResetContext = 0;
};

} // namespace cudaleak::runtime

#endif // CUDALEAK_RUNTIME_PRELOAD_OBSERVATION_H
