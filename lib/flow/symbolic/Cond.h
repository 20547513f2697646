// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Sets of paths, as reduced ordered binary decision diagrams.
///
/// A variable is one test that the code makes. Tests that do not depend on
/// each other cost one node each, which is why no path is ever enumerated.

#ifndef CUDALEAK_FLOW_SYMBOLIC_COND_H
#define CUDALEAK_FLOW_SYMBOLIC_COND_H

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/PointerIntPair.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/Allocator.h"
#include <deque>
#include <optional>
#include <vector>

namespace cudaleak::flow {

class Diagram;
struct Term;

/// What has gone wrong when a test does not come out as expected. They combine
/// as bits.
enum FailureKind : uint8_t {
  NoFailure = 0,
  WorkFails = 1,
  SetupFails = 2,
  /// A release fails, a new handle is null, or a caller is already unwinding.
  Unlikely = 4,
  CallFails = WorkFails | SetupFails,
  AnyFailure = CallFails | Unlikely,
};

/// The test `Subject < Bound`.
struct Variable {
  const Term *Subject = nullptr;
  int64_t Bound = 0;
  FailureKind Otherwise = NoFailure;
  bool Expected = true;
  /// Variables of a higher level are nearer the root.
  uint64_t Level = 0;
  Variable *Below = nullptr;
  unsigned Number = 0, Chapter = 0;
  /// How often the anchor was to be moved back to it.
  unsigned Followers = 0;
  /// Null once the variable has been copied into a summary.
  Diagram *Owner = nullptr;
};

/// A set of paths. Equal sets compare equal. It converts to true unless empty.
class Cond {
public:
  struct Node;

  Cond() = default;
  explicit Cond(const Node *N) : Edge(N, false) {}
  static Cond always() { return ~Cond(); }
  static Cond when(bool Holds) { return Holds ? always() : Cond(); }

  explicit operator bool() const { return *this != Cond(); }
  bool isAlways() const { return *this == always(); }
  bool isConstant() const { return !node(); }
  bool operator==(const Cond &) const = default;

  /// Tells sets apart, in a table.
  const void *key() const { return Edge.getOpaqueValue(); }
  const Variable &top() const;
  Cond low() const;
  Cond high() const;

  /// \p Then on these paths and \p Else on the others.
  Cond select(Cond Then, Cond Else) const;
  Cond operator&(Cond Other) const { return select(Other, Cond()); }
  Cond operator|(Cond Other) const { return select(always(), Other); }
  Cond operator-(Cond Other) const { return Other.select(Cond(), *this); }
  Cond operator~() const { return invertedIf(true); }
  Cond &operator&=(Cond Other) { return *this = *this & Other; }
  Cond &operator|=(Cond Other) { return *this = *this | Other; }
  Cond &operator-=(Cond Other) { return *this = *this - Other; }
  /// Whether the two have a path in common. It stops at the first.
  bool meets(Cond Other) const;
  bool implies(Cond Other) const { return !meets(~Other); }

  /// The set with each test of these kinds fixed to its expected outcome. The
  /// result no longer mentions those tests.
  Cond assumingNo(FailureKind Kinds) const;
  /// Existential quantification: the paths that are in the set for some outcome
  /// of the chosen tests.
  Cond exists(llvm::function_ref<bool(const Variable &)> Chosen) const;
  /// A set that agrees with this one on the paths \p Care, and is simpler.
  Cond restrict(Cond Care) const;
  /// Calls \p Visit on each test that the set depends on, maybe repeatedly.
  void forEachTest(llvm::function_ref<void(const Variable &)> Visit) const;
  bool dependsOn(llvm::function_ref<bool(const Variable &)> Chosen) const;

private:
  friend class Diagram;

  const Node *node() const { return Edge.getPointer(); }
  bool isInverted() const { return Edge.getInt(); }
  Cond invertedIf(bool Inverts) const {
    Cond Result = *this;
    Result.Edge.setInt(isInverted() != Inverts);
    return Result;
  }
  /// Unlike its address, this is the same in every run.
  uint64_t number() const;

  struct Aligned {
    static void *getAsVoidPointer(const Node *N) {
      return const_cast<Node *>(N);
    }
    static const Node *getFromVoidPointer(void *P) {
      return static_cast<Node *>(P);
    }
    static constexpr int NumLowBitsAvailable = 1;
  };
  /// A set and its complement share their nodes. With no node it is empty.
  llvm::PointerIntPair<const Node *, 1, bool, Aligned> Edge;
};

struct Cond::Node {
  const Variable *Var;
  Cond Low, High;
  /// The latest of its tests and its branches'.
  const Variable *Last = nullptr;
  uint64_t Number = 0;
};

inline const Variable &Cond::top() const {
  assert(!isConstant() && "a constant makes no test");
  return *node()->Var;
}
inline Cond Cond::low() const { return node()->Low.invertedIf(isInverted()); }
inline Cond Cond::high() const { return node()->High.invertedIf(isInverted()); }

/// Outcomes for some of the tests.
class Choices {
public:
  void set(const Variable &V, bool Outcome) {
    Outcomes[&V] = Outcome;
    Fixed.clear();
  }
  void unset(const Variable &V) {
    Outcomes.erase(&V);
    Fixed.clear();
  }
  std::optional<bool> get(const Variable &V) const;
  /// The outcome, where a test that has none comes out as expected.
  bool outcome(const Variable &V) const { return get(V).value_or(V.Expected); }

  /// What is left of \p C given these outcomes.
  Cond fix(Cond C);
  /// Whether the one path given by outcome() is in \p C.
  bool takes(Cond C) const;
  /// Finds a path in \p C, which is not empty, that departs from outcome()
  /// only where it must. Returns the tests at which it does.
  std::vector<const Variable *> departures(Cond C) const;
  /// One path in \p C, with as few failures as the search finds.
  static Choices pathIn(Cond C);

private:
  llvm::DenseMap<const Variable *, bool> Outcomes;
  llvm::DenseMap<const void *, Cond> Fixed;
};

/// Maps each path outside a set to the nearest one inside it, and so rids other
/// sets of the tests that only keep to it. Unlike Cond::restrict, this
/// preserves every relation between those sets.
class Projection {
public:
  explicit Projection(Cond Onto) : Onto(Onto) {}
  Cond operator()(Cond C) { return project(C, Onto); }

private:
  Cond project(Cond, Cond In);

  Cond Onto;
  llvm::DenseMap<std::pair<const void *, const void *>, Cond> Done;
};

/// Owns the nodes of one function's conditions, and orders their tests.
///
/// A new test goes below the last one. A diagram is then as wide as the number
/// of states that the code can be in at that point. It is also rebuilt for each
/// test, so a long function is cut into chapters, each above the one before.
class Diagram {
public:
  Diagram() { addChapter(); }

  /// Adds a test just below the anchor, and makes it the anchor.
  Cond add(Variable);
  /// The paths on which one test has the given outcome.
  Cond literal(const Variable &V, bool Outcome) {
    return node(V, Cond::when(!Outcome), Cond::when(Outcome));
  }
  /// Moves the anchor to the last test of \p C. A test and those that it guards
  /// have to be neighbours, or the diagram for many of them is exponential.
  void near(Cond C);
  /// Starts a chapter if this one is long enough.
  void mayEndChapter();
  /// The one that comes later in the order of adding. Either may be null.
  static Variable *later(Variable *, Variable *);
  Variable *anchor() const { return Anchor; }
  void setAnchor(Variable *V) { Anchor = V ? V : Anchor; }

  void allowSteps(size_t More) { MaxSteps += More; }
  size_t numTests() const { return NumTests; }
  /// Once set, results are meaningless and the function has to be given up.
  bool overflowed() const { return Steps > MaxSteps; }

  /// Starts a new allowance, whatever was left of the last. The sets that were
  /// made before an overflow are valid again.
  void resetSteps(size_t Allowed);
  size_t steps() const { return Steps; }

  /// While one exists, steps do not count against what is allowed.
  class FreeSteps {
  public:
    explicit FreeSteps(Diagram &Of)
        : Of(Of), Steps(Of.Steps), MaxSteps(Of.MaxSteps) {
      if (!Of.overflowed())
        Of.MaxSteps = SIZE_MAX;
    }
    FreeSteps(const FreeSteps &) = delete;
    ~FreeSteps() { Of.MaxSteps = MaxSteps + (Of.Steps - Steps); }

  private:
    Diagram &Of;
    size_t Steps, MaxSteps;
  };

private:
  friend class Cond;
  friend class Choices;
  friend class Projection;

  size_t MaxSteps = 0;

  Cond node(const Variable &, Cond Low, Cond High);
  Cond select(Cond If, Cond Then, Cond Else);
  bool meet(Cond, Cond);
  void spreadLevels();
  void addChapter();

  struct Cached {
    Cond If, Then, Else, Result;
  };
  Cached &slot(Cond If, Cond Then, Cond Else);
  void remember(const Cached &);

  llvm::BumpPtrAllocator Arena;
  /// For each test, its nodes by the numbers of their two branches.
  std::deque<llvm::SmallDenseMap<uint64_t, const Cond::Node *, 4>> Nodes;
  std::vector<Cached> Cache = std::vector<Cached>(64);
  llvm::DenseMap<std::pair<const void *, unsigned>, Cond> Assumed;
  Variable *Top = nullptr, *Anchor = nullptr;
  size_t ChapterStart = 0;
  size_t Steps = 0, NumTests = 0, NumNodes = 0;
};

} // namespace cudaleak::flow

#endif // CUDALEAK_FLOW_SYMBOLIC_COND_H
