// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Judges handlers that hide a failure, and throws that leave a destructor.

#include "flow/program/Judge.h"
#include "llvm/ADT/STLExtras.h"

namespace cudaleak::flow {

/// The paths on which the function tells its caller that all went well.
Cond Judge::successExits() {
  if (!F.is(Function::ReturnsValue)) {
    Cond Succeeds = Run.ZeroExits;
    for (const Effect &E : Book.Effects)
      if (E.K == Effect::Success)
        Succeeds |= E.When;
    return Succeeds;
  }
  const Value Normal = Run.Result.on(Run.withoutFailure(Run.Returns));
  const Term *Success = nullptr;
  if (F.Result == Sort::Bool)
    Success = Run.Alg.constant(1);
  else if (F.Result == Sort::Status || F.is(Function::Main) ||
           (F.Result == Sort::Signed && Around.givesExitCode(F)))
    Success = Run.Alg.zero();
  else if (const Term *Only = Normal.only();
           Only && Only->K == Term::Const && F.Result != Sort::Pointer &&
           (Only->isZero() || F.is(Function::ReturnsEnum)))
    Success = Only;
  // If only a throw leads to that value, the throw is what was expected.
  if (!Success || !Run.withoutFailure(Run.Returns &
                                      Run.Alg.equals(Run.Result, Success->Imm)))
    return Run.withoutFailure(Run.ZeroExits) ? Run.ZeroExits : Cond();
  return (Run.Returns & Run.Result.is(Success)) | Run.ZeroExits;
}

void Judge::judgeHandler(const Handler &H) {
  if (F.is(Function::Destructor | Function::Deleter))
    return;
  if (H.Missing) {
    const Resource &R = Book.Resources[*H.Missing];
    Defect &D = add(Defect::Kind::CarriesOn, H.At, R.Name, R.Of).Fault;
    addSteps(D, Step::Kind::Fails, R.Origin);
    addSteps(D, Step::Kind::Uses, H.Use);
    return;
  }

  // The paths on which something other than set-up leads to the handler.
  const Cond Hidden = (H.Entered & workAfter(H.TryTime, H.Time))
                          .barring(Surprise(SetupFails | Unlikely));
  if (!Hidden)
    return;
  Cond Skips = Run.Returns & Run.Result.is(Run.Alg.constant(SkipCode));
  bool Responds = false;
  for (const Effect &E : llvm::drop_begin(Book.Effects, H.Time)) {
    if (E.K == Effect::Skip)
      Skips |= E.When;
    // What only a path through the handler does is the handler's doing.
    else if (E.K == Effect::Acts || E.K == Effect::TestFails ||
             E.K == Effect::Work)
      Responds |= E.When.implies(H.Entered);
  }
  auto Kind = Defect::Kind::SwallowedAsSkip;
  if (!Hidden.implies(Skips.barring(Surprise(SetupFails | Unlikely)))) {
    const Cond Succeeds = successExits();
    // A handler that looks at the exception lets only some through.
    const bool Discriminates =
        llvm::any_of(Book.Decisions, [&](const Decision &D) {
          return D.Reached.implies(H.Entered) &&
                 (!(D.Reached & D.Taken & Succeeds) ||
                  !((D.Reached - D.Taken) & Succeeds));
        });
    const bool UsesToolkit = llvm::any_of(Book.Effects, [](const Effect &E) {
      return E.K == Effect::Setup || (E.K == Effect::Work && E.Mode == 0);
    });
    if (Responds || Discriminates || !UsesToolkit || !Hidden.meets(Succeeds))
      return;
    Kind = Defect::Kind::SwallowedAsSuccess;
  }

  Defect &D = add(Kind, H.At, "", nullptr).Fault;
  const Choices Path = Choices::pathIn(Hidden);
  addFailure(D, Run, Path, Hidden);
  if (D.When != Defect::Trigger::CallFails &&
      D.When != Defect::Trigger::CallThrows)
    for (const Effect &E : llvm::drop_begin(Book.Effects, H.TryTime))
      if (E.K == Effect::Work && Path.takes(E.When)) {
        addStep(D, Step::Kind::Works, E.At->At);
        break;
      }
  addExit(D, Run, Path);
}

void Judge::judgeCleanupThrows() {
  if (!F.is(Function::Destructor | Function::Deleter) || !Run.Throws)
    return;
  auto IsCleanup = [](const Effect &E) {
    return (E.isCleanup() && E.Of) || E.K == Effect::Switch ||
           E.K == Effect::Wait || E.K == Effect::Reset;
  };
  const auto Cleanup = llvm::find_if(Book.Effects, IsCleanup);
  if (Cleanup == Book.Effects.end())
    return;
  // To select a device in order to work on it is no cleanup, unless the value
  // is one that was saved.
  const bool OnlySelects =
      llvm::all_of(
          Book.Effects,
          [&](const Effect &E) { return &E == &*Cleanup || !IsCleanup(E); }) &&
      Cleanup->K == Effect::Switch &&
      (Cleanup->On->K == Term::Const ||
       workAfter(Cleanup - Book.Effects.begin()));
  for (Throw &T : Run.ThrowSites) {
    const Cond Leaves = T.When & Run.Throws;
    if (!Leaves || T.IsAssumed || T.IsReported || !T.At->At)
      continue;
    // It may throw, and takes care not to while another exception is in flight.
    if (!F.is(Function::NoExcept) && Leaves.dependsOn(isAboutUnwinding) &&
        Run.notUnwinding(Leaves))
      continue;
    T.IsReported = true;
    // A scope guard runs what its user wrote.
    const Trace *Call = T.At;
    if (Call->Inner && !Call->IsImplicit && Call->At.callee().empty())
      Call = Call->Inner;
    Candidate &C =
        add(Defect::Kind::ThrowsFromCleanup, Call->At, "", Cleanup->Of);
    noteSetFlags(C, Leaves);
    if (OnlySelects) {
      C.Needs = Candidate::Proviso::IfSaved;
      C.Key = holderId(Book, Cleanup->On);
    }
    Defect &D = C.Fault;
    addFailure(D, Run, Choices::pathIn(Leaves), Leaves);
    if (D.Steps.empty())
      addStep(D, Step::Kind::Releases, Cleanup->At->At);
  }
}

} // namespace cudaleak::flow
