// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Reports a class that releases a handle, yet whose copies or moves leave two
/// objects that do.

#include "checks/support/Check.h"

namespace cudaleak::checks {

namespace {

Draft &addOwner(Drafts &Out, Place At, const Effect &Release) {
  const Term *Part = Release.On ? Release.On->userField() : nullptr;
  Draft &D = Out.add(At, Part ? Part->field().Name : "", Release.Of);
  D.noteCalls(Release.At, isCalledHere);
  return D;
}

Draft &addCopy(const ClassFacts &In, Drafts &Out, const Effect &Release) {
  const Record &Class = *In.Story.Class;
  Draft &D = addOwner(Out, {&In.Index.unit(), Class.Site}, Release);
  D.say(quoted(Class.Name) +
            (D.isActivation() ? " restores the " : " releases ") +
            D.resource() +
            " in its destructor, but a copy of it would do so too",
        "delete its copy operations, or give each copy a handle of its own");
  return D;
}

void addMove(const ClassFacts &In, Drafts &Out, Place At,
             const Effect &Release) {
  Draft &D = addOwner(Out, At, Release);
  D.say("moving a " + quoted(In.Story.Class->Name) + " leaves two owners of " +
            D.resource(),
        "reset in the source whatever the destructor tests");
}

/// A defaulted move empties a member such as a vector, but copies a raw handle.
bool isInObjectItself(const Effect &Release) {
  return Release.K != Effect::Release ||
         Release.On->A->object()->K == Term::Param;
}

class CopyableOwner : public Check {
  llvm::StringRef name() const override { return "cudaleak-copyable-owner"; }

  void checkClass(const ClassFacts &In, Drafts &Out) const override {
    const Record &Class = *In.Story.Class;
    const Effect *Release = In.Story.Owning;
    if (!Release)
      return;
    if (Class.CopiesMembers)
      addCopy(In, Out, *Release)
          .offerFix({&In.Index.unit(), Class.ForbidCopies});
    else if (Class.DefaultedMove && isInObjectItself(*Release))
      addMove(In, Out, {&In.Index.unit(), Class.DefaultedMove}, *Release);

    for (const Transfer &Played : In.Story.Transfers) {
      const std::optional<Effect> Again = Played.doneTwice();
      if (Again && Played.IsMove)
        addMove(In, Out, placeOf(*Played.Member), *Again);
      else if (Again)
        addCopy(In, Out, *Again);
    }
  }
};

} // namespace

CUDALEAK_REGISTER_CHECK(CopyableOwner)

} // namespace cudaleak::checks
