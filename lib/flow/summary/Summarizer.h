// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// The state that the steps of summarising share.

#ifndef CUDALEAK_FLOW_SUMMARY_SUMMARIZER_H
#define CUDALEAK_FLOW_SUMMARY_SUMMARIZER_H

#include "flow/exec/Execution.h"

namespace cudaleak::flow {

/// Whether \p V may be a handle, or lead to one.
bool holdsReference(const Value &V);

class Summarizer {
public:
  Summarizer(Execution &Run, const llvm::DenseMap<const Term *, Cond> &Held,
             bool IsBrief)
      : Run(Run), Held(Held), IsBrief(IsBrief) {}

  std::unique_ptr<Summary> build();

private:
  // Summarize.cpp
  void chooseExits();
  void chooseResources();
  void chooseEffects();
  void addEffect(Effect);
  void chooseStores();
  void letGo(const Summary::Store &);
  // SummaryConditions.cpp
  void dropAssertions();
  void forgetInputs();
  void chooseTests();
  /// Whether callers will not know what the test is about.
  bool isHidden(const Variable &V) const {
    return V.Subject->IsInternal || Forgotten.contains(V.Subject);
  }

  template <class Fn> void forEachCond(Fn Visit);
  template <class Fn> void forEachValue(Fn Visit);
  bool isVisible(const Term *Address) const {
    return comesFromCaller(Address) || (Address->object()->K == Term::Heap &&
                                        Held.lookup(Address->object()));
  }

  // SummaryCopy.cpp
  void freezeAll();
  const Term *freeze(const Term *);
  const Term *standIn(const Term *Input);
  Cond freeze(Cond);

  Execution &Run;
  const llvm::DenseMap<const Term *, Cond> &Held;
  /// A brief summary tests no input but the parameters, and leaves out the
  /// handles that are global or made on demand.
  const bool IsBrief;
  std::unique_ptr<Summary> S = std::make_unique<Summary>();
  Cond Exits, Errors, Throws, Succeeds;
  /// The inputs whose tests are taken to come out either way.
  llvm::SmallPtrSet<const Term *, 8> Forgotten;
  /// The outcomes of the tests that the summary does without.
  Choices Fixed;
  /// The ranges that those outcomes leave to the terms tested.
  llvm::DenseMap<const Term *, std::pair<int64_t, int64_t>> Narrowed;
  llvm::DenseMap<const Term *, size_t> HandleNumbers;
  llvm::DenseMap<const Term *, const Term *> Terms, StandIns;
  llvm::DenseMap<const Variable *, const Variable *> Tests;
  llvm::DenseMap<const void *, Cond> Nodes;
};

template <class Fn> void Summarizer::forEachValue(Fn Visit) {
  Visit(S->Result);
  Visit(S->Thrown);
  for (Summary::Store &Store : S->Stores)
    Visit(Store.New);
  for (Resource &R : S->Resources)
    Visit(R.Key);
}

template <class Fn> void Summarizer::forEachCond(Fn Visit) {
  Visit(S->Returns);
  Visit(S->FatalCleanup);
  for (Throw &T : S->Throws)
    Visit(T.When);
  for (Effect &E : S->Effects)
    Visit(E.When);
  for (Memory::Fill &F : S->Fills)
    Visit(F.When);
  for (Resource &R : S->Resources)
    for (Cond *C : {&R.Acquired, &R.Live, &R.Released, &R.Excused})
      Visit(*C);
}

} // namespace cudaleak::flow

#endif // CUDALEAK_FLOW_SUMMARY_SUMMARIZER_H
