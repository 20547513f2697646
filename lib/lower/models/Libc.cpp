// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Models the functions of the C library that allocate, copy, start a thread or
/// end the process.

#include "lower/models/Models.h"

using namespace clang;

namespace cudaleak::lower::models {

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
    return B.emit(op::Free{B.value(Args[0]), ReleaseMode::Now, Call.At}), Zero;
  if (Name == "posix_memalign")
    return B.store(B.value(Args[0]), B.emit(op::New{HeapMode::New, Call.At}),
                   Sort::Pointer),
           Zero;
  if (Name == "expect")
    return B.value(Args[0]);
  if (isOneOf(Name, {"strcpy", "strncpy", "strcat", "strncat"})) {
    for (const Evaluated &Arg : Args.take_front(2))
      B.emit(op::Use{B.value(Arg), Call.At});
    return B.value(Args[0]);
  }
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

  auto PointeeOf = [](const Evaluated &O) {
    const QualType Type =
        O.Source ? O.Source->IgnoreParenCasts()->getType() : O.Type;
    return QualType(Type->getPointeeOrArrayElementType(), 0);
  };
  const Reg To = B.value(Args[0]), From = B.value(Args[1]);
  const QualType Type = PointeeOf(Args[0]);
  B.emit(op::Use{To, Call.At});
  if (Name == "memset") {
    if (!Type->isVoidType() && !Type->isFloatingType() && !Type->isCharType())
      B.fill(To, From == Zero ? FillMode::Zero : FillMode::Havoc);
    return To;
  }
  B.emit(op::Use{From, Call.At});
  const bool IsOne = Args[2].Source && isa<UnaryExprOrTypeTraitExpr>(
                                           Args[2].Source->IgnoreParenCasts());
  if (IsOne && Type->isRecordType() &&
      B.Ctx.hasSameUnqualifiedType(Type, PointeeOf(Args[1])))
    return copyBytes(B, To, From, Type, Call.At), To;
  if (!PointeeOf(Args[1])->isFloatingType())
    B.escape(From, Reason::CopiedAsBytes, Call.At, EscapeMode::Contents);
  if (!Type->isFloatingType())
    B.fill(To, FillMode::Havoc);
  return To;
}

} // namespace cudaleak::lower::models
