// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Symbolic values. A term names one scalar, and a value says which term a
/// variable holds on which paths.

#ifndef CUDALEAK_FLOW_SYMBOLIC_TERM_H
#define CUDALEAK_FLOW_SYMBOLIC_TERM_H

#include "flow/symbolic/Cond.h"
#include "ir/Place.h"
#include "llvm/ADT/SmallVector.h"
#include <limits>

namespace cudaleak::flow {

using namespace ir;

/// No address or handle is smaller, so none equals a constant such as
/// `cudaStreamPerThread`.
inline constexpr int64_t LowestAddress = 4096;

/// Terms of equal structure are one object, except for new symbols.
struct Term {
  enum Kind : uint8_t {
    Const,      ///< Imm
    Param,      ///< Number Imm.
    Unwinding,  ///< The number of exceptions in flight on entry.
    LastStatus, ///< That of the last toolkit call before entry.
    Local,      ///< The address of a variable. Ref is its LocalVariable.
    Global,     ///< Likewise, by identity Imm. Ref is null for a switch.
    Function,   ///< Ref is the Function.
    Type,       ///< Ref is a ThrownType.
    Field,      ///< The address of field Imm of A. Ref is the Field.
    Index,      ///< The address A + B.
    /// What was at address A on entry or, given B, since the fill B.
    Initial,
    Offset, ///< A + Imm
    Negate, ///< -A
    Arith,  ///< A Mode B
    Symbol, ///< A new unknown, of the Source in Mode.
    Heap,   ///< The address of a new object, of the HeapMode in Mode.
    Handle, ///< The handle of resource number Imm.
  };

  enum Source : uint8_t {
    Opaque,   ///< Comes from code that is not visible.
    Abstract, ///< Stands for values that were merged.
    Widened,  ///< Stands for values that were too many to follow.
    WorkStatus,
    SetupStatus,
    CleanupStatus,
    Measure,
  };

  static constexpr int64_t Lowest = std::numeric_limits<int64_t>::min();
  static constexpr int64_t Highest = std::numeric_limits<int64_t>::max();

  Kind K = Const;
  uint8_t Mode = 0;
  Sort Of = Sort::Signed;
  uint8_t Depth = 0;
  /// It is built from something that callers cannot name.
  bool IsInternal = false;
  /// It is built from the result of code that is not visible.
  bool IsOpaque = false;
  bool IsWidened = false, IsMeasured = false;
  unsigned Id = 0;
  const Term *A = nullptr, *B = nullptr;
  int64_t Imm = 0;
  int64_t Min = Lowest, Max = Highest;
  const void *Ref = nullptr;
  /// For a new symbol, the call that it comes from.
  const Trace *From = nullptr;

  bool isZero() const { return K == Const && Imm == 0; }
  bool isSymbol(Source S) const { return K == Symbol && Mode == S; }
  bool isHeap(HeapMode Is) const { return K == Heap && heapMode() == Is; }
  bool isArith(Operator Is) const { return K == Arith && op() == Is; }
  /// Whether it is the made-up address at which a switch keeps its value.
  bool isSwitchCell() const { return K == Global && !Ref; }
  bool isPart() const { return K == Field || K == Index; }
  /// Whether it is something that the caller passed or left in memory.
  bool isInput() const { return (K == Param || K == Initial) && !IsInternal; }
  /// Whether it is known to be an address or a handle.
  bool isReference() const {
    return isPart() || K == Local || K == Global || K == Function ||
           K == Type || K == Heap || K == Handle;
  }

  HeapMode heapMode() const {
    assert(K == Heap);
    return HeapMode{Mode};
  }
  Operator op() const {
    assert(K == Arith);
    return Operator{Mode};
  }
  const ir::Field &field() const { return refAs<ir::Field>(Field); }
  const ir::Function &function() const { return refAs<ir::Function>(Function); }
  const LocalVariable &local() const { return refAs<LocalVariable>(Local); }
  const ThrownType &thrown() const { return refAs<ThrownType>(Type); }
  /// Null unless it is the address of a global variable.
  const ir::Global *global() const {
    return K == Global ? static_cast<const ir::Global *>(Ref) : nullptr;
  }
  template <class T> const T &refAs([[maybe_unused]] Kind Expected) const {
    assert(K == Expected && Ref);
    return *static_cast<const T *>(Ref);
  }

  /// The whole object that this address lies in.
  const Term *object() const {
    const Term *T = this;
    while (T->isPart())
      T = T->A;
    return T;
  }
  /// The next step on the way from this term back to a variable, or null.
  const Term *parent() const { return isPart() || K == Initial ? A : nullptr; }
  /// The variable or object from which this term is reached.
  const Term *root() const {
    const Term *T = this;
    while (T->parent())
      T = T->parent();
    return T;
  }
  bool isReachedFrom(const Term *Other) const {
    for (const Term *T = parent(); T; T = T->parent())
      if (T == Other)
        return true;
    return false;
  }
  /// The last of the user's fields on the way to this term, if any.
  const Term *userField() const {
    for (const Term *T = this; T; T = T->parent())
      if (T->K == Field && T->field().Of == ir::Field::Kind::User)
        return T;
    return nullptr;
  }
  /// The innermost array on the way to this term, if any.
  const Term *array() const {
    for (const Term *T = this; T; T = T->parent())
      if (T->K == Index)
        return T->A;
    return nullptr;
  }
  template <class Fn> bool anyPart(const Fn &Test) const {
    return Test(*this) || (A && A->anyPart(Test)) || (B && B->anyPart(Test));
  }
};

/// Whether \p V tests a value that the analysis has lost sight of.
inline bool isWidenedTest(const Variable &V) {
  return V.Subject->IsWidened && V.Otherwise == NoFailure;
}

/// Whether \p V tests the result of code that is not visible.
inline bool isOpaqueTest(const Variable &V) {
  return V.Subject->IsOpaque && V.Otherwise == NoFailure;
}

/// Whether \p V tests the number of exceptions in flight.
inline bool isUnwindingTest(const Variable &V) {
  return V.Subject->anyPart(
      [](const Term &T) { return T.K == Term::Unwinding; });
}

/// Whether \p T is, or lies in, something that the caller can name.
inline bool comesFromCaller(const Term *T) {
  for (; T->parent(); T = T->parent())
    if (T->K == Term::Initial && T->B)
      return false;
  return T->K == Term::Param || T->K == Term::Global;
}

struct Alternative {
  Cond When;
  const Term *Is = nullptr;
};

/// Alternatives that exclude each other, and cover the paths on which the
/// value is used.
class Value {
public:
  Value() = default;
  Value(const Term *T) : Alternatives{{Cond::always(), T}} {}

  const Alternative *begin() const { return Alternatives.begin(); }
  const Alternative *end() const { return Alternatives.end(); }
  size_t size() const { return Alternatives.size(); }
  bool empty() const { return Alternatives.empty(); }
  /// The term, if there is only one.
  const Term *only() const { return size() == 1 ? begin()->Is : nullptr; }

  void add(Cond When, const Term *T) {
    if (!When)
      return;
    for (Alternative &Old : Alternatives) {
      if (Old.Is == T) {
        Old.When |= When;
        return;
      }
    }
    Alternatives.push_back({When, T});
  }
  void add(Cond When, const Value &V) {
    for (auto [Guard, T] : V)
      add(When & Guard, T);
  }

  /// The paths on which the value is \p T.
  Cond is(const Term *T) const {
    for (const Alternative &Old : Alternatives)
      if (Old.Is == T)
        return Old.When;
    return {};
  }

  /// Without the alternatives that cannot occur on the paths \p Where.
  Value on(Cond Where) const {
    Value Result;
    for (const Alternative &Old : Alternatives)
      if (size() == 1 || Old.When.meets(Where))
        Result.Alternatives.push_back(Old);
    if (Result.size() == 1)
      Result.Alternatives[0].When = Cond::always();
    return Result;
  }

  static Value select(Cond If, const Value &Then, const Value &Else) {
    Value Result;
    for (auto [Guard, T] : Else)
      Result.add(Guard - If, T);
    Result.add(If, Then);
    return Result;
  }

private:
  llvm::SmallVector<Alternative, 2> Alternatives;
};

} // namespace cudaleak::flow

#endif // CUDALEAK_FLOW_SYMBOLIC_TERM_H
