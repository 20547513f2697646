// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// What a function does, one step at a time.

#ifndef CUDALEAK_FLOW_EXEC_EFFECT_H
#define CUDALEAK_FLOW_EXEC_EFFECT_H

#include "flow/exec/Acquisition.h"

namespace cudaleak::flow {

struct Effect {
  enum Kind : uint8_t {
    Release, ///< Releases On. Of is null for `free` and `delete`.
    Undo,    ///< Closes the scope with the key On.
    Use,
    Escape,         ///< Gives up on what On is or leads to.
    EscapeElements, ///< Gives up on the handles in field Part of the array On.
    Drop,           ///< A container forgets some of the elements at On.
    Indexes,        ///< On becomes a key of the map in the slot Part.
    Reset,          ///< Destroys the context On, or the device if On is 0.
    Switch,         ///< Sets a switch to On.
    NeedsContext,   ///< A call needs a context, and none is pushed here.
    UsesContext,    ///< A call needs a context, and one may be.
    MakesContext,
    Work,      ///< A toolkit call that is not set-up, or a kernel launch.
    CallsBack, ///< Calls a function that the caller passed.
    Setup,
    Wait,
    /// A callee's Loss happened on an error path. Whether that matters depends
    /// on whether the process goes on.
    Loses,
    /// Compares an amount of memory with an earlier one, which was kept in On
    /// unless it was measured here too.
    ComparesAmounts,
    Skip,
    Success, ///< Returns an object that says that all is well.
    Failure, ///< Returns an empty object, which says that all is not.
    TestFails,
    TestAborts,
    /// Does more than log. Recorded only once a handler has been entered.
    ChangesState,
  };

  Kind K = Use;
  /// For Release and Undo.
  ReleaseMode Timing = ReleaseMode::Now;
  /// For Escape.
  EscapeMode How = EscapeMode::Keep;
  /// For the escapes, and for a release that happens eventually.
  Reason Why = {};
  std::optional<uint8_t> Argument;
  /// For Switch: the same call saves the old value.
  bool IsExchange = false;
  /// For Release: it only makes room for a new handle.
  bool IsRenewal = false;
  /// For Release: this function, and no callee, reads it from where it is kept.
  bool IsByValue = false;
  Cond When;
  const Term *On = nullptr;
  const Family *Of = nullptr;
  const Trace *At = nullptr;
  /// For Release, Undo and Switch.
  Guard By;
  /// For `free` and `delete`, the identity of the object's struct, if it is
  /// known.
  uint64_t Part = 0;
  /// For Loses: Loss::Id.
  const Trace *Loss = nullptr;

  bool isRelease() const { return K == Release || K == Undo; }
  /// Whether it is a release or an undo that does take place.
  bool isCleanup() const {
    return isRelease() && Timing != ReleaseMode::DryRun;
  }
  bool isEscape() const { return K == Escape || K == EscapeElements; }
  bool isWork() const { return K == Work || K == CallsBack; }
  bool failsTest() const { return K == TestFails || K == TestAborts; }
  /// Whether it releases or hands on \p T, or the object that \p T was read
  /// from.
  bool disposesOf(const Term *T) const {
    return On && K != Use && K != Drop && K != Indexes &&
           (On == T || T->isReachedFrom(On));
  }
  Cause cause() const { return {Why, At, Argument}; }

  /// Turns a release into one whose time is not known.
  void defer(Reason Because) {
    if (std::exchange(Timing, ReleaseMode::Eventually) !=
        ReleaseMode::Eventually)
      Why = Because;
  }
};

/// An operation that finds a handle in a state in which it should not be.
struct Conflict {
  enum class Action : uint8_t {
    Release,
    Use,
    Attach, ///< The handle is given to a smart pointer, with a deleter.
  };
  enum class State : uint8_t {
    Released,
    Swept,     ///< A reset has taken it.
    OtherKind, ///< It is not what the function takes.
    Null,      ///< A branch lets only a null handle come this far.
  };

  Action Does;
  State Finds;
  Cond When;
  const Term *On;
  /// What the call takes, or null if it is no release of a modelled resource.
  const Family *Of;
  const Trace *At;
  /// The release or reset that came first.
  const Trace *Earlier = nullptr;
  /// For State::Null, the branch, and what it tests: the handle or its object.
  Place Condition;
  const Term *Tested = nullptr;

  bool is(Action A, State S) const { return Does == A && Finds == S; }
};

} // namespace cudaleak::flow

#endif // CUDALEAK_FLOW_EXEC_EFFECT_H
