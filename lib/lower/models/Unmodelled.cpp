// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Lowers the calls into a library that no model knows.

#include "lower/models/Models.h"
#include "clang/AST/Attr.h"
#include "llvm/Support/xxhash.h"

using namespace clang;

namespace cudaleak::lower::models {

void surrender(Builder &B, const Evaluated &Callback, SiteId At,
               bool IsThread) {
  const Callable Target = callable(B, Callback, SIZE_MAX);
  if (IsThread)
    B.emit(op::Spawn{Target.Function});
  if (Target.Function != Anything)
    B.call({.Callee = Target.Function,
            .Closure = Target.Object,
            .Flags = CallEventually | CallCannotThrow,
            .At = At,
            .Query = op::Call::Indirect},
           {});
  if (Catalog::isObject(Callback.Type))
    B.escape(Callback.Where, Reason::Callback, At);
}

static bool isDeferred(Operands Args) {
  const auto *Policy =
      Args.empty() || !Args[0].Source
          ? nullptr
          : dyn_cast<DeclRefExpr>(Args[0].Source->IgnoreParenImpCasts());
  return Policy && Catalog::nameOf(Policy->getDecl()) == "deferred";
}

Reg lowerUnmodelled(Builder &B, const Invocation &Call) {
  const FunctionDecl *Callee = Call.Callee;
  const auto *Method = dyn_cast_or_null<CXXMethodDecl>(Callee);
  const Evaluated *Self = Call.Object ? &*Call.Object : nullptr;
  const LibraryType Kind =
      Self ? B.Types.libraryType(Self->Type) : LibraryType::None;
  const bool HasCallback =
      llvm::any_of(Call.Args,
                   [&](auto &Arg) { return B.Types.isCallback(Arg.Type); }) &&
      Kind != LibraryType::Text;
  const bool IsThread = (Kind == LibraryType::Thread && Call.Name.empty()) ||
                        (Call.Name == "async" && !isDeferred(Call.Args));
  const bool Prints =
      Kind == LibraryType::Text || Call.Name == "<<" ||
      comparisonNamed(Call.Name) ||
      isOneOf(Call.Name, {"format", "format_to", "make_format_args", "print",
                          "println"}) ||
      (Callee && Catalog::isInFormatLibrary(*Callee)) ||
      (Callee && Callee->isExternC() && !Call.Name.starts_with("pthread_set"));
  // An algorithm reads and writes data, but a function may be one that frees.
  const bool BorrowsData =
      !Self && !HasCallback && !IsThread && !Catalog::isObject(Call.Result) &&
      !Call.Name.contains("free") && !Call.Name.contains("delete");

  const bool BorrowsAll = isParallelAlgorithm(B, Call);
  bool IsPure =
      Method ? Method->isConst()
             : Callee && (Callee->hasAttr<PureAttr>() ||
                          Callee->hasAttr<ConstAttr>() ||
                          comparisonNamed(Call.Name) || Callee->isConstexpr() ||
                          Call.Name == "getenv");
  for (auto [Number, Arg] : llvm::enumerate(Call.Args)) {
    if (Arg.Type.isNull())
      continue;
    const QualType Param = Callee && Number < Callee->getNumParams()
                               ? Callee->getParamDecl(Number)->getType()
                               : Arg.Type;
    const QualType Pointee = Param->isPointerOrReferenceType()
                                 ? Param->getPointeeType()
                                 : QualType();
    const LibraryType Given = B.Types.libraryType(Arg.Type);
    const QualType Element = Given == LibraryType::Pointer
                                 ? Catalog::typeArgument(Arg.Type, 0)
                                 : Arg.Type;
    const bool IsData =
        !Element.isNull() && (Element->isArithmeticType() ||
                              (Element->isPointerType() &&
                               (Element->getPointeeType()->isArithmeticType() ||
                                Element->getPointeeType()->isVoidType())));
    if (BorrowsAll)
      lend(B, Arg, B.Ctx.IntTy, Call.At);
    else if ((B.Types.isCallback(Arg.Type) && HasCallback) ||
             (IsThread && Number == 0 && Arg.Type->isRecordType() &&
              Given == LibraryType::None))
      surrender(B, Arg, Call.At, IsThread);
    else if (!Prints && !(BorrowsData && IsData) &&
             B.Types.mayHoldHandle(Arg.Type))
      B.escape(Arg.Where, IsThread ? Reason::Thread : Reason::LibraryCall,
               Call.At);
    const Reg Target = Pointee.isNull()           ? Zero
                       : Param->isReferenceType() ? Arg.Where
                                                  : B.value(Arg);
    // A function such as `make_tuple` only forwards its arguments.
    if (Target > Anything && !Pointee.isConstQualified() &&
        !(Call.Name.starts_with("make_") && Call.Into != Zero) &&
        !Param->isRValueReferenceType() && Given != LibraryType::Text &&
        (Arg.IsAddress || !Param->isReferenceType()) &&
        (B.at(Target).is<op::Local>() || B.at(Target).is<op::Field>() ||
         B.at(Target).is<op::Global>()))
      B.fill(Target, FillMode::Havoc);
  }
  // A library's base class shares its address with the user's object.
  const bool IsLifeOfBase = Kind == LibraryType::Other && Call.Args.empty() &&
                            (Call.Name.empty() || Call.Name == "~");
  if (Self && Kind != LibraryType::Text && Kind != LibraryType::Thread &&
      !IsLifeOfBase) {
    if (!BorrowsAll && B.Types.mayHoldHandle(Self->Type) &&
        (!IsPure || !Call.Result->isArithmeticType()))
      B.escape(Self->Where, Reason::LibraryCall, Call.At);
    if (!IsPure && Call.Name != "~" && Kind != LibraryType::Other)
      B.fill(Self->Where, FillMode::Forget);
  }
  if (Callee && Callee->isNoReturn())
    return B.abort(), Zero;
  if (Call.Into != Zero && B.Types.mayHoldHandle(Call.Result))
    B.fill(Call.Into, FillMode::Forget);
  if (Call.Result->isVoidType() || Call.Into != Zero)
    return Call.Into;
  if (Call.Result->isReferenceType() && (Self || !Call.Args.empty()) &&
      B.Types.libraryType(Call.Result) == LibraryType::Text)
    return Self ? Self->Where : Call.Args[0].Where;

  const Sort Of = B.Types.sortOf(Call.Result);
  SmallVector<Reg, 2> Inputs;
  if (Self)
    Inputs.push_back(Self->Where);
  for (const Evaluated &Arg : ArrayRef(Call.Args).take_front(3))
    Inputs.push_back(B.value(Arg));
  if (!IsPure || Inputs.size() > 2 || Call.Result->isReferenceType() ||
      Kind == LibraryType::Other)
    return B.unknown(Of);
  Inputs.resize(2, Zero);
  return B.arith(Operator::Query, Inputs[0], Inputs[1], Of,
                 static_cast<int64_t>(llvm::xxh3_64bits(Call.Name)));
}

} // namespace cudaleak::lower::models
