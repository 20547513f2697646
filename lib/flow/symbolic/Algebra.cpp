// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Simplifies terms and decides tests on them.

#include "flow/symbolic/Algebra.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/CheckedArithmetic.h"

namespace cudaleak::flow {

static constexpr unsigned MaxDepth = 16;
static constexpr unsigned MaxNumbers = 8, MaxVague = 2, MaxReferences = 32;
/// How many pairs of alternatives an operation on vague numbers looks at.
static constexpr unsigned MaxVaguePairs = 3;

static int64_t saturatingAdd(int64_t L, int64_t R) {
  if (L == Term::Lowest || L == Term::Highest)
    return L;
  return llvm::checkedAdd(L, R).value_or(R < 0 ? Term::Lowest : Term::Highest);
}

static int64_t negated(int64_t N) {
  if (N == Term::Lowest || N == Term::Highest)
    return N == Term::Lowest ? Term::Highest : Term::Lowest;
  return -N;
}

/// Whether \p T is a number that is neither known nor a status. Following many
/// of those costs much and rarely decides the fate of a handle.
static bool isVague(const Term *T) {
  return !T->isReference() && T->K != Term::Const && T->Of != Sort::Pointer &&
         T->Of != Sort::Status && T->Of != Sort::Bool;
}

static size_t countVague(const Value &V) {
  // What a variable holds before its declaration is never read.
  auto IsUnborn = [](const Term *T) {
    return T->K == Term::Initial && !T->B && T->A->object()->K == Term::Local;
  };
  return llvm::count_if(V, [&](const Alternative &A) {
    return isVague(A.Is) && !IsUnborn(A.Is);
  });
}

static bool isTooVague(const Value &L, const Value &R) {
  return L.size() * R.size() > MaxVaguePairs &&
         ((countVague(L) > 0 && R.size() > 1) ||
          (countVague(R) > 0 && L.size() > 1));
}

static Term ofSort(Term::Kind K, Sort Of) {
  return {.K = K,
          .Of = Of,
          .Min = Of == Sort::Signed ? Term::Lowest : 0,
          .Max = Of == Sort::Bool ? 1 : Term::Highest};
}

const Term *Algebra::fresh(Term T) {
  T.Id = NumTerms++;
  T.A = T.B = nullptr;
  T.Depth = 0;
  T.IsInternal = true;
  T.IsWidened = T.isSymbol(Term::Widened);
  T.IsOpaque = T.isSymbol(Term::Opaque) || T.IsWidened;
  T.IsMeasured = T.isSymbol(Term::Measure);
  return new (Arena) Term(T);
}

const Term *Algebra::intern(Term T) {
  for (const Term *Operand : {T.A, T.B}) {
    if (!Operand)
      continue;
    T.Depth = std::max<uint8_t>(T.Depth, Operand->Depth + 1);
    T.IsInternal |= Operand->IsInternal;
    T.IsOpaque |= Operand->IsOpaque;
    T.IsWidened |= Operand->IsWidened;
    T.IsMeasured |= Operand->IsMeasured;
  }
  const Term *&Slot = Interned[{T.K << 8 | T.Mode, T.A, T.B, T.Imm}];
  if (!Slot && T.Depth > MaxDepth) {
    Slot = symbol(Term::Widened, T.Of);
  } else if (!Slot) {
    T.Id = NumTerms++;
    Slot = new (Arena) Term(T);
  }
  return Slot;
}

const Term *Algebra::constant(int64_t N) {
  return intern({.K = Term::Const, .Imm = N, .Min = N, .Max = N});
}

const Term *Algebra::leaf(Term::Kind K, int64_t Imm, const void *Ref, Sort Of) {
  Term T = ofSort(K, Of);
  T.Imm = Imm;
  T.Ref = Ref;
  T.IsInternal = K == Term::Local;
  if (T.isReference())
    T.Min = LowestAddress;
  return intern(T);
}

const Term *Algebra::symbol(Term::Source Source, Sort Of, const Trace *From) {
  Term T = ofSort(Term::Symbol, Of);
  T.Mode = Source;
  T.From = From;
  return fresh(T);
}

const Term *Algebra::between(int64_t Min, int64_t Max, Sort Of) {
  return fresh({.K = Term::Symbol,
                .Mode = Term::Abstract,
                .Of = Of,
                .Min = Min,
                .Max = Max});
}

const Term *Algebra::field(const Term *Object, const Field &F) {
  return intern({.K = Term::Field,
                 .Of = Sort::Pointer,
                 .A = Object,
                 .Imm = static_cast<int64_t>(F.Id),
                 .Min = LowestAddress,
                 .Ref = &F});
}

const Term *Algebra::index(const Term *Base, const Term *Index) {
  if (Base->K == Term::Index) {
    Index = arith(Operator::Add, Base->B, Index, Sort::Signed);
    Base = Base->A;
  }
  if (Index->isZero())
    return Base;
  return intern({.K = Term::Index,
                 .Of = Sort::Pointer,
                 .A = Base,
                 .B = Index,
                 .Min = LowestAddress});
}

const Term *Algebra::initial(const Term *Address, Sort Of, const Term *Fill) {
  Term T = ofSort(Term::Initial, Of);
  T.A = Address;
  T.B = Fill;
  if (Address->global() && Address->global()->IsCounter)
    T.Min = 0;
  return intern(T);
}

const Term *Algebra::offset(const Term *T, int64_t N) {
  auto Sum = [&] { return static_cast<int64_t>(uint64_t(T->Imm) + N); };
  if (T->K == Term::Const)
    return constant(Sum());
  if (T->K == Term::Offset) {
    N = Sum();
    T = T->A;
  }
  if (N == 0)
    return T;
  return intern({.K = Term::Offset,
                 .A = T,
                 .Imm = N,
                 .Min = saturatingAdd(T->Min, N),
                 .Max = saturatingAdd(T->Max, N)});
}

/// Whether the two cannot be the same address or handle.
static bool areDistinct(const Term *L, const Term *R) {
  if (L->K == Term::Index || R->K == Term::Index) {
    L = L->object();
    R = R->object();
    if (L == R)
      return false;
  }
  auto IsNew = [](const Term *T) { return T->isReference() && T->IsInternal; };
  return (L->isReference() && R->isReference()) || (IsNew(L) && R->isInput()) ||
         (IsNew(R) && L->isInput());
}

const Term *Algebra::difference(const Term *L, const Term *R) {
  auto Negate = [&](const Term *T) {
    return T->K == Term::Negate ? T->A
                                : intern({.K = Term::Negate,
                                          .A = T,
                                          .Min = negated(T->Max),
                                          .Max = negated(T->Min)});
  };
  if (L == R)
    return zero();
  if (R->K == Term::Const)
    return offset(L, negated(R->Imm));
  if (R->K == Term::Offset)
    return offset(difference(L, R->A), negated(R->Imm));
  if (L->K == Term::Offset)
    return offset(difference(L->A, R), L->Imm);
  if (L->K == Term::Const)
    return offset(Negate(R), L->Imm);

  auto Base = [](const Term *T) { return T->K == Term::Index ? T->A : T; };
  auto Index = [&](const Term *T) { return T == Base(T) ? zero() : T->B; };
  if (Base(L) == Base(R))
    return difference(Index(L), Index(R));
  if (L->Id > R->Id)
    return Negate(difference(R, L));
  return intern({.K = Term::Arith,
                 .Mode = static_cast<uint8_t>(Operator::Sub),
                 .A = L,
                 .B = R,
                 .Min = areDistinct(L, R) ? 1 : Term::Lowest});
}

static std::optional<int64_t> fold(Operator Op, int64_t L, int64_t R) {
  switch (Op) {
  case Operator::Mul:
    return llvm::checkedMul(L, R);
  case Operator::Div:
    return R > 0 ? std::optional(L / R) : std::nullopt;
  case Operator::Rem:
    return R > 0 ? std::optional(L % R) : std::nullopt;
  case Operator::And:
    return L & R;
  case Operator::Or:
    return L | R;
  case Operator::Xor:
    return L ^ R;
  case Operator::Shl:
    return R >= 0 && R < 63 ? llvm::checkedMul(L, int64_t{1} << R)
                            : std::nullopt;
  case Operator::Shr:
    return R >= 0 && R < 64 ? std::optional(L >> R) : std::nullopt;
  default:
    return std::nullopt;
  }
}

const Term *Algebra::arith(Operator Op, const Term *L, const Term *R, Sort Of,
                           int64_t Name) {
  if (Op == Operator::Sub)
    return difference(L, R);
  const bool Commutes = llvm::is_contained(
      {Operator::Add, Operator::Mul, Operator::And, Operator::Or}, Op);
  if (Commutes && R->K != Term::Const && (L->K == Term::Const || L->Id > R->Id))
    std::swap(L, R);
  if (R->K == Term::Const) {
    if (Op == Operator::Add)
      return offset(L, R->Imm);
    if (L->K == Term::Const)
      if (const std::optional<int64_t> Folded = fold(Op, L->Imm, R->Imm))
        return constant(*Folded);
    if (Commutes && R->Imm == 0)
      return Op == Operator::Or ? L : R;
    if (R->Imm == 1 && (Op == Operator::Mul || Op == Operator::Div ||
                        (Op == Operator::And && L->Of == Sort::Bool)))
      return L;
  }
  Term T = ofSort(Term::Arith, Of);
  T.Mode = static_cast<uint8_t>(Op);
  T.A = L;
  T.B = R;
  T.Imm = Name;
  T.IsOpaque = Op == Operator::Query;
  return intern(T);
}

Value Algebra::arith(Operator Op, const Value &L, const Value &R, Sort Of,
                     int64_t Name) {
  if (isTooVague(L, R) && Of != Sort::Status)
    return symbol(Term::Widened, Of);
  return combine(L, R, [&](const Term *Left, const Term *Right) -> Value {
    // `Failed |= call()` is zero exactly when both are.
    auto IsFlag = [](const Term *T) {
      return T->Of == Sort::Status || T->Of == Sort::Bool;
    };
    if ((Op == Operator::Or || Op == Operator::Add) &&
        (IsFlag(Left) || IsFlag(Right)) && !Left->isZero() &&
        !Right->isZero() && (Op == Operator::Or || Left->Min >= 0) &&
        (Op == Operator::Or || Right->Min >= 0))
      return Value::select(equals(Left, 0) & equals(Right, 0), zero(),
                           between(1, Term::Highest, Sort::Status));
    return arith(Op, Left, Right, Of, Name);
  });
}

Cond Algebra::compare(Relation Op, const Value &L, const Value &R) {
  if (isTooVague(L, R))
    return less(symbol(Term::Widened, Sort::Bool), 1);
  Cond Result;
  for (auto [LeftWhen, Left] : L) {
    for (auto [RightWhen, Right] : R) {
      const Cond Both = LeftWhen & RightWhen;
      if (!Both)
        continue;
      const Term *D = difference(Left, Right);
      // A test of its sign keeps it from being taken for a raised counter.
      // Ex) Device == -1
      if (D->K == Term::Offset && D->Imm > 0 && D->A->K == Term::Initial &&
          Left->K != Term::Offset && Right->K != Term::Offset)
        less(D->A, 0);
      // What exceeds a size in memory is itself positive, as in `N > Capacity`.
      if (!isEquality(Op) && D->K != Term::Const && Left->K != Term::Const &&
          Right->K != Term::Const && Left->Of == Sort::Unsigned &&
          Right->Of == Sort::Unsigned && Left->isInput() && Right->isInput()) {
        Result |= Both & (Op == Relation::Less ? less(D, 0) - less(Right, 1)
                                               : less(D, 1) | less(Left, 1));
        continue;
      }
      Result |= Both & (Op == Relation::Equal      ? equals(D, 0)
                        : Op == Relation::NotEqual ? ~equals(D, 0)
                        : Op == Relation::Less     ? less(D, 0)
                                                   : less(D, 1));
    }
  }
  return Result;
}

Value Algebra::boolean(Cond C) { return Value::select(C, constant(1), zero()); }

Cond Algebra::less(const Value &V, int64_t Bound) {
  Cond Result;
  for (auto [When, T] : V)
    Result |= When & less(T, Bound);
  return Result;
}

Cond Algebra::less(const Term *T, int64_t Bound) {
  if (Bound <= T->Min || Bound > T->Max)
    return Cond::when(Bound > T->Max);
  switch (T->K) {
  case Term::Offset:
    // A counter in memory that has just been raised is positive.
    if (T->A->K == Term::Initial && T->Imm > 0 && Bound <= 1 && Bound >= 0 &&
        !isTested(T->A))
      return {};
    return less(T->A, saturatingAdd(Bound, negated(T->Imm)));
  case Term::Negate:
    return ~less(T->A, saturatingAdd(negated(Bound), 1));
  case Term::Arith:
    // A size in bytes has the sign of the number of elements.
    if (T->op() == Operator::Mul && T->B->Min > 0 && (Bound == 0 || Bound == 1))
      return less(T->A, Bound);
    break;
  case Term::Handle:
  case Term::Heap:
    Bound = Bound <= LowestAddress ? 1 : Bound;
    break;
  default:
    break;
  }
  // Whether a status is zero has to be a test of its own.
  if (T->Of == Sort::Status && T->Min == 0)
    cut(T, 1);
  return cut(T, Bound);
}

static Variable testOf(const Term *T, int64_t Bound) {
  Variable V{.Subject = T, .Bound = Bound, .Expected = Bound > 1};
  if (Bound != 1)
    return V;
  if (T->K == Term::Handle)
    V.Otherwise = Unlikely;
  else if (T->K == Term::Heap)
    V.Otherwise = SetupFails;
  else if (T->K == Term::Unwinding || T->isSymbol(Term::CleanupStatus) ||
           (T->K == Term::Initial && T->A->K == Term::Field &&
            T->A->field().Of == Field::Kind::RarelySet))
    V = {T, Bound, Unlikely, true};
  else if (T->isSymbol(Term::SetupStatus))
    V = {T, Bound, SetupFails, true};
  else if (T->Of == Sort::Status)
    V = {T, Bound, WorkFails, true};
  return V;
}

Cond Algebra::cut(const Term *T, int64_t Bound) {
  if (IsSealed && !Cuts.contains(T))
    TestedLater.insert(T);
  auto &Known = Cuts[T];
  auto *Next = llvm::partition_point(
      Known, [&](const Cut &C) { return C.Bound < Bound; });
  if (Next != Known.end() && Next->Bound == Bound)
    return Next->Below;
  const Cond Lower = Next == Known.begin() ? Cond() : std::prev(Next)->Below;
  const Cond Upper = Next == Known.end() ? Cond::always() : Next->Below;
  const Cond Below = Lower | (Upper & Paths.add(testOf(T, Bound)));
  Known.insert(Next, {Bound, Below});
  return Below;
}

/// Ex) if (Code > 0) return Code;
bool Algebra::isSeenPositive(const Term *T, Cond When) const {
  const auto Found = Cuts.find(T);
  return Found != Cuts.end() && llvm::any_of(Found->second, [&](const Cut &C) {
           return C.Bound == 1 && !When.meets(C.Below);
         });
}

Value Algebra::limit(const Value &V) {
  if (V.size() <= MaxVague)
    return V;
  const bool MergeVague = countVague(V) > MaxVague;
  const bool MergeRest = V.size() > MaxReferences;
  auto IsExact = [](const Alternative &A) {
    return A.Is->K == Term::Const || A.Is->Of == Sort::Status ||
           A.Is->Of == Sort::Bool;
  };
  const bool MergeExact = llvm::count_if(V, IsExact) > MaxNumbers;
  if (!MergeVague && !MergeExact && !MergeRest)
    return V;

  Value Result;
  Cond Negative, Positive, Unknown;
  bool AllStatuses = true;
  for (const Alternative &A : V) {
    auto [When, T] = A;
    if (isVague(T) && MergeVague) {
      (T->Min > 0 || isSeenPositive(T, When) ? Positive : Unknown) |= When;
      AllStatuses = false;
      // The newest alternative is the one that is about to be tested.
    } else if (IsExact(A) && MergeExact && &A != V.end() - 1) {
      AllStatuses &= T->Of != Sort::Bool;
      Negative |= When & less(T, 0);
      Positive |= When - less(T, 1);
      Result.add(When & equals(T, 0), zero());
    } else if (MergeRest && !IsExact(A) && T->K != Term::Handle) {
      Unknown |= When;
    } else {
      Result.add(When, T);
    }
  }
  if (Negative)
    Result.add(Negative, between(Term::Lowest, -1));
  if (Positive)
    Result.add(Positive, between(1, Term::Highest,
                                 AllStatuses ? Sort::Status : Sort::Signed));
  if (Unknown)
    Result.add(Unknown, symbol(Term::Widened, Sort::Signed));
  return Result;
}

} // namespace cudaleak::flow
