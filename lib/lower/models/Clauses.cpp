// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Turns one clause of a model's row into instructions.

#include "lower/models/Models.h"

using namespace clang;
using cudaleak::model::Action;
using Form = cudaleak::model::Operand::Form;

namespace cudaleak::lower::models {

std::pair<Reg, QualType> locate(Builder &B, const Invocation &Call,
                                const model::Operand &On) {
  const Evaluated &Arg = Call.Args[On.Arg];
  const bool ByReference =
      Call.Callee && On.Arg < Call.Callee->getNumParams() &&
      Call.Callee->getParamDecl(On.Arg)->getType()->isReferenceType();
  Reg Address = ByReference ? B.address(Arg) : B.value(Arg);
  QualType Type = ByReference || !Arg.Type->isPointerType()
                      ? Arg.Type
                      : Arg.Type->getPointeeType();
  for (const std::string &Name : On.Fields) {
    const RecordDecl *Struct = Type->getAsRecordDecl();
    if (!Struct)
      return {Zero, Type};
    const auto Found = Struct->lookup(&B.Ctx.Idents.get(Name));
    const auto *Member = Found.find_first<FieldDecl>();
    if (const auto *Nested = Found.find_first<IndirectFieldDecl>()) {
      for (const NamedDecl *Link : Nested->chain().drop_back())
        Address = B.member(Address, *cast<FieldDecl>(Link));
      Member = Nested->getAnonField();
    }
    if (!Member)
      return {Zero, Type};
    Address = B.member(Address, *Member);
    Type = Member->getType();
  }
  return {Catalog::isObject(Type) ? Zero : Address, Type};
}

void lowerClause(Builder &B, const Invocation &Call, const model::Clause &E,
                 uint32_t Family, const model::Function *Row, Reg &Status,
                 Reg &Result) {
  // Where the handle is, if it is in memory, and its type.
  const Evaluated *Arg = E.On.isArgument() ? Call.operand(E.On.Arg) : nullptr;
  Reg Address = Zero;
  QualType Type = Arg ? Arg->Type : Call.Result;
  if (E.On.Where == Form::Address || E.On.Where == Form::Array) {
    std::tie(Address, Type) = locate(B, Call, E.On);
    if (Address == Zero)
      return;
  }
  const Sort Of = B.Types.sortOf(Type);
  auto Handle = [&] {
    return Address != Zero ? B.load(Address, Of) : Arg ? B.value(*Arg) : Zero;
  };
  auto Acquire = [&](AcquireMode Mode) {
    return B.emit(op::Acquire{Family, Status, Mode, Of, Call.At});
  };
  auto Activate = [&](AcquireMode Mode) {
    B.emit(op::Activate{Family, Handle(), Status, Mode, Call.At});
  };
  auto Undo = [&](Reg Key, ReleaseMode Mode) {
    B.emit(op::Undo{Family, Key, Mode, Call.At});
  };
  auto Save = [&] {
    B.store(Address, B.emit(op::Save{Family, Status, Of, Call.At}), Of,
            Call.At);
  };
  auto Also = [&](Action Other) {
    return Row && llvm::any_of(Row->Clauses, [&](const model::Clause &Each) {
             return Each.Does == Other;
           });
  };
  const bool IsKeyed = !E.Resources.empty() && B.Whole.isKeyed(E.Resources[0]);
  const model::Resource &Kind = B.Whole.U.Families[Family].Resource;
  if (Kind.GivesContext && (E.Does == Action::Save || E.Does == Action::Switch))
    B.mark(Event::MakesContext);

  switch (E.Does) {
  case Action::Acquire:
    if (E.On.Where == Form::Value && !IsKeyed) {
      B.escape(Handle(), Reason::KeyedAcquisition, Call.At);
    } else if (E.On.Where == Form::Value) {
      // What it gives besides the key is kept for longer than this function.
      const bool IsKept = llvm::any_of(Call.Args, [&](const Evaluated &Other) {
        return &Other != Arg && Other.Type->isPointerType() &&
               Other.Where != Zero && B.at(Other.Where).is<op::Global>();
      });
      Activate(IsKept ? AcquireMode::Optional : AcquireMode::Plain);
      // No function that takes a handle releases what comes with the key.
      for (const Evaluated &Other : Call.Args)
        if (&Other != Arg && Other.Type->isPointerType() &&
            Other.Type->getPointeeType()->isPointerType())
          B.store(B.value(Other), Acquire(AcquireMode::Optional), Sort::Pointer,
                  Call.At);
    } else if (E.On.Where == Form::Result) {
      Result = Acquire(AcquireMode::Plain);
    } else {
      auto AcquireOne = [&] {
        B.store(Address,
                Acquire(Also(Action::Undo) ? AcquireMode::IntoHandle
                                           : AcquireMode::Plain),
                Of, Call.At);
      };
      if (E.On.Where == Form::Array && E.On.CountArg < Call.Args.size()) {
        B.fill(Address, FillMode::Irregular);
        B.when(
            B.compare(Relation::Less, Zero, B.value(Call.Args[E.On.CountArg])),
            AcquireOne);
      } else {
        AcquireOne();
      }
    }
    break;
  case Action::Release:
    // Nothing is registered under a null key, but device 0 is one.
    if (!IsKeyed)
      B.emit(op::Release{Family, Handle(), Call.At});
    else if (const Reg Key = Handle(); Key != Zero || Kind.Null != 0)
      Undo(Key, ReleaseMode::Now);
    if (E.On.Where == Form::Array)
      B.escape(Address, Reason::ArrayRelease, Call.At, EscapeMode::Contents);
    else if (Address != Zero)
      B.store(Address, Zero, Of);
    break;
  case Action::Activate: {
    const auto *Filled = llvm::find_if(Call.Args, [&](const Evaluated &Other) {
      return &Other != Arg && Other.Type->isPointerType() &&
             Other.Type->getPointeeType()->isRecordType() &&
             Other.Type->getPointeeType()->isIncompleteType();
    });
    const bool TakesHandle =
        E.On.Where == Form::Value && Filled != Call.Args.end();
    if (TakesHandle)
      B.emit(op::Attach{B.value(*Filled), Handle(), Call.At});
    Activate(Also(Action::Acquire) ? AcquireMode::Optional
             : TakesHandle         ? AcquireMode::IntoHandle
                                   : AcquireMode::Plain);
    break;
  }
  case Action::Undo:
    // Destroying a context pops it only if it is current.
    Undo(Handle(),
         Also(Action::Release) ? ReleaseMode::Eventually : ReleaseMode::Now);
    // The first element of an array stands for it, and the others are unknown.
    if (E.On.Where == Form::Array && E.On.CountArg < Call.Args.size())
      B.when(B.compare(Relation::NotEqual, B.value(Call.Args[E.On.CountArg]),
                       B.constant(1)),
             [&] { Undo(Anything, ReleaseMode::Eventually); });
    break;
  case Action::Save:
    // An exchange reads the new value before it writes the old one.
    if (!Also(Action::Switch))
      Save();
    break;
  case Action::Switch: {
    const Reg New = Handle();
    if (Also(Action::Save) && Address != Zero)
      Save();
    Result = Status =
        B.emit(op::Switch{Family, New, Also(Action::Save), Of, Call.At});
    break;
  }
  case Action::Reset:
    B.emit(op::Reset{Call.Args.empty()       ? Zero
                     : Also(Action::Release) ? B.value(Call.Args[0])
                                             : Anything,
                     Call.At});
    break;
  case Action::Take:
    if (Arg)
      B.escape(Address != Zero ? Address : B.value(*Arg), Reason::Taken,
               Call.At);
    for (const Evaluated &Other : Call.Args)
      if (B.Types.isCallback(Other.Type))
        surrender(B, Other, Call.At, /*IsThread=*/false);
    break;
  case Action::Measure:
    if (Address != Zero)
      B.store(Address, B.emit(op::Measure{Of, Call.At}), Sort::Unsigned,
              Call.At);
    break;
  case Action::Wait:
    B.mark(Event::Wait, Call.At);
    break;
  case Action::View:
    // Whoever holds a part of a handle holds the handle.
    if (Address != Zero && E.Viewed < Call.Args.size())
      B.store(Address,
              B.index(B.value(Call.Args[E.Viewed]), B.unknown(Sort::Signed)),
              Of, Call.At);
    break;
  case Action::Keeps:
    for (const Evaluated &Other : Call.Args)
      if (&Other != Arg && Other.Type->isPointerType())
        B.emit(op::Attach{B.value(Other), Handle(), Call.At});
    break;
  case Action::Returns:
    Result = Handle();
    break;
  case Action::Borrow:
    break;
  }
}

} // namespace cudaleak::lower::models
