// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Lowers the calls that the model's tables or Clang's attributes describe.

#include "lower/Lowering.h"
#include "clang/AST/Attr.h"

using namespace clang;

namespace cudaleak::lower {

using model::Action;
using Form = model::Operand::Form;

std::optional<Reg> Lowering::lowerModelled(const Invocation &Call) {
  const FunctionDecl &Callee = *Call.Callee;
  const model::Function *Row = Types.row(Callee);
  const model::Library *Library = Types.library(Callee);
  // The toolkit's inline helpers, such as make_cudaPitchedPtr, return structs.
  const bool IsToolkitC =
      Library && Types.provenance(Callee) == Provenance::Toolkit &&
      !isa<CXXMethodDecl>(Callee) && !Catalog::isObject(Call.Result) &&
      Callee.getEnclosingNamespaceContext()->isTranslationUnit();
  if (IsToolkitC || (Row && (!Row->Clauses.empty() || !Library ||
                             !Catalog::isObject(Call.Result))))
    return lowerToolkitCall(Call, Row, Library);
  return lowerAnnotated(Call);
}

/// A toolkit call needs its arguments to be alive, and keeps none of them.
void Lowering::lend(const Operand &Arg, QualType Param, SiteId At) {
  if (Arg.Type.isNull() || Arg.Type->isRecordType())
    return;
  const Expr *Bare = Arg.Source ? Arg.Source->IgnoreParenCasts() : nullptr;
  const QualType Written = Bare ? Bare->getType() : Arg.Type;
  if (!Types.mayHoldHandle(Written) && !Written->isArrayType())
    return;
  const Reg Value = value(Arg);
  if (at(Value).Op == Opcode::Const)
    return;
  const auto *Taken = dyn_cast_or_null<UnaryOperator>(Bare);
  const bool IsVariable =
      (Taken && Taken->getOpcode() == UO_AddrOf) || Written->isArrayType();
  Param = Param.isNull() ? Arg.Type : Param;
  // A struct of parameters is read, and so is a kernel's array of arguments.
  const QualType Read = Param->getPointeeType();
  const unsigned Depth = Read.isNull()                                     ? 0
                         : Read->isRecordType() && Read.isConstQualified() ? 1
                         : Read->isVoidPointerType() && Written->isArrayType()
                             ? 2
                             : 0;
  if (Depth > 0 || at(Value).Op != Opcode::Local)
    apply(Opcode::Use, Depth, Value, At);
  if (!Param->isPointerType())
    return;
  const QualType Pointee =
      Written->isArrayType()     ? Ctx.getBaseElementType(Written)
      : Written->isPointerType() ? Written->getPointeeType()
                                 : QualType();
  // It takes a handle whose own bytes it copies.
  if (Param->getPointeeType()->isVoidType() &&
      Param->getPointeeType().isConstQualified() && !Pointee.isNull() &&
      !Pointee->isIncompleteType() && Types.mayHoldHandle(Pointee) &&
      !(Pointee->isIntegerType() && Ctx.getTypeSize(Pointee) < 64))
    escape(Value, EscapeMode::Contents);
  else if (!Param->getPointeeType().isConstQualified() &&
           (IsVariable || (!Pointee.isNull() && !Pointee->isIncompleteType() &&
                           !Pointee->isFloatingType())))
    apply(Opcode::Fill, FillMode::Clobber, Value);
}

Reg Lowering::lowerToolkitCall(const Invocation &Call,
                               const model::Function *Row,
                               const model::Library *Library) {
  const ArrayRef<model::Clause> Clauses =
      Row ? ArrayRef(Row->Clauses) : ArrayRef<model::Clause>();
  auto Does = [&](std::initializer_list<Action> Actions) {
    return llvm::count_if(Clauses, [&](const model::Clause &E) {
      return llvm::is_contained(Actions, E.Does);
    });
  };
  auto IsOperand = [&](size_t Number) {
    return llvm::any_of(Clauses, [&](const model::Clause &E) {
      return E.On.Arg == Number && E.On.Where > Form::Result &&
             E.Does != Action::Wait && E.Does != Action::Returns &&
             !(E.On.Where == Form::Value && E.Does == Action::Activate);
    });
  };
  for (auto [Number, Arg] : llvm::enumerate(Call.Args))
    if (!IsOperand(Number))
      lend(Arg,
           Call.Callee && Number < Call.Callee->getNumParams()
               ? Call.Callee->getParamDecl(Number)->getType()
               : QualType(),
           Call.At);

  const model::ContextUse Context = Row       ? Row->Context
                                    : Library ? Library->Context
                                              : model::ContextUse::None;
  if (Context == model::ContextUse::Made)
    apply(Opcode::Mark, MarkKind::MakesContext);
  else if (Context == model::ContextUse::Needed)
    apply(Opcode::Mark, MarkKind::NeedsContext, Zero, Call.At);
  else if (Row && Row->NeedsContextIfNull.value_or(UINT_MAX) < Call.Args.size())
    apply(Opcode::Mark, MarkKind::NeedsContext,
          value(Call.Args[*Row->NeedsContextIfNull]), Call.At);

  CallRole Role = CallRole::Work;
  if (Does(
          {Action::Acquire, Action::Activate, Action::Save, Action::Measure}) ||
      (Row && Row->IsSetup))
    Role = CallRole::Setup;
  else if (Does({Action::Release, Action::Undo, Action::Reset}))
    Role = CallRole::Cleanup;
  if (isOneOf(Call.Name, {"cudaGetLastError", "cudaPeekAtLastError"}))
    Role = CallRole::LastError;
  // A user's function may report by a number or by `true`.
  const bool ReturnsHandle =
      llvm::any_of(Clauses, [](auto &E) { return E.On.Where == Form::Result; });
  const Sort Returned = Types.sortOf(Call.Result);
  const bool HasStatus = !ReturnsHandle && !Call.Result->isVoidType() &&
                         (Returned == Sort::Status ||
                          (Does({Action::Acquire, Action::Activate}) &&
                           Returned != Sort::Pointer && Library == nullptr));
  const bool CanFail =
      HasStatus ||
      (ReturnsHandle &&
       (Returned == Sort::Pointer ||
        Whole.Model.resources()[Clauses.back().Resources[0]].Null != 0));
  Reg Status = Zero, Result = Anything;
  if (!Does({Action::Switch}) &&
      (CanFail || !Library || !Library->StatusTypes.empty())) {
    Result = emit(
        {Opcode::Status, CanFail ? Sort::Status : Returned,
         static_cast<uint8_t>(HasStatus || CanFail ? Role : CallRole::Cleanup),
         0, Call.At});
    Status = CanFail ? Result : Zero;
  }
  for (const model::Clause &E : Clauses) {
    if (E.On.Where > Form::Result && E.On.Arg >= Call.Args.size())
      continue;
    auto Lower = [&] {
      lowerEffect(Call, E, E.Resources.empty() ? 0 : Whole.family(E.Resources),
                  Row, Status, Result);
    };
    if (!E.When) {
      Lower();
      continue;
    }
    const Reg Outcome = slot();
    store(Outcome, ReturnsHandle ? unknown(Returned) : Result, Returned);
    if (E.On.Where == Form::Address && E.Does == Action::Acquire)
      apply(Opcode::Fill, FillMode::Clobber, locate(Call, E.On).first);
    when(holds(Call, *E.When), [&] {
      Lower();
      store(Outcome, Result, Returned);
    });
    Result = load(Outcome, Returned);
  }
  if (Call.Into != Zero)
    apply(Opcode::Fill, FillMode::Forget, Call.Into);
  return HasStatus && Returned == Sort::Bool
             ? compare(Operator::Equal, Status, Zero)
             : Result;
}

std::pair<Reg, QualType> Lowering::locate(const Invocation &Call,
                                          const model::Operand &On) {
  const Operand &Arg = Call.Args[On.Arg];
  const bool ByReference =
      Call.Callee && On.Arg < Call.Callee->getNumParams() &&
      Call.Callee->getParamDecl(On.Arg)->getType()->isReferenceType();
  Reg Address = ByReference ? address(Arg) : value(Arg);
  QualType Type = ByReference || !Arg.Type->isPointerType()
                      ? Arg.Type
                      : Arg.Type->getPointeeType();
  for (const std::string &Name : On.Fields) {
    const RecordDecl *Struct = Type->getAsRecordDecl();
    const auto *Member =
        Struct ? Struct->lookup(&Ctx.Idents.get(Name)).find_first<FieldDecl>()
               : nullptr;
    if (!Member)
      return {Zero, Type};
    Address = member(Address, *Member);
    Type = Member->getType();
  }
  return {Catalog::isObject(Type) ? Zero : Address, Type};
}

Reg Lowering::holds(const Invocation &Call, const model::Condition &When) {
  Reg Tested = Anything;
  if (When.On.Arg < Call.Args.size() && When.On.Where == Form::Value) {
    Tested = value(Call.Args[When.On.Arg]);
  } else if (When.On.Arg < Call.Args.size()) {
    const auto [Address, Type] = locate(Call, When.On);
    Tested = load(Address, Types.sortOf(Type));
  }
  const Reg Number = constant(When.Number);
  const Operator Test =
      When.IsMask == When.IsNegated ? Operator::Equal : Operator::NotEqual;
  return When.IsMask ? compare(Test, arith(Operator::And, Tested, Number), Zero)
                     : compare(Test, Tested, Number);
}

void Lowering::lowerEffect(const Invocation &Call, const model::Clause &E,
                           uint32_t Family, const model::Function *Row,
                           Reg &Status, Reg &Result) {
  // Where the handle is, if it is in memory, and its type.
  const Operand *Arg =
      E.On.Where > Form::Result ? &Call.Args[E.On.Arg] : nullptr;
  Reg Address = Zero;
  QualType Type = Arg ? Arg->Type : Call.Result;
  if (E.On.Where == Form::Address || E.On.Where == Form::Array) {
    std::tie(Address, Type) = locate(Call, E.On);
    if (Address == Zero)
      return;
  }
  const Sort Of = Types.sortOf(Type);
  auto Handle = [&] {
    return Address != Zero ? load(Address, Of) : Arg ? value(*Arg) : Zero;
  };
  auto Emit = [&](Opcode Op, Reg A, auto Mode) {
    return emit(
        {Op, Of, static_cast<uint8_t>(Mode), 0, Call.At, A, Status, Family});
  };
  auto Also = [&](Action Other) {
    return Row && llvm::any_of(Row->Clauses, [&](const model::Clause &Each) {
             return Each.Does == Other;
           });
  };
  const bool IsKeyed = !E.Resources.empty() && Whole.isKeyed(E.Resources[0]);
  const model::Resource &Kind = Whole.U.Families[Family].Resource;
  if (Kind.GivesContext && (E.Does == Action::Save || E.Does == Action::Switch))
    apply(Opcode::Mark, MarkKind::MakesContext);

  switch (E.Does) {
  case Action::Acquire:
    if (E.On.Where == Form::Value && !IsKeyed) {
      escape(Handle());
    } else if (E.On.Where == Form::Value) {
      // What it gives besides the key is kept for longer than this function.
      const bool IsKept = llvm::any_of(Call.Args, [&](const Operand &Other) {
        return &Other != Arg && Other.Type->isPointerType() &&
               Other.Where != Zero && at(Other.Where).Op == Opcode::Global;
      });
      Emit(Opcode::Activate, Handle(),
           IsKept ? ScopeMode::Optional : ScopeMode::Plain);
      // No function that takes a handle releases what comes with the key.
      for (const Operand &Other : Call.Args)
        if (&Other != Arg && Other.Type->isPointerType() &&
            Other.Type->getPointeeType()->isPointerType())
          store(value(Other), Emit(Opcode::Acquire, Zero, ScopeMode::Optional),
                Sort::Pointer, Call.At);
    } else if (E.On.Where == Form::Result) {
      Result = Emit(Opcode::Acquire, Zero, ScopeMode::Plain);
    } else {
      auto Acquire = [&] {
        store(
            Address,
            Emit(Opcode::Acquire, Zero,
                 Also(Action::Undo) ? ScopeMode::IntoHandle : ScopeMode::Plain),
            Of, Call.At);
      };
      if (E.On.Where == Form::Array && E.On.CountArg < Call.Args.size()) {
        apply(Opcode::Fill, FillMode::Irregular, Address);
        when(compare(Operator::Less, Zero, value(Call.Args[E.On.CountArg])),
             Acquire);
      } else {
        Acquire();
      }
    }
    break;
  case Action::Release:
    Emit(IsKeyed ? Opcode::Undo : Opcode::Release, Handle(), ReleaseMode::Now);
    if (E.On.Where == Form::Array)
      escape(Address, EscapeMode::Contents);
    else if (Address != Zero)
      store(Address, Zero, Of);
    break;
  case Action::Activate: {
    const bool TakesHandle =
        E.On.Where == Form::Value &&
        llvm::any_of(Call.Args, [&](const Operand &Other) {
          return &Other != Arg && Other.Type->isPointerType() &&
                 Other.Type->getPointeeType()->isRecordType() &&
                 Other.Type->getPointeeType()->isIncompleteType();
        });
    Emit(Opcode::Activate, Handle(),
         Also(Action::Acquire) ? ScopeMode::Optional
         : TakesHandle         ? ScopeMode::IntoHandle
                               : ScopeMode::Plain);
    break;
  }
  case Action::Undo:
    // Destroying a context pops it only if it is current.
    Emit(Opcode::Undo, Handle(),
         Also(Action::Release) ? ReleaseMode::Eventually : ReleaseMode::Now);
    // The first element of an array stands for it, and the others are unknown.
    if (E.On.Where == Form::Array && E.On.CountArg < Call.Args.size())
      when(compare(Operator::NotEqual, value(Call.Args[E.On.CountArg]),
                   constant(1)),
           [&] { Emit(Opcode::Undo, Anything, ReleaseMode::Eventually); });
    break;
  case Action::Save:
    // An exchange reads the new value before it writes the old one.
    if (!Also(Action::Switch))
      store(Address, Emit(Opcode::Save, Zero, 0), Of, Call.At);
    break;
  case Action::Switch: {
    const Reg New = Handle();
    if (Also(Action::Save) && Address != Zero)
      store(Address, Emit(Opcode::Save, Zero, 0), Of, Call.At);
    Result = Status = Emit(Opcode::Switch, New, Also(Action::Save));
    break;
  }
  case Action::Reset:
    Emit(Opcode::Reset,
         Call.Args.empty()       ? Zero
         : Also(Action::Release) ? value(Call.Args[0])
                                 : Anything,
         0);
    break;
  case Action::Take:
    if (Arg)
      escape(Address != Zero ? Address : value(*Arg));
    for (const Operand &Other : Call.Args)
      if (isCallback(Other.Type))
        surrender(Other, Call.At, /*IsThread=*/false);
    break;
  case Action::Measure:
    if (Address != Zero)
      store(Address, Emit(Opcode::Measure, Zero, 0), Sort::Unsigned, Call.At);
    break;
  case Action::Wait:
    apply(Opcode::Mark, MarkKind::Wait, Zero, Call.At);
    break;
  case Action::View:
    // Whoever holds a part of a handle holds the handle.
    if (Address != Zero && E.Viewed < Call.Args.size())
      store(Address, index(value(Call.Args[E.Viewed]), unknown(Sort::Signed)),
            Of, Call.At);
    break;
  case Action::Returns:
    Result = Handle();
    break;
  case Action::Borrow:
    break;
  }
}

std::optional<Reg> Lowering::lowerAnnotated(const Invocation &Call) {
  const FunctionDecl &Callee = *Call.Callee->getMostRecentDecl();
  SmallVector<std::pair<model::Clause, StringRef>> Clauses;
  auto Add = [&](Action Does, StringRef Name, Form Where, unsigned Arg = 0) {
    if (Where == Form::Result || Arg < Call.Args.size())
      Clauses.push_back(
          {{.Does = Does, .On = {.Where = Where, .Arg = Arg}}, Name});
  };
  for (auto [Number, Param] : llvm::enumerate(Callee.parameters())) {
    if (!Param->hasAttrs())
      continue;
    if (const auto *A = Param->getAttr<AcquireHandleAttr>())
      Add(Action::Acquire, A->getHandleType(), Form::Address, Number);
    if (const auto *A = Param->getAttr<ReleaseHandleAttr>())
      Add(Action::Release, A->getHandleType(), Form::Value, Number);
    if (const auto *A = Param->getAttr<UseHandleAttr>())
      Add(Action::Borrow, A->getHandleType(), Form::Value, Number);
  }
  if (const auto *A = Callee.getAttr<AcquireHandleAttr>())
    Add(Action::Acquire, A->getHandleType(), Form::Result);
  for (const auto *A : Callee.specific_attrs<OwnershipAttr>()) {
    const StringRef Name = A->getModule()->getName();
    if (A->isReturns())
      Add(Action::Acquire, Name, Form::Result);
    else
      for (const ParamIdx &Index : A->args())
        Add(A->isTakes() ? Action::Release : Action::Take, Name, Form::Value,
            Index.getASTIndex());
  }
  if (Clauses.empty())
    return std::nullopt;

  auto Does = [&](Action What, Form Where) {
    return llvm::any_of(Clauses, [&](auto &E) {
      return E.first.Does == What && E.first.On.Where == Where;
    });
  };
  const Sort Returned = Types.sortOf(Call.Result);
  const bool ReturnsHandle = Does(Action::Acquire, Form::Result);
  const bool CanFail =
      ReturnsHandle ? Returned == Sort::Pointer
                    : !Call.Result->isVoidType() && Returned != Sort::Pointer;
  const CallRole Role = ReturnsHandle || Does(Action::Acquire, Form::Address)
                            ? CallRole::Setup
                        : Does(Action::Release, Form::Value) ? CallRole::Cleanup
                                                             : CallRole::Work;
  Reg Result = emit({Opcode::Status, CanFail ? Sort::Status : Returned,
                     static_cast<uint8_t>(Role), 0, Call.At});
  Reg Status = CanFail ? Result : Zero;
  for (auto &[E, Name] : Clauses) {
    if (E.Does == Action::Borrow)
      lend(Call.Args[E.On.Arg], {}, Call.At);
    else
      lowerEffect(Call, E, Whole.family(Name), nullptr, Status, Result);
  }
  return Returned == Sort::Bool && !ReturnsHandle
             ? compare(Operator::Equal, Status, Zero)
             : Result;
}

} // namespace cudaleak::lower
