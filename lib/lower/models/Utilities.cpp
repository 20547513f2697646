// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Models the free functions of the C++ library and of Thrust that move, make
/// or visit something.

#include "lower/models/Models.h"

using namespace clang;

namespace cudaleak::lower::models {

static void lowerForEach(Builder &B, const Invocation &Call) {
  const Reg Position = B.local(), End = B.scalarOf(Call.Args[1]);
  const Label Header = B.label(), Body = B.label(), After = B.label();
  B.store(Position, B.scalarOf(Call.Args[0]), Sort::Pointer);
  B.place(Header);
  const Reg Element = B.load(Position, Sort::Pointer);
  B.branch(B.compare(Relation::NotEqual, Element, End), Body, After);
  B.setLoopTest(Header, Body, After);
  B.place(Body);
  const Callable Target = callable(B, Call.Args[2], 1);
  const QualType Type =
      Target.Declaration
          ? Target.Declaration->getParamDecl(0)->getType().getNonReferenceType()
          : B.Ctx.VoidPtrTy;
  invoke(B, Target,
         {.Args = {{Element, Type, true, false}},
          .Result = B.Ctx.VoidTy,
          .At = Call.At});
  B.store(Position, B.index(Element, B.constant(1)), Sort::Pointer);
  B.jump(Header);
  B.place(After);
}

std::optional<Reg> lowerUtility(Builder &B, const Invocation &Call) {
  const StringRef Name = Call.Name;
  const Operands Args = Call.Args;
  if (Name == "uncaught_exceptions")
    return B.emit(op::Unwinding{});
  if (Name == "uncaught_exception")
    return B.compare(Relation::NotEqual, B.emit(op::Unwinding{}), Zero);
  if (Name == "rethrow_exception")
    return B.raise(0, Call.At), Zero;
  if (Name == "throw_with_nested" && Args.size() == 1)
    return B.raise(B.Whole.thrown(Args[0].Type), Call.At), Zero;
  if (isOneOf(Name, {"current_exception", "make_exception_ptr"}))
    return result(B, Call, B.constant(1));
  if (isOneOf(Name,
              {"make_unique", "make_shared", "make_unique_for_overwrite"}))
    return lowerMake(B, Call, Name == "make_shared");
  if (Name == "make_pair")
    return lowerPair(B, Call, Call.Into, Call.Result, Args);
  // The toolkit's helpers build a struct from its members, in order.
  if (const RecordDecl *Struct =
          Call.Into != Zero ? Call.Result->getAsRecordDecl() : nullptr;
      Struct && Name.starts_with("make_") &&
      B.Types.libraryType(Call.Result) == LibraryType::None) {
    for (auto [Member, Arg] : llvm::zip(Struct->fields(), Args))
      if (Member->getType()->isPointerType())
        B.store(B.member(Call.Into, *Member), B.value(Arg), Sort::Pointer);
    return Call.Into;
  }
  if (Args.empty() || Args[0].Type.isNull())
    return std::nullopt;

  const Evaluated &First = Args[0];
  const LibraryType Kind = B.Types.libraryType(First.Type);
  if (Args.size() == 1) {
    if (isOneOf(Name, {"move", "forward", "as_const", "addressof",
                       "__addressof", "move_if_noexcept"}))
      return B.address(First);
    if (isOneOf(Name, {"ref", "cref"}))
      return result(B, Call, B.address(First));
    if (isOneOf(Name, {"device_pointer_cast", "raw_pointer_cast", "launder"}))
      return result(B, Call, B.scalarOf(First));
    if (Name.ends_with("_pointer_cast") && Kind == LibraryType::SharedPtr)
      return B.store(B.pointee(Call.Into), B.scalarOf(First), Sort::Pointer),
             Call.Into;
    if (isOneOf(Name,
                {"begin", "end", "cbegin", "cend", "size", "data", "empty"})) {
      if (const auto *Array = B.Ctx.getAsConstantArrayType(First.Type);
          Array && Name != "empty")
        return Name == "size" ? B.constant(Array->getSExtSize())
               : Name.ends_with("end")
                   ? B.index(First.Where, B.constant(Array->getSExtSize()))
                   : First.Where;
      if (llvm::is_contained({LibraryType::Array, LibraryType::Sequence,
                              LibraryType::Map, LibraryType::Set},
                             Kind))
        return lowerContainer(B, Call, First, {}, Kind);
    }
    const TemplateArgumentList *Chosen =
        Call.Callee->getTemplateSpecializationArgs();
    if (Name == "get" && Chosen &&
        Chosen->get(0).getKind() == TemplateArgument::Integral) {
      const int64_t Number = Chosen->get(0).getAsIntegral().getExtValue();
      if (Kind == LibraryType::Pair || Kind == LibraryType::Array)
        return Kind == LibraryType::Pair
                   ? B.pairMember(First.Where, Number)
                   : B.index(B.part(First.Where, "elements"),
                             B.constant(Number));
    }
  }
  if (Args.size() == 2 && isOneOf(Name, {"swap", "exchange"}) &&
      First.IsAddress) {
    const bool IsSwap = Name == "swap";
    const Reg Old = Call.Into != Zero ? Call.Into : B.local();
    transfer(B, Old, First.Type, {First.Where, First.Type, true}, Call.At);
    Evaluated Second = Args[1];
    Second.IsRValue |= IsSwap;
    // Both sides have been moved from, so there is nothing to release.
    transfer(B, First.Where, First.Type, Second, Call.At);
    if (IsSwap)
      transfer(B, Second.Where, First.Type, {Old, First.Type, true}, Call.At);
    return B.value({Old, First.Type, true});
  }
  if (Args.size() == 2 && isOneOf(Name, {"min", "max"}) &&
      First.Type->isIntegerType() && Call.Result->isReferenceType()) {
    const Reg Less =
        B.compare(Relation::Less, B.value(First), B.value(Args[1]));
    return Name == "min" ? B.select(Less, B.address(First), B.address(Args[1]),
                                    Sort::Pointer)
                         : B.select(Less, B.address(Args[1]), B.address(First),
                                    Sort::Pointer);
  }
  if (Name == "for_each" && Args.size() == 3 &&
      B.Types.isCallback(Args[2].Type) &&
      (First.Type->isPointerType() ||
       (Kind == LibraryType::Pointer &&
        B.Types.provenance(*Call.Callee) == Provenance::Standard)))
    return lowerForEach(B, Call), Call.Into;
  if (Name == "invoke" && B.Types.isCallback(First.Type) &&
      !First.Type->isMemberPointerType()) {
    Invocation Inner = Call;
    Inner.Args.erase(Inner.Args.begin());
    return invoke(B, callable(B, First, Inner.Args.size()), Inner);
  }
  return std::nullopt;
}

} // namespace cudaleak::lower::models
