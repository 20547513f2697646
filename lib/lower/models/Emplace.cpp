// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Finds and calls the constructor that the library forwards arguments to.

#include "lower/models/Models.h"
#include "llvm/ADT/SetVector.h"

using namespace clang;

namespace cudaleak::lower::models {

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

void emplace(Builder &B, Reg Address, QualType Type, Operands Args,
             const Invocation &Call) {
  const CXXRecordDecl *Class =
      Type.isNull() ? nullptr : Type->getAsCXXRecordDecl();
  if (Args.size() == 1 &&
      (!Class || B.Ctx.hasSameUnqualifiedType(Type, Args[0].Type)))
    return transfer(B, Address, Type, Args[0], Call.At);
  Invocation Inner{.Object = Evaluated{Address, Type, true},
                   .Args = SmallVector<Evaluated, 4>(Args),
                   .Result = B.Ctx.VoidTy,
                   .At = Call.At};
  if (B.Types.libraryType(Type) != LibraryType::None) {
    lowerLibraryCall(B, Inner);
    return;
  }
  const CXXConstructorDecl *Constructor =
      Class && Class->hasDefinition()
          ? forwardedConstructor(Call.Callee, *Class, Args.size(), B.Types)
          : nullptr;
  if (Args.empty() && (!Constructor || !Constructor->isUserProvided()))
    B.fill(Address, FillMode::Zero);
  if (!Constructor) {
    for (const Evaluated &Arg : Args)
      B.escape(Arg.Where, Reason::Conversion, Call.At);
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
      Inner.Args.push_back(HasDefault ? B.evaluate(Param->getDefaultArg())
                                      : Evaluated{Anything, Wanted});
    } else if (Catalog::isObject(Wanted) !=
                   Catalog::isObject(Args[Number].Type) ||
               (Catalog::isObject(Wanted) &&
                !Param->getType()->isReferenceType()) ||
               B.Types.libraryType(Wanted) !=
                   B.Types.libraryType(Args[Number].Type)) {
      // The argument is converted or copied on its way.
      const Reg Copy = B.local();
      transfer(B, Copy, Wanted, Args[Number], Call.At);
      destroyAtExit(B, Copy, Wanted, {});
      Inner.Args[Number] = {Copy, Wanted, true};
    }
  }
  Inner.Callee = Constructor;
  invoke(B, Inner);
}

} // namespace cudaleak::lower::models
