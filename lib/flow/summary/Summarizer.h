// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// The state that the steps of summarising share.

#ifndef CUDALEAK_FLOW_SUMMARY_SUMMARIZER_H
#define CUDALEAK_FLOW_SUMMARY_SUMMARIZER_H

#include "flow/exec/Summary.h"

namespace cudaleak::flow {

/// Whether \p V may be a handle, or lead to one.
bool holdsReference(const Value &V);

class Summarizer {
public:
  /// \p Book stands in for that of \p Run. \p Held says what callers can reach.
  Summarizer(const Execution &Run, const Ledger &Book,
             const llvm::DenseMap<const Term *, Cond> &Held, bool IsBrief)
      : Run(Run), Book(Book), Held(Held), IsBrief(IsBrief) {}

  std::unique_ptr<Summary> build();

private:
  // Summarize.cpp
  void chooseExits();
  void chooseHandovers();
  void withhold(const Acquisition &, Cond Kept, Cause);
  void chooseEffects();
  void addEffect(const Effect &);
  /// Has callers give up on an input of theirs, on every path.
  void addEscape(const Term *Input, Reason, EscapeMode = EscapeMode::Keep);
  void chooseStores();
  void letGo(const Summary::Store &);
  // SummaryConditions.cpp
  void dropAssertions();
  void chooseForgotten();
  void forgetInputs();
  /// What tells one successful path from another.
  Cond onSuccess(Cond C) const {
    return Succeeds ? C.assumingNo(AnyFailure).restrict(Succeeds) : C;
  }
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

  const Execution &Run;
  const Ledger &Book;
  const llvm::DenseMap<const Term *, Cond> &Held;
  /// A brief summary tests no input but the parameters, and leaves out the
  /// handles that are global or made on demand.
  const bool IsBrief;
  std::unique_ptr<Summary> S = std::make_unique<Summary>();
  Cond Exits, Errors, Throws, Succeeds;
  /// The inputs whose tests are taken to come out either way.
  llvm::SmallPtrSet<const Term *, 8> Forgotten;
  /// The heap objects that a store which is left out would have kept.
  llvm::SmallPtrSet<const Term *, 4> Foreign;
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
  for (Summary::Handover &R : S->Handovers)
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
  for (Summary::Handover &R : S->Handovers)
    for (Cond *C : {&R.Acquired, &R.Live, &R.Released, &R.GivenUp})
      Visit(*C);
}

} // namespace cudaleak::flow

#endif // CUDALEAK_FLOW_SUMMARY_SUMMARIZER_H
