// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Reports a handler that hides the failure of GPU work.

#include "checks/support/Check.h"

namespace cudaleak::checks {

namespace {

/// Whether \p T is what a variable holds if nothing was put in it.
bool isEmpty(const Term *T) {
  return (T->K == Term::Const && T->Imm <= 0) ||
         (T->K == Term::Initial && !T->IsOpaque && T->root()->K == Term::Local);
}

/// Reports the use of a variable that the `try` failed to fill.
/// Ex) try { Stream = makeStream(); } catch (...) {}  launch(Stream);
bool checkCarriesOn(const Execution &Run, const Handler &H, Drafts &Out) {
  const size_t Number = &H - Run.Handlers.data();
  for (const Ledger::PartialUse &Use : Run.Book.PartialUses) {
    const Alternative *Normal =
        llvm::find_if(Use.On, [&](const Alternative &A) {
          return A.Is->K == Term::Handle &&
                 Run.Book.of(A.Is).Time > H.TryTime &&
                 Run.Book.of(A.Is).Time <= H.Time;
        });
    if (Use.NumHandlers <= Number || Normal == Use.On.end() ||
        llvm::none_of(Use.On, [&](const Alternative &A) {
          return isEmpty(A.Is) &&
                 (Use.When & H.Entered & A.When).assumingNo(Unlikely);
        }))
      continue;
    const Acquisition &R = Run.Book.of(Normal->Is);
    Draft &D = Out.add(H.At, R.Name, R.Of);
    D.noteCalls(R.Origin, fails);
    D.noteCalls(Use.At, needsIt);
    D.say("this handler carries on, and " + D.resource() +
              " is then used although acquiring it failed",
          "return, rethrow or fall back to something else");
    return true;
  }
  return false;
}

/// Whether only the paths through the handler do something that is more than
/// logging. Ex) catch (const Error &) { runOnHost(); }
bool responds(const Execution &Run, const Handler &H) {
  return llvm::any_of(
      llvm::drop_begin(Run.Book.Effects, H.Time), [&](const Effect &E) {
        return (E.K == Effect::ChangesState || E.failsTest() || E.isWork()) &&
               E.When.implies(H.Entered);
      });
}

/// Whether the handler looks at the exception, and lets only some through.
/// Ex) catch (const Error &E) { if (E.code() != cudaErrorNoDevice) throw; }
bool discriminates(const Execution &Run, const Handler &H, Cond Succeeds) {
  return llvm::any_of(Run.Decisions.all(), [&](const Decision &D) {
    return D.Reached.implies(H.Entered) &&
           (!(D.Reached & D.Taken & Succeeds) ||
            !((D.Reached - D.Taken) & Succeeds));
  });
}

/// A function that only calls what it is given may have nothing to do with a
/// GPU.
bool usesToolkit(const Execution &Run) {
  return llvm::any_of(Run.Book.Effects, [](const Effect &E) {
    return E.K == Effect::Setup || E.K == Effect::Work;
  });
}

void checkHandler(const FunctionFacts &In, const Handler &H, Drafts &Out) {
  const Execution &Run = In.Run;
  // The paths on which something other than set-up leads to the handler.
  constexpr auto SetupMayFail = FailureKind(SetupFails | Unlikely);
  const Cond Hidden = (H.Entered & Run.Book.workAfter(H.TryTime, H.Time))
                          .assumingNo(SetupMayFail);
  if (!Hidden)
    return;
  const bool Skips =
      Hidden.implies(Run.exits().skip(H.Time).assumingNo(SetupMayFail));
  if (!Skips) {
    const Cond Succeeds = Run.exits().success(In.Calls.givesExitCode(Run.F));
    if (!Hidden.meets(Succeeds) || !usesToolkit(Run) || responds(Run, H) ||
        discriminates(Run, H, Succeeds))
      return;
  }

  Draft &D = Out.add(H.At);
  const Choices Path = Choices::pathIn(Hidden);
  const Trigger Why = noteFailure(D, Run, Path, Hidden);
  if (Why.What != Trigger::Kind::CallFails &&
      Why.What != Trigger::Kind::CallThrows) {
    const auto InTry = llvm::drop_begin(Run.Book.Effects, H.TryTime);
    const auto Work = llvm::find_if(InTry, [&](const Effect &E) {
      return E.isWork() && Path.takes(E.When);
    });
    if (Work != InTry.end())
      D.note(Work->At->At,
             quoted(Work->At->At.callee(), "this") + " is more than set-up");
  }
  noteExit(D, Run, Path);
  if (Skips)
    D.say("this handler turns a failure into a skip, but its 'try' covers more "
          "than set-up",
          "keep only the set-up inside the 'try'");
  else
    D.say("this handler turns a failure into a success, but its 'try' covers "
          "more than set-up",
          "return or record the failure");
}

class SwallowedException : public Check {
  llvm::StringRef name() const override {
    return "cudaleak-swallowed-exception";
  }

  void checkFunction(const FunctionFacts &In, Drafts &Out) const override {
    // These have to swallow what they catch.
    if (In.Run.F.is(Function::Destructor | Function::Deleter))
      return;
    // In a loop, only the first pass counts.
    llvm::SmallDenseSet<SiteId> Seen;
    for (const Handler &H : In.Run.Handlers)
      if (Seen.insert(H.At.Id).second && !checkCarriesOn(In.Run, H, Out))
        checkHandler(In, H, Out);
  }
};

} // namespace

CUDALEAK_REGISTER_CHECK(SwallowedException)

} // namespace cudaleak::checks
