// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Sets of paths, as reduced ordered binary decision diagrams.
///
/// A variable is one test that the code makes. Tests that do not depend on
/// each other cost one node each, which is why no path is ever enumerated.

#ifndef CUDALEAK_FLOW_SYMBOLIC_COND_H
#define CUDALEAK_FLOW_SYMBOLIC_COND_H

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/Allocator.h"
#include <optional>
#include <vector>

namespace cudaleak::flow {

class Diagram;
struct Term;

/// What it means when a test does not come out as expected.
enum Surprise : uint8_t {
  NoSurprise = 0,
  WorkFails = 1,
  SetupFails = 2,
  /// A release fails, a new handle is null, or a caller is already unwinding.
  Unlikely = 4,
  AnyFailure = WorkFails | SetupFails,
  AnySurprise = AnyFailure | Unlikely,
};

/// The test `Subject < Bound`.
struct Variable {
  const Term *Subject = nullptr;
  int64_t Bound = 0;
  Surprise Otherwise = NoSurprise;
  bool Expected = true;
  /// Variables of a higher level are nearer the root.
  uint64_t Level = 0;
  Variable *Above = nullptr;
  /// Null once the variable has been copied into a summary.
  Diagram *Owner = nullptr;
};

/// A set of paths. Equal sets compare equal. It converts to true unless empty.
class Cond {
public:
  struct Node {
    const Variable *Var;
    const Node *Low, *High;
  };

  Cond() = default;
  explicit Cond(const Node *N) : N(N) {}
  static Cond always() { return Cond(&True); }
  static Cond when(bool Holds) { return Holds ? always() : Cond(); }

  explicit operator bool() const { return N != nullptr; }
  bool isAlways() const { return N == &True; }
  bool isConstant() const { return !N || isAlways(); }
  bool operator==(const Cond &) const = default;

  const Node *node() const { return N; }
  const Variable &top() const { return *N->Var; }
  Cond low() const { return Cond(N->Low); }
  Cond high() const { return Cond(N->High); }

  /// \p Then on these paths and \p Else on the others.
  Cond select(Cond Then, Cond Else) const;
  Cond operator&(Cond Other) const { return select(Other, Cond()); }
  Cond operator|(Cond Other) const { return select(always(), Other); }
  Cond operator-(Cond Other) const { return Other.select(Cond(), *this); }
  Cond operator~() const { return select(Cond(), always()); }
  Cond &operator&=(Cond Other) { return *this = *this & Other; }
  Cond &operator|=(Cond Other) { return *this = *this | Other; }
  Cond &operator-=(Cond Other) { return *this = *this - Other; }
  bool implies(Cond Other) const { return !(*this - Other); }

  /// The paths that remain once no surprise of these kinds happens. The result
  /// no longer mentions the tests concerned.
  Cond barring(Surprise Kinds) const;
  /// The paths that are in the set for some outcome of the chosen tests.
  Cond forSome(llvm::function_ref<bool(const Variable &)> Chosen) const;
  /// A set that agrees with this one on the paths \p Care, and is simpler.
  Cond given(Cond Care) const;
  /// Calls \p Visit on each test that the set depends on, maybe repeatedly.
  void forEachTest(llvm::function_ref<void(const Variable &)> Visit) const;
  bool dependsOn(llvm::function_ref<bool(const Variable &)> Chosen) const;

private:
  static const Node True;
  const Node *N = nullptr;
};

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
  /// One path in \p C, with as few surprises as the search finds.
  static Choices pathIn(Cond C);

private:
  llvm::DenseMap<const Variable *, bool> Outcomes;
  llvm::DenseMap<const Cond::Node *, Cond> Fixed;
};

/// Maps each path outside a set to the nearest one inside it, and so rids other
/// sets of the tests that only keep to it. Unlike Cond::given, this preserves
/// every relation between those sets.
class Projection {
public:
  explicit Projection(Cond Onto) : Onto(Onto) {}
  Cond operator()(Cond C) { return project(C, Onto); }

private:
  Cond project(Cond, Cond In);

  Cond Onto;
  llvm::DenseMap<std::pair<const Cond::Node *, const Cond::Node *>, Cond> Done;
};

/// Owns the nodes of one function's conditions.
class Diagram {
public:
  /// Adds a test just above the last one that was added or passed to near().
  /// A test and those that it guards have to be neighbours, or the diagram for
  /// many guarded tests is exponential.
  Cond add(Variable);
  /// The paths on which one test has the given outcome.
  Cond literal(const Variable &V, bool Outcome) {
    return node(V, Cond::when(!Outcome), Cond::when(Outcome));
  }
  void near(Cond C);
  Variable *anchor() const { return Anchor; }
  void setAnchor(Variable *V) { Anchor = V ? V : Anchor; }

  void allowSteps(size_t More) { MaxSteps += More; }
  size_t numTests() const { return NumTests; }
  /// Once set, results are meaningless and the function has to be given up.
  bool overflowed() const { return Steps > MaxSteps; }

private:
  friend class Cond;
  friend class Choices;
  friend class Projection;

  size_t MaxSteps = 300'000;

  Cond node(const Variable &, Cond Low, Cond High);
  Cond select(Cond If, Cond Then, Cond Else);
  void spreadLevels();

  struct Cached {
    Cond If, Then, Else, Result;
  };

  llvm::BumpPtrAllocator Arena;
  llvm::DenseMap<
      std::tuple<const Variable *, const Cond::Node *, const Cond::Node *>,
      const Cond::Node *>
      Nodes;
  std::vector<Cached> Cache = std::vector<Cached>(64);
  llvm::DenseMap<std::pair<const Cond::Node *, unsigned>, Cond> Barred;
  Variable *Bottom = nullptr, *Anchor = nullptr;
  size_t Steps = 0, NumTests = 0;
};

} // namespace cudaleak::flow

#endif // CUDALEAK_FLOW_SYMBOLIC_COND_H
