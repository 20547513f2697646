// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Builds terms, and turns comparisons of them into conditions.
///
/// The tests on one term cut its range into intervals, so no condition holds a
/// path on which they contradict each other. Two terms are compared by testing
/// their difference.

#ifndef CUDALEAK_FLOW_SYMBOLIC_ALGEBRA_H
#define CUDALEAK_FLOW_SYMBOLIC_ALGEBRA_H

#include "flow/symbolic/Term.h"
#include "llvm/ADT/DenseSet.h"

namespace cudaleak::flow {

class Algebra {
public:
  const Term *constant(int64_t);
  const Term *zero() { return constant(0); }
  /// A term without operands: a parameter, or the address of something named.
  const Term *leaf(Term::Kind, int64_t Imm, const void *Ref = nullptr,
                   Sort = Sort::Pointer);
  /// A term that differs from all others. Its kind and range are the pattern's.
  const Term *fresh(Term Pattern);
  const Term *symbol(Term::Source, Sort, const Trace *From = nullptr);
  const Term *between(int64_t Min, int64_t Max, Sort = Sort::Signed);

  const Term *field(const Term *Object, const Field &);
  const Term *index(const Term *Base, const Term *Index);
  const Term *initial(const Term *Address, Sort, const Term *Fill = nullptr);
  const Term *offset(const Term *, int64_t);
  const Term *arith(Operator, const Term *, const Term *, Sort,
                    int64_t Name = 0);

  Value arith(Operator, const Value &, const Value &, Sort, int64_t Name = 0);
  Cond compare(Relation, const Value &, const Value &);
  Value boolean(Cond);

  Cond less(const Term *, int64_t Bound);
  Cond less(const Value &, int64_t Bound);
  Cond equals(const Term *T, int64_t N) {
    return N == Term::Highest ? ~less(T, N) : less(T, N + 1) - less(T, N);
  }
  Cond equals(const Value &V, int64_t N) {
    return compare(Relation::Equal, V, constant(N));
  }
  /// Whether a test was made on \p T before seal().
  bool isTested(const Term *T) const {
    return Cuts.contains(T) && !TestedLater.contains(T);
  }
  /// Says that a pointer is followed, and gives the paths on which it is null.
  /// One that has not been tested yet is taken to be null on none.
  Cond assumeUsed(const Term *Pointer) {
    if (!Cuts.contains(Pointer))
      const_cast<Term *>(Pointer)->Min = LowestAddress;
    return equals(Pointer, 0);
  }
  /// Ends the tests that the code makes. Later ones are only questions about
  /// it, so that what one reader asks does not change another's answers.
  void seal() { IsSealed = true; }

  /// Bounds the number of alternatives by merging numbers of equal sign.
  Value limit(const Value &);

  /// Applies \p Make to each pair of alternatives that can occur together.
  template <class Fn> Value combine(const Value &L, const Value &R, Fn Make) {
    Value Result;
    for (auto [LeftWhen, Left] : L)
      for (auto [RightWhen, Right] : R)
        if (const Cond Both = LeftWhen & RightWhen)
          Result.add(Both, Make(Left, Right));
    return limit(Result);
  }

  /// The Term::Id of the next term.
  unsigned numTerms() const { return NumTerms; }

  Diagram &diagram() { return Paths; }
  const Diagram &diagram() const { return Paths; }

private:
  const Term *intern(Term);
  const Term *difference(const Term *, const Term *);
  Cond cut(const Term *, int64_t Bound);
  bool isSeenPositive(const Term *, Cond When) const;

  struct Cut {
    int64_t Bound;
    Cond Below;
  };

  Diagram Paths;
  llvm::BumpPtrAllocator Arena;
  llvm::DenseMap<std::tuple<unsigned, const Term *, const Term *, int64_t>,
                 const Term *>
      Interned;
  llvm::DenseMap<const Term *, llvm::SmallVector<Cut, 2>> Cuts;
  llvm::DenseSet<const Term *> TestedLater;
  bool IsSealed = false;
  unsigned NumTerms = 0;
};

} // namespace cudaleak::flow

#endif // CUDALEAK_FLOW_SYMBOLIC_ALGEBRA_H
