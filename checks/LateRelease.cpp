// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Reports a release that comes after the end of the device, the context or the
/// runtime.

#include "checks/support/Check.h"

namespace cudaleak::checks {

namespace {

std::string hasReleasedIt(Place At) {
  return calleeAt(At) + " has already released it here";
}

void sayAfterReset(Draft &D) {
  D.say(D.resource() +
            " is released after its device was reset or its context destroyed",
        "release it before that, or leave it to that call");
}

/// Looks at the destructor of one static object.
class StaticObject {
public:
  StaticObject(const Accesses &Index, const Global &G,
               const Conduct &Destructor)
      : Index(Index), G(G), Destructor(Destructor) {}

  void check(Drafts &Out) const {
    const std::vector<Effect> &Effects = Destructor.Summarised->Effects;
    const auto Hazard =
        llvm::find_if(Effects, [&](const Effect &E) { return isHazard(E); });
    if (Hazard == Effects.end() || (!isSwept(*Hazard) && startsRuntime()) ||
        !mayBeFullAtExit(*Hazard))
      return;
    Draft &D = Out.addIn(G.Name, {&Index.unit(), G.Site}, G.Name, Hazard->Of);
    if (isSwept(*Hazard)) {
      D.noteCalls(Index.main()->Reset, hasReleasedIt);
      sayAfterReset(D);
    } else {
      const bool IsFatal =
          Hazard->K == Effect::Release && !Hazard->Of->Resource.IsLibraryHandle;
      D.say("static object " + quoted(G.Name) + " calls " +
                calleeOf(*Hazard->At) +
                " at exit, when CUDA may have shut down" +
                (IsFatal ? ", and treats a failure as fatal" : ""),
            "empty it before 'main' ends, or allocate it with 'new' and never "
            "destroy it");
    }
    D.noteCalls(Hazard->At, Hazard->K == Effect::Wait ? needsIt : isCalledHere);
  }

private:
  /// Whether no flag that is set at exit can keep the destructor from these
  /// paths. Ex) if (!IsShuttingDown) cublasDestroy(Handle);
  bool isUnconditional(Cond When) const {
    return When && !When.dependsOn([&](const Variable &V) {
      return V.Subject->anyPart([&](const Term &T) {
        return (T.global() && T.global()->Id != G.Id) ||
               T.isSymbol(Term::Opaque) ||
               (T.K == Term::Initial && T.Of == Sort::Bool &&
                T.root()->K != Term::Global);
      });
    });
  }

  /// Whether `main` has reset the device, and so released what \p E does.
  bool isSwept(const Effect &E) const {
    return Index.main() && Index.main()->Reset && E.Of &&
           E.Of->Resource.FreedByReset && isUnconditional(E.When);
  }

  /// A plain release at exit only returns an error, which does no harm.
  bool isHazard(const Effect &E) const {
    if (E.K == Effect::Wait)
      return isUnconditional(E.When) && Destructor.CleansUp;
    return E.K == Effect::Release && E.Of &&
           (isSwept(E) ||
            isUnconditional(Destructor.Summarised->FatalCleanup) ||
            (E.Of->Resource.IsLibraryHandle && isUnconditional(E.When)));
  }

  /// A local static that starts the runtime is destroyed before the runtime is.
  /// Ex) Handle &blas() { static Handle Instance; return Instance; }
  bool startsRuntime() const {
    const Conduct *Initializer = Index.conduct(Index.unit(), G.Initializer);
    return G.IsInFunction && Initializer &&
           Index.calls().touchesToolkit(*Initializer->Of);
  }

  /// Whether the object is handed out, and has a method that fills it and none
  /// that empties it. Ex) static Device &get() { return Instance; }
  bool isFilledByUsers(const Effect &Hazard) const {
    const Term *Part = Hazard.On ? Hazard.On->userField() : nullptr;
    if (!Part ||
        llvm::none_of(Index.mentioning(G.Id, Index.unit()),
                      [&](const Conduct *R) { return R->does(Exposes, G.Id); }))
      return false;
    const uint64_t Id = Part->field().Id;
    return Index.any(Id, Fills) &&
           llvm::none_of(Index.local(Id), [&](const Conduct *R) {
             return R->does(Empties, Id) && !R->does(Fills, Id) &&
                    !R->Of->is(Function::Destructor);
           });
  }

  /// Whether something fills the object, and nothing is there to empty it.
  bool mayBeFullAtExit(const Effect &Hazard) const {
    const bool MainFills = Index.main() && Index.main()->does(Fills, G.Id);
    auto IsCloser = [&](const Conduct *R) {
      return R != &Destructor && R->does(Empties, G.Id) &&
             !R->does(Fills | Assigns, G.Id);
    };
    return (Index.any(G.Id, Fills | Assigns) || isFilledByUsers(Hazard)) &&
           (MainFills || llvm::none_of(Index.local(G.Id), IsCloser));
  }

  const Accesses &Index;
  const Global &G;
  const Conduct &Destructor;
};

class LateRelease : public Check {
  llvm::StringRef name() const override { return "cudaleak-late-release"; }

  void checkFunction(const FunctionFacts &In, Drafts &Out) const override {
    // The site of an implicit destructor is its object's declaration.
    for (const Conflict &C :
         conflictsAmong(In.Run.Book.Conflicts, Conflict::Action::Release,
                        Conflict::State::Swept))
      if (C.At->At)
        sayAfterReset(
            addConflict(Out, In.Run, C, C.At->At, hasReleasedIt).first);
  }

  void checkUnit(const Accesses &Index, Drafts &Out) const override {
    for (const Global &G : Index.unit().Globals)
      if (const Conduct *Destructor =
              G.IsThreadLocal ? nullptr
                              : Index.conduct(Index.unit(), G.Destructor);
          Destructor && Destructor->Summarised)
        StaticObject(Index, G, *Destructor).check(Out);
  }
};

} // namespace

CUDALEAK_REGISTER_CHECK(LateRelease)

} // namespace cudaleak::checks
