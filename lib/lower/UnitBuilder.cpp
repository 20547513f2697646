// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Finds the functions to lower, and describes them.

#include "lower/UnitBuilder.h"
#include "ir/Verify.h"
#include "lower/Constants.h"
#include "lower/Functions.h"
#include "lower/Identity.h"
#include "lower/Libraries.h"
#include "lower/Lower.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DeclFriend.h"
#include "clang/Basic/SourceManager.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/TimeProfiler.h"
#include "llvm/Support/xxhash.h"

using namespace clang;

namespace cudaleak::lower {

std::shared_ptr<const Unit>
lowerUnit(ASTContext &Ctx, const model::Model &Model, const Libraries &Modelled,
          const Territory &Own, ArrayRef<uint64_t> Errors) {
  const llvm::TimeTraceScope Timed("Lower");
  auto U = std::make_shared<Unit>();
  const SourceManager &SM = Ctx.getSourceManager();
  U->File = realPathOf(SM.getMainFileID(), SM);
  UnitBuilder(Ctx, Model, Modelled, Own, Errors, *U).build();
  U->adoptChildren();
#ifndef NDEBUG
  if (llvm::Error Failure = verify(*U))
    llvm::reportFatalInternalError(std::move(Failure));
#endif
  return U;
}

std::string displayName(const NamedDecl &D) {
  const auto *Method = dyn_cast<CXXMethodDecl>(&D);
  const auto *Class = dyn_cast<CXXRecordDecl>(&D);
  std::string Name;
  if (isa<CXXConstructorDecl, CXXDestructorDecl>(D))
    Name = ((isa<CXXDestructorDecl>(D) ? "~" : "") +
            Catalog::nameOf(Method->getParent()))
               .str();
  else if (const auto *Tag = dyn_cast<TagDecl>(&D);
           Tag && Tag->getTypedefNameForAnonDecl())
    Name = Tag->getTypedefNameForAnonDecl()->getName();
  else if (!(Method && Method->getParent()->isLambda()) &&
           !(Class && Class->isLambda()))
    Name =
        isa<CXXConversionDecl>(D) ? "operator" : D.getDeclName().getAsString();
  for (const DeclContext *In = D.getDeclContext(); In; In = In->getParent()) {
    if (const auto *Outer = dyn_cast<NamedDecl>(In)) {
      std::string Full = displayName(*Outer);
      if (!Full.empty() && !Name.empty())
        Full += "::";
      return Full += Name;
    }
  }
  return Name;
}

UnitBuilder::UnitBuilder(ASTContext &Ctx, const model::Model &Model,
                         const Libraries &Modelled, const Territory &Own,
                         ArrayRef<uint64_t> ErrorLocations, Unit &U)
    : Ctx(Ctx), Model(Model), Modelled(Modelled), U(U),
      Types(Ctx, Model, Modelled, Own), Places(Ctx, Types, U),
      HasHandle(Model.resources().size()) {
  U.Sites.resize(1);
  U.Patches.resize(1);
  U.Functions.resize(1);
  U.Fields.resize(1);
  U.Globals.resize(1);
  U.Records.resize(1);
  U.Families.resize(1);
  U.Thrown.resize(1);
  U.Interfaces.resize(1);
  for (const uint64_t Raw : ErrorLocations)
    if (const auto Where = SourceLocation::getFromRawEncoding(Raw);
        Where.isValid())
      Errors.push_back(Ctx.getSourceManager().getExpansionLoc(Where));
  for (const model::Function &Row : Model.functions())
    for (const model::Clause &E : Row.Clauses)
      if (E.Does == model::Action::Acquire &&
          E.On.Where != model::Operand::Form::Value)
        HasHandle[E.Resources[0]] = true;
}

void UnitBuilder::build() {
  for (const Decl *D : Ctx.getTraversalScope())
    collect(*D);
  lowerPending();
  // A template that is never instantiated is taken as written.
  // Lowering one may bring more to light.
  for (size_t Next = 0; Next < Templates.size(); lowerPending())
    for (; Next < Templates.size(); ++Next)
      if (const FunctionDecl &F = *Templates[Next];
          !Instantiated.contains(F.getCanonicalDecl()) &&
          (holdsError(F) || mentionsModel(F.getBody())))
        function(F);
  for (const Decl *Pattern : Instantiated)
    if (const uint32_t Index = Indices.lookup(Pattern))
      U.Functions[Index].Flags &= ~Function::Reported;
  for (const uint32_t Index : Deleters)
    U.Functions[Index].Flags |= Function::Deleter;
  if (Errors.empty())
    settleGlobals(U, Starts);
}

void UnitBuilder::collect(const Decl &D) {
  if (!isa<TranslationUnitDecl>(D) &&
      Types.provenance(D) != Provenance::Project)
    return;
  if (const auto *F = dyn_cast<FunctionDecl>(&D)) {
    collectFunction(*F);
  } else if (const auto *Template = dyn_cast<FunctionTemplateDecl>(&D)) {
    collectFunction(*Template->getTemplatedDecl());
    if (Template->isCanonicalDecl())
      for (const FunctionDecl *Instance : Template->specializations())
        if (const FunctionDecl *Body = Instance->getDefinition();
            Body && Body->isTemplateInstantiation())
          collectFunction(*Body);
  } else if (const auto *Template = dyn_cast<ClassTemplateDecl>(&D)) {
    collect(*Template->getTemplatedDecl());
    if (Template->isCanonicalDecl())
      for (const auto *Instance : Template->specializations())
        if (Instance->getSpecializationKind() == TSK_ImplicitInstantiation)
          collect(*Instance);
  } else if (const auto *Friend = dyn_cast<FriendDecl>(&D)) {
    if (const NamedDecl *Inner = Friend->getFriendDecl();
        Inner && Inner->getAsFunction())
      collect(*Inner);
  } else if (const auto *Var = dyn_cast<VarDecl>(&D)) {
    if (!Var->isThisDeclarationADefinition() || !Var->hasGlobalStorage() ||
        Var->isTemplated() || !Var->hasInit())
      return;
    Dispatch.addStoredFunctions(Var->getInit(), *Var);
    if (!Var->isConstexpr())
      global(*Var);
  } else if (isa<TranslationUnitDecl, NamespaceDecl, LinkageSpecDecl,
                 ExportDecl, CXXRecordDecl>(D)) {
    // The class of a lambda in an initialiser or a default argument is among
    // the implicit members.
    for (const Decl *Member : cast<DeclContext>(D).decls())
      if (!Member->isImplicit() || isa<NamespaceDecl, CXXRecordDecl>(Member))
        collect(*Member);
  }
}

void UnitBuilder::collectFunction(const FunctionDecl &F) {
  if (const auto *Method = dyn_cast<CXXMethodDecl>(&F))
    for (const CXXMethodDecl *Base : Method->overridden_methods())
      Overridden.insert(Base->getCanonicalDecl());
  if (!F.doesThisDeclarationHaveABody() || F.isDefaulted() ||
      Catalog::isDeviceOnly(F))
    return;
  if (F.isDependentContext())
    return Templates.push_back(&F);
  if (const FunctionDecl *Pattern = F.getTemplateInstantiationPattern())
    Instantiated.insert(Pattern->getCanonicalDecl());
  // A template's code that both sides share is lowered only if it is called.
  if (!F.isTemplateInstantiation() || !F.hasAttr<CUDADeviceAttr>() ||
      mentionsModel(F.getBody()))
    function(F);
}

bool UnitBuilder::mayAcquire(const FunctionDecl &F) {
  if (Types.isModelled(F) || Catalog::isDeviceOnly(F))
    return false;
  auto [Known, IsNew] = Acquirers.try_emplace(F.getCanonicalDecl());
  if (!IsNew)
    return Known->second;
  // Another file may define it.
  auto HandsOut = [&](QualType T) {
    return T->isPointerOrReferenceType() &&
           T->getPointeeType()->isPointerType();
  };
  const bool Result =
      F.hasBody() ? mentionsModel(F.getBody())
                  : !isa<CXXMethodDecl>(F) && !F.isTemplated() &&
                        (F.getReturnType()->isPointerType() ||
                         llvm::any_of(F.parameters(), [&](const auto *Param) {
                           return HandsOut(Param->getType());
                         }));
  return Acquirers[F.getCanonicalDecl()] = Result;
}

bool UnitBuilder::mentionsModel(const Stmt *Root) {
  for (SmallVector<const Stmt *> Work{Root}; !Work.empty();) {
    const Stmt *S = Work.pop_back_val();
    if (!S)
      continue;
    const NamedDecl *Named = nullptr;
    if (const auto *Reference = dyn_cast<DeclRefExpr>(S))
      Named = Reference->getDecl();
    else if (const auto *Lookup = dyn_cast<OverloadExpr>(S);
             Lookup && Lookup->getNumDecls() > 0)
      Named = *Lookup->decls_begin();
    if (const model::Function *Row =
            Named ? Model.function(Catalog::nameOf(Named)) : nullptr;
        Row && !Row->Clauses.empty())
      return true;
    if (const auto *F = dyn_cast_or_null<FunctionDecl>(Named);
        F && (mayAcquire(*F) || Types.isUnmodelledHIP(*F)))
      return true;
    llvm::append_range(Work, S->children());
  }
  return false;
}

bool UnitBuilder::holdsError(const FunctionDecl &F) const {
  const SourceManager &SM = Ctx.getSourceManager();
  if (Errors.empty())
    return F.isInvalidDecl();
  const CharSourceRange Range = SM.getExpansionRange(F.getSourceRange());
  return F.isInvalidDecl() || llvm::any_of(Errors, [&](SourceLocation Where) {
           return Range.getBegin() <= Where && Where <= Range.getEnd();
         });
}

uint32_t UnitBuilder::flagsOf(const FunctionDecl &F) {
  uint32_t Result = 0;
  auto Set = [&](Function::Flag Flag, bool Holds) {
    Result |= Holds ? Flag : 0U;
  };
  const QualType Type = F.getReturnType();
  const auto *Method = dyn_cast<CXXMethodDecl>(&F);
  const auto *Prototype = F.getType()->getAs<FunctionProtoType>();
  Set(Function::HasResultSlot, Catalog::isObject(Type));
  Set(Function::ReturnsValue, !Type->isVoidType() && !Catalog::isObject(Type));
  Set(Function::ReturnsEnum, Type->isEnumeralType());
  Set(Function::HasThis, Method && Method->isImplicitObjectMemberFunction());
  Set(Function::Virtual, Method && Method->isVirtual());
  Set(Function::Const, Method && Method->isConst());

  Set(Function::Main, F.isMain());
  Set(Function::Constructor, isa<CXXConstructorDecl>(F));
  Set(Function::Destructor, isa<CXXDestructorDecl>(F));
  Set(Function::Assignment, F.getOverloadedOperator() == OO_Equal);
  Set(Function::Public,
      Method ? F.getAccess() == AS_public && !Method->getParent()->isLambda()
             : F.isExternallyVisible());
  if (Prototype)
    Set(Function::NoExcept,
        isUnresolvedExceptionSpec(Prototype->getExceptionSpecType()) ||
                Prototype->getExceptionSpecType() == EST_Unparsed
            ? isa<CXXDestructorDecl>(F)
            : Prototype->isNothrow());
  if (Method)
    Result |= Modelled.testFlagsOf(*Method);
  return Result;
}

std::string UnitBuilder::symbolOf(const FunctionDecl &F) {
  if (!F.isExternallyVisible() || F.isDependentContext() || F.isImplicit() ||
      Types.isModelled(*F.getCanonicalDecl()))
    return {};
  // Each unit that calls an inline function has a body of its own.
  if (const FunctionDecl *Body = F.getDefinition()) {
    const GVALinkage Linkage = Ctx.GetGVALinkageForFunction(Body);
    if (Linkage != GVA_StrongExternal && Linkage != GVA_StrongODR)
      return {};
  }
  if (F.isExternC() || F.isMain())
    return F.getName().str();

  const auto *Method = dyn_cast<CXXMethodDecl>(&F);
  const StringRef Name = F.getIdentifier() ? F.getName()
                         : Method ? Catalog::nameOf(Method->getParent())
                                  : "operator";
  return (Name + " " + llvm::utohexstr(hashUSR(F))).str();
}

uint32_t UnitBuilder::addFunction(Function F) {
  U.Functions.push_back(std::move(F));
  return U.Functions.size() - 1;
}

uint32_t UnitBuilder::function(const FunctionDecl &Declared) {
  if (const uint32_t Known = Indices.lookup(Declared.getCanonicalDecl()))
    return Known;
  const FunctionDecl &F =
      Declared.getDefinition() ? *Declared.getDefinition() : Declared;
  Function Entry{.Name = displayName(F),
                 .Symbol = symbolOf(F),
                 .Flags = flagsOf(F),
                 .Result = Types.sortOf(F.getReturnType()),
                 .Site = Places.at(F.getLocation())};
  if (!Entry.Symbol.empty())
    Entry.Flags |= Function::External;
  if (const auto *Method = dyn_cast<CXXMethodDecl>(&F)) {
    if (!Modelled.preparesAllTests(*Method))
      Entry.Record = record(Method->getParent());
    Entry.Implements = Dispatch.interfaceOf(*Method);
  } else if (F.getNumParams() > 0) {
    QualType First = F.getParamDecl(0)->getType().getNonReferenceType();
    while (First->isPointerType())
      First = First->getPointeeType();
    const RecordDecl *Struct = First->getAsRecordDecl();
    if (Struct && Struct->getDefinition() && !Types.isModelled(*Struct))
      Entry.Record = record(Struct);
  }
  const unsigned NumHidden =
      Entry.is(Function::HasThis) + Entry.is(Function::HasResultSlot);
  for (auto [Number, Param] :
       llvm::enumerate(F.parameters().take_front(Function::MaxHandleParams)))
    if (Param->isReferenced() && Types.looksLikeHandle(Param->getType()))
      Entry.HandleParams |= 1U << (NumHidden + Number);
  if (F.getReturnType()->isPointerType())
    Entry.ResultRecord =
        record(F.getReturnType()->getPointeeType()->getAsRecordDecl());
  const uint32_t Index = addFunction(std::move(Entry));
  Pending.emplace_back(&F, Index);
  return Indices[Declared.getCanonicalDecl()] = Index;
}

void UnitBuilder::lowerBody(const FunctionDecl &F, uint32_t Index) {
  Function Entry = U.Functions[Index];
  const bool IsStub = Types.isModelled(F) || (Types.row(F) && !F.hasBody());
  if (IsStub && !isa<CXXMethodDecl>(F) && !F.isDependentContext()) {
    lowerStub(*this, Entry, F);
  } else if (!IsStub && F.getBody() && !Catalog::isDeviceOnly(F)) {
    if (Types.provenance(F) == Provenance::Project && !F.isDefaulted()) {
      const FunctionDecl *Pattern = F.getTemplateInstantiationPattern();
      Entry.Flags |= Function::Reported;
      Entry.Signature = hashUSR(Pattern ? *Pattern : F);
      Dispatch.addStoredFunctions(F.getBody(), F);
      if (const auto *Method = dyn_cast<CXXMethodDecl>(&F))
        Dispatch.addMethodsOf(*Method->getParent());
    }
    if (holdsError(F) || !lowerFunction(*this, Entry, F)) {
      Entry = {Entry.Name,
               Entry.Symbol,
               (Entry.Flags & ~Function::HasBody) | Function::HasErrors,
               Entry.Result,
               Entry.Record,
               Entry.Site};
    }
  }
  U.Functions[Index] = std::move(Entry);
}

void UnitBuilder::lowerPending() {
  for (; !Pending.empty(); Pending.pop_front()) {
    const auto [D, Index] = Pending.front();
    if (const auto *F = dyn_cast<FunctionDecl>(D))
      lowerBody(*F, Index);
    else if (const auto *Var = dyn_cast<VarDecl>(D))
      describe(*Var, Index);
    else
      describe(*cast<CXXRecordDecl>(D), Index);
  }
}

bool UnitBuilder::mayBeOverridden(const CXXMethodDecl &M, bool IsOnThis) const {
  if (!M.isVirtual() || M.hasAttr<FinalAttr>() ||
      M.getParent()->isEffectivelyFinal())
    return false;
  // Other files may derive from a class in a header, but its own calls to its
  // methods are taken at their word.
  return M.isPureVirtual() || Overridden.contains(M.getCanonicalDecl()) ||
         (!IsOnThis &&
          !Ctx.getSourceManager().isInMainFile(M.getParent()->getLocation()));
}

uint32_t UnitBuilder::family(ArrayRef<model::ResourceId> Ids) {
  std::string Key;
  for (const model::ResourceId Id : Ids)
    Key += Model.resources()[Id].Name + "|";
  auto [Known, IsNew] = Families.try_emplace(Key, U.Families.size());
  if (!IsNew)
    return Known->second;

  Family &New = U.Families.emplace_back(Family{Model.resources()[Ids[0]]});
  for (const model::ResourceId Id : Ids)
    New.Accepts.push_back(llvm::xxh3_64bits(Model.resources()[Id].Name));
  New.Id = New.Accepts[0];
  const model::Function *Release = Model.function(New.Resource.Release);
  if (Release && !isKeyed(Ids[0]) && Release->Clauses.size() == 1 &&
      Release->Clauses[0].On.Where == model::Operand::Form::Value)
    for (const char *Suffix : {"", "_v2"})
      for (const NamedDecl *Found : Ctx.getTranslationUnitDecl()->lookup(
               &Ctx.Idents.get(New.Resource.Release + Suffix)))
        if (const auto *F = dyn_cast<FunctionDecl>(Found);
            F && F->getNumParams() == 1) {
          New.ReleaseParam = Catalog::typeHash(F->getParamDecl(0)->getType());
          New.ReleaseResult = Catalog::typeHash(F->getReturnType());
        }
  return Known->second;
}

uint32_t UnitBuilder::family(StringRef Name) {
  if (const std::optional<model::ResourceId> Id = Model.resourceNamed(Name))
    return family(ArrayRef(*Id));
  auto [Known, IsNew] = Families.try_emplace(Name, U.Families.size());
  if (IsNew) {
    const uint64_t Id = llvm::xxh3_64bits(Name);
    U.Families.push_back(
        {{.Name = Name.str(), .Noun = (Name + " handle").str()}, Id, {Id}});
  }
  return Known->second;
}

uint32_t UnitBuilder::thrown(QualType T) {
  auto [Known, IsNew] =
      ThrownTypes.try_emplace(Catalog::typeHash(T), U.Thrown.size());
  if (IsNew) {
    ThrownType New{{Known->first}};
    if (const CXXRecordDecl *Class = T->getAsCXXRecordDecl();
        Class && Class->hasDefinition())
      Class->forallBases([&](const CXXRecordDecl *Base) {
        New.Hashes.push_back(Catalog::typeHash(Ctx.getCanonicalTagType(Base)));
        return true;
      });
    U.Thrown.push_back(std::move(New));
  }
  return Known->second;
}

} // namespace cudaleak::lower
