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
  Site &site(ledger::Kind Is, const Resource *What = nullptr);

  void before();
  void after();

private:
  void acquire(const Effect &E);
  void beginRelease(const Effect &E);
  void endRelease(const Effect &E);
  Site &blameRelease(ledger::Kind Is, const Resource &What,
                     const Site *Acquired, const Site *Released);
  void activate(const Effect &E);
  void undo(const Effect &E);
  void undoInnermost(const Resource *What);
  void leaveDestroyedContext(const Resource *What);
  void flip(const Effect &E);
  uint64_t contextToReset() const;

  const Call &C;
  const Function &Callee;
  Stack Where;
  Item *Releasing = nullptr;
  Site *DoubleRelease = nullptr;
  uint64_t SwitchValue = 0, ResetContext = 0;
};

} // namespace cudaleak::runtime

#endif // CUDALEAK_RUNTIME_PRELOAD_OBSERVATION_H
