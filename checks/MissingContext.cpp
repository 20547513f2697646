// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Reports a driver call that needs a current context where there is none.

#include "checks/support/Check.h"
#include "checks/support/ContextUse.h"

namespace cudaleak::checks {

namespace {

/// Whether something that runs before `main` or a test, on its thread, may have
/// made a context current.
bool isPreparedFor(const Accesses &Index, const Function &Entry) {
  const Unit &U = Index.unit();
  if (const Function *Main = Entry.is(Function::Test)
                                 ? Index.calls().definition(U, "main")
                                 : nullptr;
      Main && contextUseOf(Index.conduct(*Main)).Makes)
    return true;
  return llvm::any_of(llvm::enumerate(U.Functions), [&](const auto &Numbered) {
    const Function &F = Numbered.value();
    if (!F.is(Function::Startup) ||
        (F.Record != 0 &&
         !llvm::is_contained(recordOf(Entry).Bases, recordOf(F).Id)))
      return false;
    const Conduct *R = Index.conduct(U, Numbered.index());
    return !R || R->GaveUp || contextUseOf(*R).Makes;
  });
}

Draft &addLack(const Accesses &Index, Drafts &Out, const Conduct &R) {
  const Trace &Call = *contextUseOf(R).Lacks;
  Draft &D = Out.addIn(R.Of->Name, reportedAt(Call));
  D.noteCalls(&Call, needsIt);
  if (const Function *Main = Index.calls().definition(Index.unit(), "main"))
    D.restsOn(*Main);
  return D;
}

/// Whether other code of the unit calls \p F, and may have taken a guard for
/// it.
bool mayCountOnCaller(const Accesses &Index, const Function &F) {
  return llvm::any_of(Index.calls().users(F), [&](const Function *User) {
    return (User->Record == F.Record && User->is(Function::Reported)) ||
           (!F.is(Function::Destructor) &&
            contextUseOf(Index.conduct(*User)).Makes);
  });
}

/// Where most entry points make the context current, each is expected to.
void checkSiblings(const Accesses &Index, llvm::ArrayRef<const Conduct *> Group,
                   Drafts &Out) {
  std::vector<const Conduct *> Guarded, Bare;
  for (const Conduct *R : Group) {
    if (contextUseOf(*R).Guard)
      Guarded.push_back(R);
    else if (!mayCountOnCaller(Index, *R->Of))
      Bare.push_back(R);
  }
  if (Guarded.size() < 2 || Guarded.size() <= Bare.size())
    return;
  for (const Conduct *R : Bare) {
    Draft &D = addLack(Index, Out, *R);
    for (const Conduct *Sibling : llvm::ArrayRef(Guarded).take_front(2))
      D.note(contextUseOf(*Sibling).Guard,
             "this sibling makes a context current first");
    D.say(calleeOf(*contextUseOf(*R).Lacks) + " needs a current context, but " +
              quoted(R->Of->Name) + " lacks the guard that its siblings take",
          "make the context current as they do");
  }
}

class MissingContext : public Check {
  llvm::StringRef name() const override { return "cudaleak-missing-context"; }

  void checkUnit(const Accesses &Index, Drafts &Out) const override {
    llvm::SmallPtrSet<const Function *, 4> Threads;
    for (const Conduct *R : Index.conducts(Index.unit()))
      Threads.insert_range(contextUseOf(*R).ThreadEntries);

    llvm::MapVector<uint32_t, std::vector<const Conduct *>> Siblings;
    for (const Conduct *R : Index.conducts(Index.unit())) {
      const Function &F = *R->Of;
      const ContextUse &Use = contextUseOf(*R);
      if (!F.is(Function::Reported) || (!Use.Lacks && !Use.Guard))
        continue;
      const bool IsStart = F.is(Function::Main | Function::Test);
      if (!IsStart && !Threads.contains(&F)) {
        if (F.is(Function::Public) &&
            !F.is(Function::Startup | Function::Teardown))
          Siblings[F.Record].push_back(R);
      } else if (Use.Lacks && !(IsStart && isPreparedFor(Index, F))) {
        Draft &D = addLack(Index, Out, *R);
        D.note(placeOf(F), "the thread starts here with no current context");
        D.say(calleeOf(*Use.Lacks) + " needs a current context, but nothing "
                                     "has made one current on this thread",
              "push or set a context first, or call 'cudaSetDevice'");
      }
    }
    for (const auto &[Class, Group] : Siblings)
      checkSiblings(Index, Group, Out);
  }
};

} // namespace

CUDALEAK_REGISTER_CHECK(MissingContext)

} // namespace cudaleak::checks
