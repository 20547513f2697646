// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Models the functions of the C library that allocate, copy, start a thread or
/// end the process.

#include "lower/models/Models.h"

using namespace clang;

namespace cudaleak::lower::models {

/// What an argument pointed to before it became a `void *`.
static QualType pointeeOf(const Evaluated &O) {
  const QualType Type =
      O.Source ? O.Source->IgnoreParenCasts()->getType() : O.Type;
  return QualType(Type->getPointeeOrArrayElementType(), 0);
}

/// The block keeps its elements, and is taken to stay where it is.
static Reg reallocate(Builder &B, const Invocation &Call) {
  const Reg Old = B.value(Call.Args[0]);
  B.fill(Old, FillMode::Irregular);
  const Reg Fresh = B.emit(op::New{HeapMode::Nullable, Call.At});
  return B.select(Fresh, B.select(Old, Old, Fresh, Sort::Pointer), Zero,
                  Sort::Pointer);
}

/// For a `memset` of zero. Ex) memset(Slots, 0, 2 * sizeof(void *));
static void clear(Builder &B, Reg To, QualType Type, const Evaluated &Length) {
  Expr::EvalResult Bytes;
  if (!Length.Source || Length.Source->isInstantiationDependent() ||
      !Length.Source->EvaluateAsInt(Bytes, B.Ctx) || Type->isIncompleteType() ||
      Type->isDependentType() || !Type->isConstantSizeType())
    return B.fill(To, FillMode::Zero);
  const int64_t Count =
      numberFor(Bytes.Val.getInt()) /
      std::max<int64_t>(B.Ctx.getTypeSizeInChars(Type).getQuantity(), 1);
  if (Count == 0)
    return B.fill(To, FillMode::Havoc);
  if (Count > MaxElements || Catalog::isObject(Type))
    return B.fill(To, FillMode::Zero);
  for (int64_t I = 0; I < Count; ++I)
    B.store(B.index(To, B.constant(I)), Zero, B.Types.sortOf(Type));
}

std::optional<Reg> lowerCFunction(Builder &B, const Invocation &Call) {
  StringRef Name = Call.Name;
  Name.consume_front("__builtin_");
  const Operands Args = Call.Args;
  if (isOneOf(Name, {"malloc", "calloc", "aligned_alloc", "memalign"})) {
    const Reg Block = B.emit(op::New{HeapMode::Nullable, Call.At});
    if (Name == "calloc")
      B.fill(Block, FillMode::Zero);
    return Block;
  }
  if (Args.empty())
    return std::nullopt;
  if (Name == "free" && Call.Callee->isExternC())
    return B.emit(
               op::Free{B.value(Args[0]), ReleaseMode::Now, Call.At,
                        B.Whole.record(pointeeOf(Args[0])->getAsRecordDecl())}),
           Zero;
  if (Name == "realloc" && Args.size() == 2)
    return reallocate(B, Call);
  if (Name == "posix_memalign")
    return B.store(B.value(Args[0]), B.emit(op::New{HeapMode::New, Call.At}),
                   Sort::Pointer),
           Zero;
  if (isOneOf(Name, {"expect", "expect_with_probability", "unpredictable",
                     "assume_aligned"}))
    return B.value(Args[0]);
  if (isOneOf(Name, {"strcpy", "strncpy", "strcat", "strncat"})) {
    for (const Evaluated &Arg : Args.take_front(2))
      B.emit(op::Use{B.value(Arg), Call.At});
    return B.value(Args[0]);
  }
  // They fail only on a wide character that has no encoding, or on 2 GB of
  // text.
  if (isOneOf(Name, {"snprintf", "vsnprintf"}) && Call.Callee->isExternC())
    return lowerUnmodelled(B, Call), B.unknown(Sort::Unsigned);
  if (isOneOf(Name, {"exit", "_exit", "_Exit", "quick_exit"})) {
    if (Args[0].Source)
      markCode(B, *Args[0].Source);
    return B.emit(op::Exit{B.value(Args[0]), B.isAtProgramEnd()}), Zero;
  }
  if (Name == "pthread_create" && Args.size() == 4) {
    surrender(B, Args[2], Call.At, /*IsThread=*/true);
    B.escape(B.value(Args[3]), Reason::Thread, Call.At);
    return B.unknown(Sort::Signed);
  }
  if (!isOneOf(Name, {"memset", "memcpy", "memmove"}) || Args.size() != 3)
    return std::nullopt;

  const Reg To = B.value(Args[0]), From = B.value(Args[1]);
  const QualType Type = pointeeOf(Args[0]);
  B.emit(op::Use{To, Call.At});
  if (Name == "memset") {
    if (Type->isVoidType() || Type->isFloatingType() || Type->isCharType())
      return To;
    From == Zero ? clear(B, To, Type, Args[2]) : B.fill(To, FillMode::Havoc);
    return To;
  }
  B.emit(op::Use{From, Call.At});
  const bool IsOne = Args[2].Source && isa<UnaryExprOrTypeTraitExpr>(
                                           Args[2].Source->IgnoreParenCasts());
  if (IsOne && Type->isRecordType() &&
      B.Ctx.hasSameUnqualifiedType(Type, pointeeOf(Args[1])))
    return copyBytes(B, To, From, Type, Call.At), To;
  if (!pointeeOf(Args[1])->isFloatingType())
    B.escape(From, Reason::CopiedAsBytes, Call.At, EscapeMode::Contents);
  if (!Type->isFloatingType())
    B.fill(To, FillMode::Havoc);
  return To;
}

} // namespace cudaleak::lower::models
