// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Lowers calls into the C and C++ libraries, GoogleTest and the toolkit's C++
/// libraries, other than those about smart pointers and containers.

#include "lower/Lowering.h"
#include "clang/AST/Attr.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/xxhash.h"

using namespace clang;

namespace cudaleak::lower {

static std::optional<BinaryOperatorKind> comparisonNamed(StringRef Name) {
  return llvm::StringSwitch<std::optional<BinaryOperatorKind>>(Name)
      .Cases({"==", "Compare", "CmpHelperEQ"}, BO_EQ)
      .Cases({"!=", "CmpHelperNE"}, BO_NE)
      .Cases({"<", "CmpHelperLT"}, BO_LT)
      .Cases({"<=", "CmpHelperLE"}, BO_LE)
      .Cases({">", "CmpHelperGT"}, BO_GT)
      .Cases({">=", "CmpHelperGE"}, BO_GE)
      .Default(std::nullopt);
}

Reg Lowering::result(const Invocation &Call, Reg Scalar) {
  if (Call.Into == Zero)
    return Scalar;
  store(Call.Into, Scalar, Sort::Pointer);
  return Call.Into;
}

Reg Lowering::scalarOf(const Operand &O) {
  switch (Types.libraryType(O.Type)) {
  case LibraryType::None:
    return Catalog::isObject(O.Type) && !O.Type->isArrayType() ? Anything
                                                               : value(O);
  case LibraryType::UniquePtr:
  case LibraryType::SharedPtr:
    return load(pointee(O.Where), Sort::Pointer);
  case LibraryType::Function:
    return load(part(O.Where, "invoker"), Sort::Pointer);
  case LibraryType::Pointer:
  case LibraryType::KeyedIterator:
    return load(O.Where, Sort::Pointer);
  case LibraryType::Box: {
    const QualType Held = Catalog::typeArgument(O.Type, 0);
    return load(O.Where, Held.isNull() ? Sort::Bool : Types.sortOf(Held));
  }
  default:
    return Anything;
  }
}

Reg Lowering::lowerLibraryCall(const Invocation &Call) {
  // An operator may be a member or not.
  const bool IsOperator = Call.Callee && Call.Callee->isOverloadedOperator();
  const Operand *Self = Call.Object  ? &*Call.Object
                        : IsOperator ? Call.Args.data()
                                     : nullptr;
  const ArrayRef<Operand> Args =
      ArrayRef(Call.Args).drop_front(Self && !Call.Object ? 1 : 0);
  const LibraryType Kind =
      Self ? Types.libraryType(Self->Type) : LibraryType::None;

  if (const auto Comparison =
          Self && Args.size() == 1 ? comparisonNamed(Call.Name) : std::nullopt)
    if (const Reg L = scalarOf(*Self), R = scalarOf(Args[0]);
        L != Anything && R != Anything)
      return combine(*Comparison, L, Ctx.IntTy, R, Ctx.IntTy, Ctx.BoolTy);

  if (Call.Callee && Call.Object &&
      isOneOf(Call.Name, {"=", "+=", "push_back", "emplace_back", "insert",
                          "set_exception"}))
    apply(Opcode::Mark, MarkKind::Acts);
  if (isOneOf(Call.Name, {"push_back", "emplace_back", "emplace", "insert",
                          "resize", "reserve", "make_unique", "make_shared"}) ||
      (Call.Name.empty() && Kind == LibraryType::Sequence && !Args.empty() &&
       Args[0].Type->isIntegerType()))
    allocate(Call.At);
  std::optional<Reg> Result;
  if (Call.Callee && Types.provenance(*Call.Callee) == Provenance::GoogleTest)
    Result = lowerGoogleTest(Call);
  if (Result)
    return *Result;
  switch (Kind) {
  case LibraryType::UniquePtr:
    Result = lowerUniquePtr(Call, *Self, Args);
    break;
  case LibraryType::SharedPtr:
  case LibraryType::WeakPtr:
    Result = lowerSharedPtr(Call, *Self, Args);
    break;
  case LibraryType::Function:
    Result = lowerFunctionObject(Call, *Self, Args);
    break;
  case LibraryType::Optional:
    Result = lowerOptional(Call, *Self, Args);
    break;
  case LibraryType::Pair:
    if (Call.Name.empty())
      Result = lowerPair(Call, Self->Where, Self->Type, Args);
    break;
  case LibraryType::Array:
  case LibraryType::Sequence:
  case LibraryType::Map:
  case LibraryType::Set:
    Result = lowerContainer(Call, *Self, Args, Kind);
    break;
  case LibraryType::Pointer:
  case LibraryType::KeyedIterator:
  case LibraryType::Box:
    Result = lowerScalarLike(Call, *Self, Args);
    break;
  default:
    if (Call.Name == "shared_from_this" && Self)
      store(pointee(*(Result = Call.Into)), Self->Where, Sort::Pointer,
            Call.At);
    else if (!Self && !(Result = lowerCFunction(Call)))
      Result = lowerUtility(Call);
  }
  return Result ? *Result : lowerUnmodelled(Call);
}

std::optional<Reg> Lowering::lowerCFunction(const Invocation &Call) {
  StringRef Name = Call.Name;
  Name.consume_front("__builtin_");
  const ArrayRef<Operand> Args = Call.Args;
  if (isOneOf(Name, {"malloc", "calloc", "aligned_alloc", "memalign"})) {
    const Reg Block = apply(Opcode::New, HeapMode::Nullable, Zero, Call.At);
    if (Name == "calloc")
      apply(Opcode::Fill, FillMode::Zero, Block);
    return Block;
  }
  if (Args.empty())
    return std::nullopt;
  if (Name == "free" && Call.Callee->isExternC())
    return apply(Opcode::Free, ReleaseMode::Now, value(Args[0]), Call.At), Zero;
  if (Name == "posix_memalign")
    return store(value(Args[0]),
                 apply(Opcode::New, HeapMode::New, Zero, Call.At),
                 Sort::Pointer),
           Zero;
  if (Name == "expect")
    return value(Args[0]);
  if (isOneOf(Name, {"strcpy", "strncpy", "strcat", "strncat"})) {
    for (const Operand &Arg : Args.take_front(2))
      emit({.Op = Opcode::Use, .Site = Call.At, .A = value(Arg)});
    return value(Args[0]);
  }
  if (isOneOf(Name, {"exit", "_exit", "_Exit", "quick_exit"})) {
    if (Args[0].Source)
      noteSkip(Args[0].Source);
    return apply(Opcode::Exit, F.is(Function::Main) || InLastStatement,
                 value(Args[0])),
           Zero;
  }
  if (Name == "pthread_create" && Args.size() == 4) {
    surrender(Args[2], Call.At, /*IsThread=*/true);
    escape(value(Args[3]));
    return unknown(Sort::Signed);
  }
  if (!isOneOf(Name, {"memset", "memcpy", "memmove"}) || Args.size() != 3)
    return std::nullopt;

  auto PointeeOf = [](const Operand &O) {
    const QualType Type =
        O.Source ? O.Source->IgnoreParenCasts()->getType() : O.Type;
    return QualType(Type->getPointeeOrArrayElementType(), 0);
  };
  const Reg To = value(Args[0]), From = value(Args[1]);
  const QualType Type = PointeeOf(Args[0]);
  emit({.Op = Opcode::Use, .Site = Call.At, .A = To});
  if (Name == "memset") {
    if (!Type->isVoidType() && !Type->isFloatingType() && !Type->isCharType())
      apply(Opcode::Fill, From == Zero ? FillMode::Zero : FillMode::Clobber,
            To);
    return To;
  }
  emit({.Op = Opcode::Use, .Site = Call.At, .A = From});
  const bool IsOne = Args[2].Source && isa<UnaryExprOrTypeTraitExpr>(
                                           Args[2].Source->IgnoreParenCasts());
  if (IsOne && Type->isRecordType() &&
      Ctx.hasSameUnqualifiedType(Type, PointeeOf(Args[1])))
    return copyBytes(To, From, Type, Call.At), To;
  if (!PointeeOf(Args[1])->isFloatingType())
    escape(From, EscapeMode::Contents);
  if (!Type->isFloatingType())
    apply(Opcode::Fill, FillMode::Clobber, To);
  return To;
}

std::optional<Reg> Lowering::lowerUtility(const Invocation &Call) {
  const StringRef Name = Call.Name;
  const ArrayRef<Operand> Args = Call.Args;
  if (Name == "uncaught_exceptions")
    return emit({Opcode::Unwinding});
  if (Name == "uncaught_exception")
    return compare(Operator::NotEqual, emit({Opcode::Unwinding}), Zero);
  if (isOneOf(Name, {"rethrow_exception", "throw_with_nested"}))
    return raise(0, Call.At), Zero;
  if (isOneOf(Name,
              {"make_unique", "make_shared", "make_unique_for_overwrite"}))
    return lowerMake(Call, Name == "make_shared");
  if (Name == "make_pair")
    return lowerPair(Call, Call.Into, Call.Result, Args);
  // The toolkit's helpers build a struct from its members, in order.
  if (const RecordDecl *Struct =
          Call.Into != Zero ? Call.Result->getAsRecordDecl() : nullptr;
      Struct && Name.starts_with("make_") &&
      Types.libraryType(Call.Result) == LibraryType::None) {
    for (auto [Member, Arg] : llvm::zip(Struct->fields(), Args))
      if (Member->getType()->isPointerType())
        store(member(Call.Into, *Member), value(Arg), Sort::Pointer);
    return Call.Into;
  }
  if (Args.empty() || Args[0].Type.isNull())
    return std::nullopt;

  const Operand &First = Args[0];
  const LibraryType Kind = Types.libraryType(First.Type);
  if (Args.size() == 1) {
    if (isOneOf(Name, {"move", "forward", "as_const", "addressof",
                       "__addressof", "move_if_noexcept"}))
      return address(First);
    if (isOneOf(Name, {"ref", "cref"}))
      return result(Call, address(First));
    if (isOneOf(Name, {"device_pointer_cast", "raw_pointer_cast", "launder"}))
      return result(Call, scalarOf(First));
    if (Name.ends_with("_pointer_cast") && Kind == LibraryType::SharedPtr)
      return store(pointee(Call.Into), scalarOf(First), Sort::Pointer),
             Call.Into;
    if (isOneOf(Name,
                {"begin", "end", "cbegin", "cend", "size", "data", "empty"})) {
      if (const auto *Array = Ctx.getAsConstantArrayType(First.Type);
          Array && Name != "empty")
        return Name == "size" ? constant(Array->getSExtSize())
               : Name.ends_with("end")
                   ? index(First.Where, constant(Array->getSExtSize()))
                   : First.Where;
      if (Kind >= LibraryType::Array && Kind <= LibraryType::Set)
        return lowerContainer(Call, First, {}, Kind);
    }
    const TemplateArgumentList *Chosen =
        Call.Callee->getTemplateSpecializationArgs();
    if (Name == "get" && Chosen &&
        Chosen->get(0).getKind() == TemplateArgument::Integral) {
      const int64_t Number = Chosen->get(0).getAsIntegral().getExtValue();
      if (Kind == LibraryType::Pair || Kind == LibraryType::Array)
        return Kind == LibraryType::Pair
                   ? pairMember(First.Where, Number)
                   : index(part(First.Where, "elements"), constant(Number));
    }
  }
  if (Args.size() == 2 && isOneOf(Name, {"swap", "exchange"}) &&
      First.IsAddress) {
    const bool IsSwap = Name == "swap";
    const Reg Old = Call.Into != Zero ? Call.Into : slot();
    transfer(Old, First.Type, {First.Where, First.Type, true}, Call.At);
    Operand Second = Args[1];
    Second.IsRValue |= IsSwap;
    // Both sides have been moved from, so there is nothing to release.
    transfer(First.Where, First.Type, Second, Call.At);
    if (IsSwap)
      transfer(Second.Where, First.Type, {Old, First.Type, true}, Call.At);
    return value({Old, First.Type, true});
  }
  if (Args.size() == 2 && isOneOf(Name, {"min", "max"}) &&
      First.Type->isIntegerType() && Call.Result->isReferenceType()) {
    const Reg Less = compare(Operator::Less, value(First), value(Args[1]));
    return Name == "min"
               ? select(Less, address(First), address(Args[1]), Sort::Pointer)
               : select(Less, address(Args[1]), address(First), Sort::Pointer);
  }
  if (Name == "for_each" && Args.size() == 3 && isCallback(Args[2].Type) &&
      (First.Type->isPointerType() ||
       (Kind == LibraryType::Pointer &&
        Types.provenance(*Call.Callee) == Provenance::Standard)))
    return lowerForEach(Call), Call.Into;
  if (Name == "invoke" && isCallback(First.Type) &&
      !First.Type->isMemberPointerType()) {
    Invocation Inner = Call;
    Inner.Args.erase(Inner.Args.begin());
    return invoke(callable(First, Inner.Args.size()), Inner);
  }
  return std::nullopt;
}

void Lowering::lowerForEach(const Invocation &Call) {
  const Reg Position = slot(), End = scalarOf(Call.Args[1]);
  const Label Header = label(), Body = label(), After = label();
  store(Position, scalarOf(Call.Args[0]), Sort::Pointer);
  place(Header);
  const Reg Element = load(Position, Sort::Pointer);
  branch(compare(Operator::NotEqual, Element, End), Body, After);
  setLoopTest(Header, Body, After);
  place(Body);
  const Callable Target = callable(Call.Args[2], 1);
  const QualType Type =
      Target.Declaration
          ? Target.Declaration->getParamDecl(0)->getType().getNonReferenceType()
          : Ctx.VoidPtrTy;
  invoke(Target, {.Args = {{Element, Type, true, false}},
                  .Result = Ctx.VoidTy,
                  .At = Call.At});
  store(Position, index(Element, constant(1)), Sort::Pointer);
  jump(Header);
  place(After);
}

std::optional<Reg> Lowering::lowerScalarLike(const Invocation &Call,
                                             const Operand &Self,
                                             ArrayRef<Operand> Args) {
  const StringRef Name = Call.Name;
  const LibraryType Kind = Types.libraryType(Self.Type);
  const QualType Held = Catalog::typeArgument(Self.Type, 0);
  const Sort Of = Kind == LibraryType::Box ? Types.sortOf(Held) : Sort::Pointer;
  if (Name == "~")
    return Zero;
  if (isOneOf(Name, {"", "=", "store", "exchange"})) {
    const Reg Old = Name == "exchange" ? scalarOf(Self) : Self.Where;
    const bool Refers = Catalog::nameOf(Self.Type->getAsCXXRecordDecl()) ==
                            "reference_wrapper" &&
                        !Args.empty() &&
                        Types.libraryType(Args[0].Type) != Kind;
    store(Self.Where,
          Args.empty() ? Zero
          : Refers     ? address(Args[0])
                       : scalarOf(Args[0]),
          Of, Call.At, Name.empty() ? 0 : StoreRecorded);
    return Old;
  }
  if (Kind == LibraryType::Box) {
    // Another thread may change a number, so only a pointer is followed.
    if (isOneOf(Name, {"load", "operator"}) &&
        (Of == Sort::Pointer || Held.isNull()))
      return scalarOf(Self);
    if (Name.starts_with("compare_exchange") && Args.size() >= 2)
      escape(value(Args[1]));
    if (!isOneOf(Name, {"load", "operator"}))
      store(Self.Where, unknown(Of), Of, 0, StoreRecorded);
    return Call.Result->isReferenceType() ? Self.Where
                                          : unknown(Types.sortOf(Call.Result));
  }

  const Reg Position = scalarOf(Self);
  if (isOneOf(Name, {"*", "->", "get", "operator", "base"}) && Args.empty() &&
      !Catalog::isObject(Call.Result))
    return Position;
  auto Moved = [&](Reg By) {
    if (Kind == LibraryType::KeyedIterator)
      return select(unknown(Sort::Bool), index(Position, unknown(Sort::Signed)),
                    Zero, Sort::Pointer);
    return index(Position,
                 Name.starts_with("-") ? arith(Operator::Sub, Zero, By) : By);
  };
  if (isOneOf(Name, {"++", "--", "+=", "-="})) {
    store(Self.Where, Moved(Name.ends_with("=") ? value(Args[0]) : constant(1)),
          Sort::Pointer);
    return Call.Into != Zero ? result(Call, Position) : Self.Where;
  }
  if (Args.size() == 1 && Args[0].Type->isIntegerType() &&
      isOneOf(Name, {"+", "-", "[]"}))
    return Name == "[]" && Call.Into != Zero
               ? Call.Into
               : result(Call, Moved(value(Args[0])));
  if (Args.size() == 1 && Name == "-")
    return arith(Operator::Sub, Position, scalarOf(Args[0]));
  return std::nullopt;
}

std::optional<Reg> Lowering::lowerGoogleTest(const Invocation &Call) {
  const StringRef Name = Call.Name;
  const ArrayRef<Operand> Args = Call.Args;
  const StringRef Class =
      Call.Object ? Catalog::nameOf(Call.Object->Type->getAsCXXRecordDecl())
                  : "";
  auto Verdict = [&](Reg Holds) {
    return store(Call.Into, Holds, Sort::Bool), Call.Into;
  };
  if (Class == "AssertHelper" && Name.empty() && !Args.empty() &&
      Args[0].Source) {
    const auto *Kind =
        dyn_cast<DeclRefExpr>(Args[0].Source->IgnoreParenImpCasts());
    const StringRef Outcome = Kind ? Catalog::nameOf(Kind->getDecl()) : "";
    if (Outcome != "kSuccess")
      apply(Opcode::Mark,
            Outcome == "kSkip" ? MarkKind::Skip : MarkKind::TestFails, Zero,
            Call.At, Outcome == "kFatalFailure");
    return Zero;
  }
  // The statement of a death test is meant to be wrong, and runs in a child
  // process. This one only oversees it.
  if (Class == "DeathTest" && Name == "AssumeRole")
    return Zero;
  if (Class == "AssertionResult" && isOneOf(Name, {"", "operator"}))
    return std::nullopt;
  if (isOneOf(Name, {"HasFailure", "HasFatalFailure", "HasNonfatalFailure",
                     "has_new_fatal_failure", "Failed", "Passed"}))
    return compare(Name == "Passed" ? Operator::Equal : Operator::NotEqual,
                   emit({.Op = Opcode::Status,
                         .Type = Sort::Status,
                         .Mode = static_cast<uint8_t>(CallRole::TestFailed),
                         .Imm = Name == "HasFatalFailure" ||
                                Name == "has_new_fatal_failure"}),
                   Zero);
  if (isOneOf(Name, {"AlwaysTrue", "operator"}) && Call.Result->isBooleanType())
    return constant(1);
  if (Name == "IsTrue" && !Args.empty())
    return value(Args[0]);
  if (Call.Into != Zero && Types.libraryType(Call.Result) == LibraryType::Box) {
    if (isOneOf(Name, {"AssertionSuccess", "AssertionFailure"}))
      return Verdict(constant(Name == "AssertionSuccess"));
    if (const auto Comparison =
            Args.size() == 4 ? comparisonNamed(Name) : std::nullopt)
      return Verdict(combine(*Comparison, scalarOf(Args[2]), Ctx.IntTy,
                             scalarOf(Args[3]), Ctx.IntTy, Ctx.BoolTy));
    return Verdict(unknown(Sort::Bool));
  }
  // A test framework looks at its arguments and keeps none.
  if (Name == "<<" && Call.Object)
    return Call.Object->Where;
  return Call.Result->isVoidType() || Call.Into != Zero
             ? Call.Into
             : unknown(Types.sortOf(Call.Result));
}

void Lowering::surrender(const Operand &Callback, SiteId At, bool IsThread) {
  const Callable Target = callable(Callback, SIZE_MAX);
  if (IsThread)
    apply(Opcode::Mark, MarkKind::Thread, Target.Function);
  if (Target.Function != Anything)
    call({.Mode = CallEventually | CallCannotThrow,
          .Site = At,
          .A = Target.Function,
          .B = Target.Object,
          .Imm = 1},
         {});
  if (Catalog::isObject(Callback.Type))
    escape(Callback.Where);
}

static bool isDeferred(ArrayRef<Operand> Args) {
  const auto *Policy =
      Args.empty() || !Args[0].Source
          ? nullptr
          : dyn_cast<DeclRefExpr>(Args[0].Source->IgnoreParenImpCasts());
  return Policy && Catalog::nameOf(Policy->getDecl()) == "deferred";
}

Reg Lowering::lowerUnmodelled(const Invocation &Call) {
  const FunctionDecl *Callee = Call.Callee;
  const auto *Method = dyn_cast_or_null<CXXMethodDecl>(Callee);
  const Operand *Self = Call.Object ? &*Call.Object : nullptr;
  const LibraryType Kind =
      Self ? Types.libraryType(Self->Type) : LibraryType::None;
  const bool HasCallback =
      llvm::any_of(Call.Args,
                   [&](auto &Arg) { return isCallback(Arg.Type); }) &&
      Kind != LibraryType::Text;
  const bool IsThread = (Kind == LibraryType::Thread && Call.Name.empty()) ||
                        (Call.Name == "async" && !isDeferred(Call.Args));
  const bool Prints =
      Kind == LibraryType::Text || Call.Name == "<<" ||
      comparisonNamed(Call.Name) ||
      (Callee && Callee->isExternC() && Call.Name != "realloc" &&
       !Call.Name.starts_with("pthread_set"));
  // An algorithm reads and writes data, but a function may be one that frees.
  const bool BorrowsData =
      !Self && !HasCallback && !IsThread && !Catalog::isObject(Call.Result) &&
      !Call.Name.contains("free") && !Call.Name.contains("delete") &&
      Call.Name != "realloc";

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
    const LibraryType Given = Types.libraryType(Arg.Type);
    const QualType Element = Given == LibraryType::Pointer
                                 ? Catalog::typeArgument(Arg.Type, 0)
                                 : Arg.Type;
    const bool IsData =
        !Element.isNull() && (Element->isArithmeticType() ||
                              (Element->isPointerType() &&
                               (Element->getPointeeType()->isArithmeticType() ||
                                Element->getPointeeType()->isVoidType())));
    if ((isCallback(Arg.Type) && HasCallback) ||
        (IsThread && Number == 0 && Arg.Type->isRecordType() &&
         Given == LibraryType::None))
      surrender(Arg, Call.At, IsThread);
    else if (!Prints && !(BorrowsData && IsData) &&
             Types.mayHoldHandle(Arg.Type))
      escape(Arg.Where);
    const Reg Target = Pointee.isNull()           ? Zero
                       : Param->isReferenceType() ? Arg.Where
                                                  : value(Arg);
    if (Target > Anything && !Pointee.isConstQualified() &&
        !Param->isRValueReferenceType() && Given != LibraryType::Text &&
        (Arg.IsAddress || !Param->isReferenceType()) &&
        (at(Target).Op == Opcode::Local || at(Target).Op == Opcode::Field ||
         at(Target).Op == Opcode::Global))
      apply(Opcode::Fill, FillMode::Clobber, Target);
  }
  // A library's base class shares its address with the user's object.
  const bool IsLifeOfBase = Kind == LibraryType::Other && Call.Args.empty() &&
                            (Call.Name.empty() || Call.Name == "~");
  if (Self && Kind != LibraryType::Text && Kind != LibraryType::Thread &&
      !IsLifeOfBase) {
    if (Types.mayHoldHandle(Self->Type) &&
        (!IsPure || !Call.Result->isArithmeticType()))
      escape(Self->Where);
    if (!IsPure && Call.Name != "~" && Kind != LibraryType::Other)
      apply(Opcode::Fill, FillMode::Forget, Self->Where);
  }
  if (Callee && Callee->isNoReturn())
    return abort(), Zero;
  if (Call.Into != Zero && Types.mayHoldHandle(Call.Result))
    apply(Opcode::Fill, FillMode::Forget, Call.Into);
  if (Call.Result->isVoidType() || Call.Into != Zero)
    return Call.Into;
  if (Call.Result->isReferenceType() && (Self || !Call.Args.empty()) &&
      Types.libraryType(Call.Result) == LibraryType::Text)
    return Self ? Self->Where : Call.Args[0].Where;

  const Sort Of = Types.sortOf(Call.Result);
  SmallVector<Reg, 2> Inputs;
  if (Self)
    Inputs.push_back(Self->Where);
  for (const Operand &Arg : ArrayRef(Call.Args).take_front(3))
    Inputs.push_back(value(Arg));
  if (!IsPure || Inputs.size() > 2 || Call.Result->isReferenceType() ||
      Kind == LibraryType::Other)
    return unknown(Of);
  Inputs.resize(2, Zero);
  return arith(Operator::Query, Inputs[0], Inputs[1], Of,
               static_cast<int64_t>(llvm::xxh3_64bits(Call.Name)));
}

} // namespace cudaleak::lower
