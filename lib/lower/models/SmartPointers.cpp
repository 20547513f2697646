// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Models the standard types that hold at most one thing: smart pointers,
/// `function` and `optional`.

#include "lower/Lowering.h"
#include "llvm/ADT/SetVector.h"

using namespace clang;

namespace cudaleak::lower {

/// How many of the library's functions are searched for the constructor that a
/// call forwards to.
static constexpr size_t MaxForwarders = 40;

/// The constructor of \p Class that the library's \p Forwarder ends up calling.
static const CXXConstructorDecl *
forwardedConstructor(const FunctionDecl *Forwarder, const CXXRecordDecl &Class,
                     size_t NumArgs, Catalog &Types) {
  llvm::SmallSetVector<const FunctionDecl *, 8> Functions;
  if (Forwarder)
    Functions.insert(Forwarder);
  for (size_t I = 0; I < Functions.size() && I < MaxForwarders; ++I) {
    const FunctionDecl *Body = Functions[I]->getDefinition();
    SmallVector<const Stmt *> Work{Body ? Body->getBody() : nullptr};
    if (const auto *Constructor = dyn_cast_or_null<CXXConstructorDecl>(Body))
      for (const CXXCtorInitializer *Init : Constructor->inits())
        Work.push_back(Init->getInit());
    while (!Work.empty()) {
      const Stmt *S = Work.pop_back_val();
      if (!S)
        continue;
      const FunctionDecl *Callee = nullptr;
      if (const auto *Construct = dyn_cast<CXXConstructExpr>(S))
        Callee = Construct->getConstructor();
      else if (const auto *Call = dyn_cast<CallExpr>(S))
        Callee = Call->getDirectCallee();
      const auto *Constructor = dyn_cast_or_null<CXXConstructorDecl>(Callee);
      if (Constructor && declaresSameEntity(Constructor->getParent(), &Class) &&
          !Constructor->isCopyOrMoveConstructor() &&
          Constructor->getNumParams() >= NumArgs)
        return Constructor;
      // Only a function template can pass on the caller's arguments.
      if (Callee && Callee->getPrimaryTemplate() && Types.isModelled(*Callee))
        Functions.insert(Callee);
      llvm::append_range(Work, S->children());
    }
  }
  return nullptr;
}

void Lowering::emplace(Reg Address, QualType Type, ArrayRef<Operand> Args,
                       const Invocation &Call) {
  const CXXRecordDecl *Class =
      Type.isNull() ? nullptr : Type->getAsCXXRecordDecl();
  if (Args.size() == 1 &&
      (!Class || Ctx.hasSameUnqualifiedType(Type, Args[0].Type)))
    return transfer(Address, Type, Args[0], Call.At);
  Invocation Inner{.Object = Operand{Address, Type, true},
                   .Args = SmallVector<Operand, 4>(Args),
                   .Result = Ctx.VoidTy,
                   .At = Call.At};
  if (Types.libraryType(Type) != LibraryType::None) {
    lowerLibraryCall(Inner);
    return;
  }
  const CXXConstructorDecl *Constructor =
      Class && Class->hasDefinition()
          ? forwardedConstructor(Call.Callee, *Class, Args.size(), Types)
          : nullptr;
  if (Args.empty() && (!Constructor || !Constructor->isUserProvided()))
    apply(Opcode::Fill, FillMode::Zero, Address);
  if (!Constructor) {
    for (const Operand &Arg : Args)
      escape(Arg.Where);
    return;
  }
  if (Constructor->isTrivial())
    return;
  for (auto [Number, Param] : llvm::enumerate(Constructor->parameters())) {
    const QualType Wanted = Param->getType().getNonReferenceType();
    if (Number >= Args.size()) {
      const bool HasDefault = Param->hasDefaultArg() &&
                              !Param->hasUninstantiatedDefaultArg() &&
                              !Param->hasUnparsedDefaultArg();
      Inner.Args.push_back(HasDefault ? evaluate(Param->getDefaultArg())
                                      : Operand{Anything, Wanted});
    } else if (Catalog::isObject(Wanted) !=
                   Catalog::isObject(Args[Number].Type) ||
               (Catalog::isObject(Wanted) &&
                !Param->getType()->isReferenceType()) ||
               Types.libraryType(Wanted) !=
                   Types.libraryType(Args[Number].Type)) {
      // The argument is converted or copied on its way.
      const Reg Copy = slot();
      transfer(Copy, Wanted, Args[Number], Call.At);
      destroyAtExit(Copy, Wanted, {});
      Inner.Args[Number] = {Copy, Wanted, true};
    }
  }
  Inner.Callee = Constructor;
  invoke(Inner);
}

Reg Lowering::lowerMake(const Invocation &Call, bool IsShared) {
  const QualType Type = Catalog::typeArgument(Call.Result, 0);
  const Reg Object = apply(
      Opcode::New, IsShared ? HeapMode::Shared : HeapMode::New, Zero, Call.At);
  if (!Type.isNull() && Type->isArrayType())
    apply(Opcode::Fill, FillMode::Zero, Object);
  else
    emplace(Object, Type, Call.Args, Call);
  store(pointee(Call.Into), Object, Sort::Pointer, Call.At);
  return Call.Into;
}

void Lowering::runDeleter(const Operand &Deleter, QualType Pointee, Reg Pointer,
                          SiteId At, uint8_t Flags) {
  const bool IsArray = !Pointee.isNull() && Pointee->isArrayType();
  if (IsArray)
    Pointee = Ctx.getAsArrayType(Pointee)->getElementType();
  if (Deleter.Type.isNull() ||
      Catalog::nameOf(Deleter.Type->getAsCXXRecordDecl()) == "default_delete")
    return deleteObject(Pointer, Pointee, IsArray, At, Flags);
  const QualType Type =
      Ctx.getPointerType(Pointee.isNull() ? Ctx.VoidTy : Pointee);
  const Callable Target = callable(Deleter, 1, Type);
  if (at(Target.Function).Op == Opcode::Function &&
      !(Flags & CallCheck && !Target.Declaration))
    Whole.markDeleter(at(Target.Function).Imm);
  invoke(Target, {.Args = {{Pointer, Type}},
                  .Result = Ctx.VoidTy,
                  .At = At,
                  .Flags = static_cast<uint8_t>(Flags | CallCannotThrow)});
}

void Lowering::runDeleter(const Operand &Self, Reg Pointer, SiteId At,
                          uint8_t Flags) {
  const QualType Type = Catalog::typeArgument(Self.Type, 1);
  if (Pointer == Zero || Type.isNull())
    return;
  Reg Deleter = part(Self.Where, "deleter");
  if (Type->isReferenceType())
    Deleter = Anything;
  when(Pointer, [&] {
    runDeleter({Deleter, Type.getNonReferenceType(), true},
               Catalog::typeArgument(Self.Type, 0), Pointer, At, Flags);
  });
}

/// The members that only read the pointer in \p Cell.
std::optional<Reg> Lowering::readPointer(StringRef Name, Reg Cell,
                                         ArrayRef<Operand> Args) {
  if (isOneOf(Name, {"get", "->", "*"}))
    return load(Cell, Sort::Pointer);
  if (Name == "[]")
    return index(load(Cell, Sort::Pointer), value(Args[0]));
  if (Name == "operator")
    return compare(Operator::NotEqual, load(Cell, Sort::Pointer), Zero);
  return std::nullopt;
}

std::optional<Reg> Lowering::lowerUniquePtr(const Invocation &Call,
                                            const Operand &Self,
                                            ArrayRef<Operand> Args) {
  const StringRef Name = Call.Name;
  const Reg Cell = pointee(Self.Where);
  const QualType DeleterType = Catalog::typeArgument(Self.Type, 1);
  const bool HasState = !DeleterType.isNull() &&
                        !DeleterType->isReferenceType() &&
                        !(DeleterType->getAsCXXRecordDecl() &&
                          DeleterType->getAsCXXRecordDecl()->hasDefinition() &&
                          DeleterType->getAsCXXRecordDecl()->isEmpty());
  auto Take = [&](Reg From) {
    const Reg Old = load(From, Sort::Pointer);
    store(From, Zero, Sort::Pointer, Call.At);
    return Old;
  };
  if (const std::optional<Reg> Read = readPointer(Name, Cell, Args))
    return Read;
  if (Name == "get_deleter")
    return part(Self.Where, "deleter");
  if (Name == "release")
    return Take(Cell);
  if (Name == "swap") {
    const Reg Mine = load(Cell, Sort::Pointer);
    store(Cell, scalarOf(Args[0]), Sort::Pointer, Call.At);
    return store(pointee(Args[0].Where), Mine, Sort::Pointer, Call.At), Zero;
  }
  if (!isOneOf(Name, {"", "=", "reset", "~"}))
    return std::nullopt;

  const bool Moves = !Args.empty() &&
                     Types.libraryType(Args[0].Type) == LibraryType::UniquePtr;
  Reg New = Args.empty() ? Zero
            : Moves      ? Take(pointee(Args[0].Where))
                         : scalarOf(Args[0]);
  if (New == Anything)
    escape(Args[0].Where);
  const Reg Old = Name.empty() ? Zero : load(Cell, Sort::Pointer);
  store(Cell, New, Sort::Pointer, Name == "~" ? 0 : Call.At);
  runDeleter(Self, Old, Call.At, Call.Flags & CallImplicit);
  if (HasState && Moves)
    transfer(part(Self.Where, "deleter"), DeleterType,
             {part(Args[0].Where, "deleter"),
              Catalog::typeArgument(Args[0].Type, 1), true},
             0);
  else if (HasState && Args.size() == 2)
    transfer(part(Self.Where, "deleter"), DeleterType, Args[1], 0);
  if (!Moves)
    runDeleter(Self, New, Call.At, CallCheck);
  if (const Expr *Given = Args.size() == 2 && Args[1].Source
                              ? Args[1].Source->IgnoreUnlessSpelledInSource()
                              : nullptr) {
    const auto *Lambda = dyn_cast<LambdaExpr>(Given);
    if (const auto *Deleter = Lambda ? Lambda->getCallOperator()
                                     : dyn_cast_or_null<FunctionDecl>(
                                           Given->getReferencedDeclOfCallee());
        Deleter && !Deleter->isDependentContext())
      Whole.markDeleter(Whole.function(*Deleter));
  }
  // A pointer that is given a deleter of its own serves as a scope guard.
  if (Args.size() == 2 && at(New).Op == Opcode::Load && Args[0].Source &&
      isa_and_nonnull<ParmVarDecl>(
          Args[0].Source->IgnoreParenCasts()->getReferencedDeclOfCallee()))
    when(compare(Operator::Equal, New, Zero), [&] { abort(); });
  return Self.Where;
}

/// References are not counted. What a `shared_ptr` takes is safe from then on,
/// and its copies are followed only to find cycles.
std::optional<Reg> Lowering::lowerSharedPtr(const Invocation &Call,
                                            const Operand &Self,
                                            ArrayRef<Operand> Args) {
  const StringRef Name = Call.Name;
  auto CellOf = [&](const Operand &O) {
    return Types.libraryType(O.Type) == LibraryType::WeakPtr
               ? part(O.Where, "watched")
               : pointee(O.Where);
  };
  const Reg Cell = CellOf(Self);
  const QualType Type = Catalog::typeArgument(Self.Type, 0);
  if (const std::optional<Reg> Read = readPointer(Name, Cell, Args))
    return Read;
  if (Name == "lock")
    return store(pointee(Call.Into),
                 select(unknown(Sort::Bool), load(Cell, Sort::Pointer), Zero,
                        Sort::Pointer),
                 Sort::Pointer),
           Call.Into;
  if (isOneOf(Name, {"use_count", "unique", "expired"}))
    return unknown(Types.sortOf(Call.Result));
  if (Name == "~" && DestroysContents &&
      Types.libraryType(Self.Type) == LibraryType::SharedPtr) {
    const Reg Object = load(Cell, Sort::Pointer);
    when(Object, [&] { destroy(Object, Type, Call.At); });
  }
  if (!isOneOf(Name, {"", "=", "reset", "~"}))
    return std::nullopt;

  Reg New = Zero;
  const LibraryType From =
      Args.empty() ? LibraryType::None : Types.libraryType(Args[0].Type);
  if (From == LibraryType::SharedPtr || From == LibraryType::WeakPtr) {
    New = Args.size() == 2 ? value(Args[1])
                           : load(CellOf(Args[0]), Sort::Pointer);
    if (Args[0].IsRValue && From == Types.libraryType(Self.Type))
      store(CellOf(Args[0]), Zero, Sort::Pointer);
  } else if (From == LibraryType::UniquePtr) {
    New = scalarOf(Args[0]);
    runDeleter(Args[0], New, Call.At, CallEventually);
    store(pointee(Args[0].Where), Zero, Sort::Pointer);
  } else if (!Args.empty()) {
    New = value(Args[0]);
    const QualType Given =
        Args[0].Type->isPointerType() && !Type.isNull() && !Type->isArrayType()
            ? Args[0].Type->getPointeeType()
            : Type;
    const Operand Deleter = Args.size() > 1 ? Args[1] : Operand();
    runDeleter(Deleter, Given, New, Call.At, CallCheck);
    if (Args.size() > 1 || !Catalog::isObject(Given))
      runDeleter(Deleter, Given, New, Call.At, CallEventually);
    else
      apply(Opcode::Escape, EscapeMode::Share, New);
  }
  store(Cell, New, Sort::Pointer, Name == "~" ? 0 : Call.At);
  return Self.Where;
}

std::optional<Reg> Lowering::lowerFunctionObject(const Invocation &Call,
                                                 const Operand &Self,
                                                 ArrayRef<Operand> Args) {
  const StringRef Name = Call.Name;
  if (Name == "operator")
    return compare(Operator::NotEqual, scalarOf(Self), Zero);
  if (Name == "()") {
    Invocation Inner{.Args = Call.Args,
                     .Result = Call.Result,
                     .Into = Call.Into,
                     .At = Call.At,
                     .Flags = CallMayThrow};
    return invoke(callable(Self, Args.size()), Inner);
  }
  if (!isOneOf(Name, {"", "=", "~"}))
    return std::nullopt;
  if (Name == "~")
    return Zero;

  // Copies share the closure, whose own destructor is never run.
  Callable Target{Zero};
  if (!Args.empty() &&
      Types.libraryType(Args[0].Type) != LibraryType::Function &&
      Catalog::isObject(Args[0].Type)) {
    const Reg Copy = apply(Opcode::New, HeapMode::Storage);
    transfer(Copy, Args[0].Type, Args[0], Call.At);
    const auto *Signature =
        Catalog::typeArgument(Self.Type, 0).isNull()
            ? nullptr
            : Catalog::typeArgument(Self.Type, 0)->getAs<FunctionProtoType>();
    Target = callable({Copy, Args[0].Type, true},
                      Signature ? Signature->getNumParams() : SIZE_MAX);
    // A lambda may take by reference what the signature passes by value.
    if (Target.Declaration && Signature)
      for (auto [Param, Given] : llvm::zip(Target.Declaration->parameters(),
                                           Signature->param_types()))
        if (!Catalog::isObject(Given.getNonReferenceType()) &&
            Param->getType()->isReferenceType() != Given->isReferenceType())
          Target.Function = Anything;
    if (Target.Function == Anything)
      escape(Copy);
  } else if (!Args.empty()) {
    Target = callable(Args[0], SIZE_MAX);
  }
  store(part(Self.Where, "invoker"), Target.Function, Sort::Pointer);
  store(storage(Self.Where), Target.Object, Sort::Pointer, Call.At);
  return Self.Where;
}

std::optional<Reg> Lowering::lowerOptional(const Invocation &Call,
                                           const Operand &Self,
                                           ArrayRef<Operand> Args) {
  const StringRef Name = Call.Name;
  const QualType Type = Catalog::typeArgument(Self.Type, 0);
  const Reg Engaged = part(Self.Where, "engaged"),
            Held = part(Self.Where, "value");
  if (isOneOf(Name, {"*", "->", "value"}))
    return Held;
  if (isOneOf(Name, {"has_value", "operator"}))
    return load(Engaged, Sort::Bool);
  if (Name == "value_or" && !Catalog::isObject(Type))
    return select(load(Engaged, Sort::Bool), value({Held, Type, true}),
                  value(Args[0]), Types.sortOf(Type));
  if (!isOneOf(Name, {"", "=", "reset", "emplace", "~"}))
    return std::nullopt;

  if (!Name.empty() && needsDestruction(Type))
    when(load(Engaged, Sort::Bool), [&] { destroy(Held, Type, Call.At); });
  const StringRef Tag =
      Args.empty() ? "" : Catalog::nameOf(Args[0].Type->getAsCXXRecordDecl());
  if (Tag == "optional") {
    const Reg Has = load(part(Args[0].Where, "engaged"), Sort::Bool);
    when(Has, [&] {
      transfer(Held, Type,
               {part(Args[0].Where, "value"),
                Catalog::typeArgument(Args[0].Type, 0), true, Args[0].IsRValue},
               Call.At);
    });
    store(Engaged, Has, Sort::Bool);
  } else if (Name == "emplace" || (!Args.empty() && Tag != "nullopt_t")) {
    store(Engaged, Zero, Sort::Bool);
    emplace(Held, Type, Args.drop_front(Tag == "in_place_t" ? 1 : 0), Call);
    store(Engaged, constant(1), Sort::Bool);
  } else {
    store(Engaged, Zero, Sort::Bool);
  }
  return Name == "emplace" ? Held : Self.Where;
}

} // namespace cudaleak::lower
