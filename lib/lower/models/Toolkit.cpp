// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Lowers the calls that the model's tables describe, and notes those that they
/// should.

#include "lower/models/Models.h"
#include "llvm/Support/FormatVariadic.h"

using namespace clang;
using cudaleak::model::Action;
using Form = cudaleak::model::Operand::Form;

namespace cudaleak::lower::models {

void lend(Builder &B, const Evaluated &Arg, QualType Param, SiteId At) {
  if (Arg.Type.isNull() || Arg.Type->isRecordType())
    return;
  const Expr *Bare = Arg.Source ? Arg.Source->IgnoreParenCasts() : nullptr;
  const QualType Written = Bare ? Bare->getType() : Arg.Type;
  if (!B.Types.mayHoldHandle(Written) && !Written->isArrayType())
    return;
  const Reg Value = B.value(Arg);
  if (B.at(Value).is<op::Const>())
    return;
  const auto *Taken = dyn_cast_or_null<UnaryOperator>(Bare);
  const bool IsVariable =
      (Taken && Taken->getOpcode() == UO_AddrOf) || Written->isArrayType();
  Param = Param.isNull() ? Arg.Type : Param;
  // A struct of parameters is read, and so is a kernel's array of arguments.
  const QualType Read = Param->getPointeeType();
  const uint8_t Depth = Read.isNull()                                     ? 0
                        : Read->isRecordType() && Read.isConstQualified() ? 1
                        : Read->isVoidPointerType() && Written->isArrayType()
                            ? 2
                            : 0;
  if (Depth > 0 || !B.at(Value).is<op::Local>())
    B.emit(op::Use{Value, At, Depth});
  if (!Param->isPointerType())
    return;
  const QualType Pointee =
      Written->isArrayType()     ? B.Ctx.getBaseElementType(Written)
      : Written->isPointerType() ? Written->getPointeeType()
                                 : QualType();
  // It takes a handle whose own bytes it copies.
  if (Param->getPointeeType()->isVoidType() &&
      Param->getPointeeType().isConstQualified() && !Pointee.isNull() &&
      !Pointee->isIncompleteType() && B.Types.mayHoldHandle(Pointee) &&
      !(Pointee->isIntegerType() && B.Ctx.getTypeSize(Pointee) < 64))
    B.escape(Value, Reason::CopiedToDevice, At, EscapeMode::Contents);
  else if (!Param->getPointeeType().isConstQualified() &&
           (IsVariable || (!Pointee.isNull() && !Pointee->isIncompleteType() &&
                           !Pointee->isFloatingType())))
    B.fill(Value, FillMode::Havoc);
}

static Reg holds(Builder &B, const Invocation &Call,
                 const model::Condition &When) {
  Reg Tested = Anything;
  const Evaluated *Arg = Call.operand(When.On.Arg);
  if (Arg && When.On.Where == Form::Value) {
    Tested = B.value(*Arg);
  } else if (Arg) {
    const auto [Address, Type] = locate(B, Call, When.On);
    Tested = B.load(Address, B.Types.sortOf(Type));
  }
  const Reg Number = B.constant(When.Number);
  const Relation Test =
      When.IsMask == When.IsNegated ? Relation::Equal : Relation::NotEqual;
  return When.IsMask
             ? B.compare(Test, B.arith(Operator::And, Tested, Number), Zero)
             : B.compare(Test, Tested, Number);
}

static Reg lowerToolkitCall(Builder &B, const Invocation &Call,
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
      return E.On.Arg == Number && E.On.isArgument() &&
             E.Does != Action::Wait && E.Does != Action::Returns &&
             !(E.On.Where == Form::Value && E.Does == Action::Keeps) &&
             !(!E.On.Fields.empty() && E.Does == Action::Take) &&
             !(E.On.Where == Form::Value && E.Does == Action::Activate);
    });
  };
  for (auto [Number, Arg] : llvm::enumerate(Call.Args))
    if (!IsOperand(Number))
      lend(B, Arg,
           Call.Callee && Number < Call.Callee->getNumParams()
               ? Call.Callee->getParamDecl(Number)->getType()
               : QualType(),
           Call.At);

  const model::ContextUse Context = Row       ? Row->Context
                                    : Library ? Library->Context
                                              : model::ContextUse::None;
  if (Context == model::ContextUse::Made)
    B.mark(Event::MakesContext);
  else if (Context == model::ContextUse::Needed)
    B.emit(op::NeedsContext{Zero, Call.At});
  else if (Row && Row->NeedsContextIfNull.value_or(UINT_MAX) < Call.Args.size())
    B.emit(op::NeedsContext{B.value(Call.Args[*Row->NeedsContextIfNull]),
                            Call.At});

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
  const Sort Returned = B.Types.sortOf(Call.Result);
  const bool HasStatus = !ReturnsHandle && !Call.Result->isVoidType() &&
                         (Returned == Sort::Status ||
                          (Does({Action::Acquire, Action::Activate}) &&
                           Returned != Sort::Pointer && Library == nullptr));
  const bool CanFail =
      HasStatus ||
      (ReturnsHandle &&
       (Returned == Sort::Pointer ||
        B.Whole.Model.resources()[Clauses.back().Resources[0]].Null != 0));
  Reg Status = Zero, Result = Anything;
  if (!Does({Action::Switch}) &&
      (CanFail || !Library || !Library->StatusTypes.empty())) {
    Result = B.emit(op::Status{CanFail ? Role : CallRole::Cleanup,
                               CanFail ? Sort::Status : Returned, Call.At});
    Status = CanFail ? Result : Zero;
  }
  for (const model::Clause &E : Clauses) {
    if (E.On.isArgument() && !Call.operand(E.On.Arg))
      continue;
    auto Lower = [&] {
      lowerClause(B, Call, E,
                  E.Resources.empty() ? 0 : B.Whole.family(E.Resources), Row,
                  Status, Result);
    };
    if (!E.When) {
      Lower();
      continue;
    }
    const Reg Outcome = B.local();
    B.store(Outcome, ReturnsHandle ? B.unknown(Returned) : Result, Returned);
    if (E.On.Where == Form::Address && E.Does == Action::Acquire)
      B.fill(locate(B, Call, E.On).first, FillMode::Havoc);
    B.when(holds(B, Call, *E.When), [&] {
      Lower();
      B.store(Outcome, Result, Returned);
    });
    Result = B.load(Outcome, Returned);
  }
  if (Call.Into != Zero)
    B.fill(Call.Into, FillMode::Forget);
  return HasStatus && Returned == Sort::Bool
             ? B.compare(Relation::Equal, Status, Zero)
             : Result;
}

/// Where a function may hand out a handle, as a row would say it, or nothing.
static std::string handleOperandOf(const FunctionDecl &Callee) {
  auto MayBeHandle = [](QualType T) {
    return T->isPointerType() && !T->isFunctionPointerType() &&
           !T->getPointeeType().isConstQualified();
  };
  for (auto [Number, Param] : llvm::enumerate(Callee.parameters()))
    if (const QualType T = Param->getType();
        MayBeHandle(T) && MayBeHandle(T->getPointeeType()))
      return llvm::formatv("*arg{0}", Number);
  return MayBeHandle(Callee.getReturnType()) ? "result" : "";
}

/// Whether a library has rows, which then cover all that it hands out.
static bool hasRows(const model::Model &Model, const model::Library &Library) {
  return llvm::any_of(Model.functions(), [&](const model::Function &Row) {
    return llvm::is_contained(Library.Headers, Row.Header);
  });
}

/// Notes a call with no row, if the callee is in the toolkit's headers or
/// returns a status, and may hand out a handle. Ex) nvjpegStatus_t
/// nvjpegCreateSimple(nvjpegHandle_t *Handle);
static void noteMissingRow(Builder &B, const Invocation &Call,
                           const model::Library *Library) {
  const FunctionDecl &Callee = *Call.Callee;
  if (Call.At == 0 || isa<CXXMethodDecl>(Callee) ||
      Callee.isTemplateInstantiation() || Callee.hasBody())
    return;
  const bool IsModelled = B.Types.isModelled(Callee);
  if (IsModelled ? B.Types.provenance(Callee) != Provenance::Toolkit
                 : B.Types.sortOf(Call.Result) != Sort::Status)
    return;
  std::string Gives = handleOperandOf(Callee);
  if (!Gives.empty() && !(Library && hasRows(B.Whole.Model, *Library)))
    B.function().WithoutRow.push_back(
        {Call.At, IsModelled ? 0 : B.Whole.function(Callee), std::move(Gives)});
}

std::optional<Reg> lowerDescribed(Builder &B, const Invocation &Call) {
  const FunctionDecl &Callee = *Call.Callee;
  const model::Function *Row = B.Types.row(Callee);
  const model::Library *Library = B.Types.library(Callee);
  // The toolkit's inline helpers, such as make_cudaPitchedPtr, return structs.
  const bool IsToolkitC =
      Library && B.Types.provenance(Callee) == Provenance::Toolkit &&
      !isa<CXXMethodDecl>(Callee) && !Catalog::isObject(Call.Result) &&
      Callee.getEnclosingNamespaceContext()->isTranslationUnit();
  if (IsToolkitC && !Row)
    noteMissingRow(B, Call, Library);
  if (IsToolkitC || (Row && (!Row->Clauses.empty() || !Library ||
                             !Catalog::isObject(Call.Result))))
    return lowerToolkitCall(B, Call, Row, Library);
  const std::optional<Reg> Result = lowerAnnotated(B, Call);
  if (!Result && !Row)
    noteMissingRow(B, Call, Library);
  return Result;
}

StringRef loadedName(Builder &B, const Invocation &Call) {
  // Loaders put a prefix before the toolkit's names.
  const size_t Start = Call.Name.find("cu");
  const bool HasPrefix = Start != StringRef::npos &&
                         Start + 2 < Call.Name.size() &&
                         B.Types.sortOf(Call.Result) == Sort::Status &&
                         !B.Whole.Model.function(Call.Name);
  return HasPrefix ? Call.Name.drop_front(Start) : Call.Name;
}

std::optional<Reg> lowerLoaded(Builder &B, const Invocation &Call) {
  const model::Function *Row = B.Whole.Model.function(Call.Name);
  const model::Library *Library = B.Types.statusLibrary(Call.Result);
  // A loader may declare the status as a plain number.
  if (const model::Library *Own =
          Row ? B.Whole.Model.libraryOfHeader(Row->Header) : nullptr;
      !Library && Own && Own->IsBuiltIn && !Own->StatusTypes.empty() &&
      Call.Result->isIntegralOrEnumerationType())
    return lowerToolkitCall(B, Call, Row, nullptr);
  if (!Library || (!Row && (!Call.Name.starts_with("cu") ||
                            B.Types.sortOf(Call.Result) != Sort::Status)))
    return std::nullopt;
  return lowerToolkitCall(B, Call, Row, Library);
}

} // namespace cudaleak::lower::models
