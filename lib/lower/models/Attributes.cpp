// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Lowers the calls that Clang's handle and ownership attributes describe.

#include "lower/models/Models.h"
#include "clang/AST/Attr.h"

using namespace clang;
using cudaleak::model::Action;
using Form = cudaleak::model::Operand::Form;

namespace cudaleak::lower::models {

std::optional<Reg> lowerAnnotated(Builder &B, const Invocation &Call) {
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
  const Sort Returned = B.Types.sortOf(Call.Result);
  const bool ReturnsHandle = Does(Action::Acquire, Form::Result);
  const bool CanFail =
      ReturnsHandle ? Returned == Sort::Pointer
                    : !Call.Result->isVoidType() && Returned != Sort::Pointer;
  const CallRole Role = ReturnsHandle || Does(Action::Acquire, Form::Address)
                            ? CallRole::Setup
                        : Does(Action::Release, Form::Value) ? CallRole::Cleanup
                                                             : CallRole::Work;
  Reg Result =
      B.emit(op::Status{Role, CanFail ? Sort::Status : Returned, Call.At});
  Reg Status = CanFail ? Result : Zero;
  for (auto &[E, Name] : Clauses) {
    if (E.Does == Action::Borrow)
      lend(B, Call.Args[E.On.Arg], {}, Call.At);
    else
      lowerClause(B, Call, E, B.Whole.family(Name), nullptr, Status, Result);
  }
  return Returned == Sort::Bool && !ReturnsHandle
             ? B.compare(Relation::Equal, Status, Zero)
             : Result;
}

} // namespace cudaleak::lower::models
