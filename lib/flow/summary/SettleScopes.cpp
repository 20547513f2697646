// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Tells a scope that a function forgets to close from one that it opens for
/// its caller.

#include "flow/summary/Normalise.h"

namespace cudaleak::flow {

/// Whether this call, in any pass of a loop, is undone when all goes well.
static bool isClosedOnSuccess(const Execution &Run, const Acquisition &R) {
  return llvm::any_of(Run.Book.Acquisitions, [&](const Acquisition &Twin) {
    return Twin.Origin->At == R.Origin->At && Twin.Of == R.Of &&
           Run.exits().succeeding(Twin.Released & Run.exits().all());
  });
}

/// Whether the function leaves the key of a registration where its callers can
/// undo it. Ex) cuMemMap(Range, Size, 0, Pages, 0); Data = Range;
static bool publishesKey(const Execution &Run, const Acquisition &R,
                         Cond Open) {
  return !R.isScope() &&
         llvm::any_of(Run.Mem.cells(), [&](const Memory::Cell &C) {
           return comesFromCaller(C.Address) &&
                  llvm::any_of(R.Key, [&](const Alternative &Key) {
                    return Key.Is->K != Term::Const && Key.Is->A != C.Address &&
                           C.Holds.is(Key.Is).meets(Open);
                  });
         });
}

/// The paths on which the function goes on to work, release or call something.
static Cond busyUnder(const Execution &Run, const Acquisition &Scope) {
  Cond Busy = Run.Book.workAfter(Scope.Time);
  for (const Effect &E : llvm::drop_begin(Run.Book.Effects, Scope.Time))
    if (E.K == Effect::Release && E.Of)
      Busy |= E.When;
  for (const Cond Call : llvm::drop_begin(Run.Book.Calls, Scope.NumCalls))
    Busy |= Call;
  return Busy;
}

/// For a scope that is never closed on success: whether the function's own code
/// suggests that it should be.
static bool looksForgotten(const Execution &Run, const Acquisition &R,
                           Cond Open) {
  const bool HasNoCaller = Run.F.is(Function::Main | Function::Test);
  // Ex) cuCtxPushCurrent(Context); cuLaunchKernel(...);
  if (R.isScope())
    return HasNoCaller ||
           (!Run.F.is(Function::Constructor | Function::Startup) &&
            Run.exits().succeeding(busyUnder(Run, R) & Open));
  // Ex) cudaHostRegister(Pixels, Size, 0); ...; free(Pixels);
  const Term *Key = R.Key.only() ? R.Key.only()->object() : nullptr;
  if (Key && (Key->K == Term::Heap || Key->K == Term::Handle))
    return !Run.Held.lookup(Key) && !Run.Book.Escaped.lookup(Key) &&
           (Key->K == Term::Heap || Run.Book.of(Key).Released);
  return HasNoCaller && !R.Origin->Inner && !(Key && comesFromCaller(Key));
}

/// Ex) cuCtxPushCurrent(Context); Session->IsPushed = true;
static bool leavesRecord(const Execution &Run) {
  return llvm::any_of(Run.Mem.cells(), [](const Memory::Cell &C) {
    return comesFromCaller(C.Address) && C.Address->userField();
  });
}

/// The part of \p Open that no caller will close, even if the function is meant
/// to open the scope: a caller that is told of a failure expects nothing to
/// undo.
static Cond abandonedOnFailure(const Execution &Run, const Acquisition &R,
                               Cond Open) {
  if (Run.F.is(Function::Constructor))
    return Open & Run.Throws;
  const bool IsKeyedByParameter =
      R.Key.only() && R.Key.only()->K == Term::Param;
  if (!(R.isScope() || IsKeyedByParameter) || Run.F.is(Function::Startup) ||
      leavesRecord(Run))
    return {};
  Open &= Run.exits().error();
  return Open - Open.assumingNo(CallFails);
}

void settleScope(Execution &Run, Acquisition &R) {
  // Ex) cudaStreamIsCapturing(Stream, &Status); if (Status)
  // cudaStreamEndCapture(...);
  auto AsksToolkit = [](const Variable &V) {
    return V.Subject->K == Term::Initial && V.Subject->IsOpaque;
  };
  for (auto [When, Undo] : R.Releases)
    R.giveUp(When.exists(AsksToolkit) - When, {Reason::UndoAsksFirst, Undo});
  // Ex) if (Buffer) cudaGLUnregisterBufferObject(Buffer);
  for (auto [Guard, Key] : R.Key)
    if (R.kind().Null == 0 && !R.Releases.empty() && Run.Alg.isTested(Key))
      R.giveUp(Guard & Run.Alg.equals(Key, 0), {Reason::NullKey, R.Origin});

  if (const Cond Left = Run.exits().atEnd(R.owed() - Run.Spins)) {
    giveUpOnRelatedTests(Run, R, Left);
    // A caller's undo is not to be spent on it.
    R.IsAbandoned =
        Left.meets(R.givenUp()) && !Run.exits().succeeding(R.owed() & Left);
  }
  const Cond Open = Run.exits().atEnd(R.owed() - Run.Spins);
  if (!Open)
    return;

  Loss Left{.What = Loss::Kind::Scope, .When = Open, .Id = R.Origin, .Of = &R};
  R.IsAbandoned |= (R.SkippedBy.WantsZero && !R.Released) ||
                   (isClosedOnSuccess(Run, R) && !publishesKey(Run, R, Open));
  if (!R.IsAbandoned) {
    const Cond OnFailure = abandonedOnFailure(Run, R, Open);
    if (looksForgotten(Run, R, Open)) {
      // Only other functions can tell whether it is, so callers get it too.
      Left.IfDeliberate = OnFailure;
      R.LeftOpenBy.push_back(&Run.F);
    } else {
      Left.When = OnFailure;
    }
    R.Live -= OnFailure;
  }
  if (Left.When)
    Run.Losses.push_back(Left);
}

} // namespace cudaleak::flow
