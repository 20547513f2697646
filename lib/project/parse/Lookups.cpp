// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Compares what each reference could see in the two orders. Only names in
/// namespaces can differ: a class is read in one piece.

#include "project/parse/Lookups.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "clang/Basic/SourceManager.h"
#include "clang/Sema/Sema.h"
#include "clang/Sema/TemplateDeduction.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace cudaleak::project {

namespace {

/// A position in the file's own order, and in that in which it was parsed.
struct Place {
  Position True = UINT64_MAX, Parsed = UINT64_MAX;

  void takeEarlier(Place Other) {
    True = std::min(True, Other.True);
    Parsed = std::min(Parsed, Other.Parsed);
  }
  bool wasMissedAt(Place Use) const {
    return True < Use.True && Parsed > Use.Parsed;
  }
  bool cameEarlyAt(Place Use) const {
    return True > Use.True && Parsed <= Use.Parsed;
  }
};

struct Reference {
  const NamedDecl &Found;
  SourceLocation Where;
  bool IsQualified;
  const CallExpr *Call = nullptr;
};

/// The class that a parameter or an argument is, points to or refers to.
const CXXRecordDecl *classOf(QualType T) {
  T = T.getNonReferenceType();
  if (T->isPointerType())
    T = T->getPointeeType();
  const CXXRecordDecl *Class = T->getAsCXXRecordDecl();
  if (const auto *Instance =
          dyn_cast_or_null<ClassTemplateSpecializationDecl>(Class))
    Class = Instance->getSpecializedTemplate()->getTemplatedDecl();
  else if (const auto *Dependent = T->getAs<TemplateSpecializationType>();
           Dependent && !Class)
    if (const auto *Template = dyn_cast_or_null<ClassTemplateDecl>(
            Dependent->getTemplateName().getAsTemplateDecl()))
      Class = Template->getTemplatedDecl();
  return Class ? Class->getCanonicalDecl() : nullptr;
}

bool isOrDerivesFrom(QualType T, const CXXRecordDecl &Wanted) {
  if (classOf(T) == &Wanted)
    return true;
  const CXXRecordDecl *Class =
      T->getPointeeOrArrayElementType()->getAsCXXRecordDecl();
  return Class && Class->hasDefinition() &&
         llvm::any_of(Class->bases(), [&](const CXXBaseSpecifier &Base) {
           return isOrDerivesFrom(Base.getType(), Wanted);
         });
}

/// False if \p Rival needs another number of arguments, or a conversion to a
/// class. That beats nothing but `...`.
bool mayBeBetter(const FunctionDecl &Rival, const CallExpr &Call) {
  if (Rival.isVariadic() || Call.getDirectCallee()->isVariadic() ||
      llvm::any_of(Rival.parameters(),
                   std::mem_fn(&ParmVarDecl::isParameterPack)))
    return true;
  return Call.getNumArgs() >= Rival.getMinRequiredArguments() &&
         llvm::all_of(
             llvm::enumerate(Call.arguments()), [&](const auto &Numbered) {
               const Expr *Written =
                   Numbered.value()->IgnoreUnlessSpelledInSource();
               if (Numbered.index() >= Rival.getNumParams())
                 return isa<CXXDefaultArgExpr>(Numbered.value());
               const CXXRecordDecl *Class =
                   classOf(Rival.getParamDecl(Numbered.index())->getType());
               return !Class || isOrDerivesFrom(Written->getType(), *Class) ||
                      isa<InitListExpr, CXXNullPtrLiteralExpr, IntegerLiteral>(
                          Written);
             });
}

/// Each Visit and Traverse function returns false on the first difference.
class Verifier : public ConstDynamicRecursiveASTVisitor {
public:
  explicit Verifier(const ReorderedFile &File)
      : File(File), Ctx(File.Parsed.getASTContext()),
        SM(Ctx.getSourceManager()), True(File.True, SM, File.Files),
        Preamble(File.Preamble, SM, File.Files) {
    ShouldVisitTemplateInstantiations = ShouldVisitImplicitCode = true;
    ShouldWalkTypesOfTypeLocs = false;
  }

  bool verify() {
    const std::vector<Decl *> Scope = Ctx.getTraversalScope();
    for (Decl *D : Scope)
      collect(*D);
    if (!llvm::all_of(Partials,
                      [&](auto *Each) { return verifyPartial(*Each); }) ||
        !llvm::all_of(Scope, [&](const Decl *D) { return TraverseDecl(D); }))
      return false;
    for (size_t Next = 0; Next < Borrowed.size(); ++Next)
      if (!TraverseDecl(Borrowed[Next]))
        return false;
    return true;
  }

  // NOLINTBEGIN(readability-identifier-naming): the names are Clang's.
  bool TraverseDecl(const Decl *D) override {
    if (!D || isDeviceOnly(*D))
      return true;
    const auto *Function = dyn_cast<FunctionDecl>(D);
    const auto *Class = dyn_cast<CXXRecordDecl>(D);
    const auto *Variable = dyn_cast<VarDecl>(D);
    const bool IsInstance =
        (Function && Function->isTemplateInstantiation()) ||
        (Class &&
         isTemplateInstantiation(Class->getTemplateSpecializationKind())) ||
        (Variable &&
         isTemplateInstantiation(Variable->getTemplateSpecializationKind()));
    const llvm::SaveAndRestore Outer(Instance, IsInstance ? D : Instance);
    const llvm::SaveAndRestore Around(Context, D->getDeclContext());
    const llvm::SaveAndRestore Made(IsImplicit, IsImplicit || D->isImplicit());
    return ConstDynamicRecursiveASTVisitor::TraverseDecl(D);
  }

  bool VisitCallExpr(const CallExpr *E) override {
    borrow(E->getDirectCallee());
    Callee = dyn_cast<DeclRefExpr>(E->getCallee()->IgnoreImpCasts());
    return !Callee || !E->getDirectCallee() ||
           verify({*Callee->getFoundDecl(), E->getExprLoc(),
                   Callee->hasQualifier(), E});
  }
  bool VisitCXXConstructExpr(const CXXConstructExpr *E) override {
    borrow(E->getConstructor());
    borrow(E->getConstructor()->getParent()->getDestructor());
    return true;
  }
  // In an instantiation, only calls are looked up again.
  bool VisitDeclRefExpr(const DeclRefExpr *E) override {
    return E == Callee || Instance ||
           verify({*E->getFoundDecl(), E->getLocation(), E->hasQualifier()});
  }
  bool VisitTypeLoc(TypeLoc Written) override {
    if (Instance || IsImplicit)
      return true;
    // 'struct Name' declares what it does not find.
    if (const auto Tag = Written.getAs<TagTypeLoc>())
      return Tag.getElaboratedKeywordLoc().isValid() ||
             verify({*Tag.getDecl(), Tag.getNameLoc(),
                     bool(Tag.getQualifierLoc())});
    if (const auto Alias = Written.getAs<TypedefTypeLoc>())
      return verify({*Alias.getDecl(), Alias.getNameLoc(),
                     bool(Alias.getQualifierLoc())});
    const auto Use = Written.getAs<TemplateSpecializationTypeLoc>();
    const TemplateDecl *Template =
        Use ? Use.getTypePtr()->getTemplateName().getAsTemplateDecl() : nullptr;
    return !Template || verify({*Template, Use.getTemplateNameLoc(),
                                bool(Use.getQualifierLoc())});
  }
  // NOLINTEND(readability-identifier-naming)

private:
  struct Rival {
    const NamedDecl *Declared;
    Place At;
  };

  Place placeOf(SourceLocation Where) {
    const Position Own = True.positionOf(Where);
    if (Own == 0)
      return {0, 0};
    return {Own, SM.isLoadedSourceLocation(SM.getExpansionLoc(Where))
                     ? Preamble.positionOf(Where)
                     : Own | Position(1) << 63};
  }

  /// That of its first declaration in each order.
  Place placeOf(const NamedDecl &D) {
    auto [Known, IsNew] = Places.try_emplace(D.getCanonicalDecl());
    if (IsNew)
      for (const Decl *Each : D.redecls())
        Known->second.takeEarlier(Each->isImplicit() &&
                                          !isa<UsingShadowDecl>(Each)
                                      ? Place{0, 0}
                                      : placeOf(Each->getBeginLoc()));
    return Known->second;
  }

  void collect(Decl &D) {
    if (isa<NamespaceDecl, LinkageSpecDecl, ExportDecl, EnumDecl>(D))
      for (Decl *Member : cast<DeclContext>(D).decls())
        collect(*Member);
    if (const auto *Directive = dyn_cast<UsingDirectiveDecl>(&D))
      Nominated[Directive->getNominatedNamespace()->getPrimaryContext()]
          .takeEarlier(placeOf(D.getLocation()));
    else if (auto *Partial =
                 dyn_cast<ClassTemplatePartialSpecializationDecl>(&D))
      Partials.push_back(Partial);
    else if (const auto *Named = dyn_cast<NamedDecl>(&D);
             Named && (!D.isImplicit() || isa<UsingShadowDecl>(D)) &&
             isInNamespace(*Named) && !isa<NamespaceDecl, UsingDecl>(D))
      Declared[Named->getDeclName()].push_back(Named);
  }

  static bool isInNamespace(const NamedDecl &D) {
    return D.getDeclContext()->getRedeclContext()->isFileContext() &&
           !D.isTemplateParameter() && !isa<ParmVarDecl>(D);
  }

  /// A dependency's bodies are read as far as the project calls them.
  void borrow(const FunctionDecl *Function) {
    if (Function && File.Known.isDependency(*Function))
      if (const FunctionDecl *Body = Function->getDefinition())
        Borrowed.insert(Body);
  }

  static const NamedDecl &entityOf(const NamedDecl &D) {
    const auto *Function = dyn_cast<FunctionDecl>(&D);
    const NamedDecl *Template =
        Function ? Function->getPrimaryTemplate() : nullptr;
    return *(Template ? Template : &D);
  }

  /// The project's declarations of a name, and those that stand beside \p
  /// Found.
  ArrayRef<Rival> rivalsOf(const NamedDecl &Found) {
    const DeclContext *Home =
        Found.getDeclContext()->getRedeclContext()->getPrimaryContext();
    auto [Known, IsNew] = Rivals.try_emplace({Found.getDeclName(), Home});
    auto Add = [&](const NamedDecl *Each) {
      Known->second.push_back({Each, placeOf(entityOf(*Each))});
    };
    if (IsNew) {
      llvm::for_each(Declared.lookup(Found.getDeclName()), Add);
      llvm::for_each(Home->lookup(Found.getDeclName()), Add);
    }
    return Known->second;
  }

  /// The analysis treats a library's overloads alike.
  bool isModelled(const NamedDecl &Found) const {
    const NamedDecl &D = *Found.getUnderlyingDecl();
    return isDeviceOnly(D) ||
           (!File.Known.isProjects(D) && !File.Known.isDependency(D));
  }

  bool isAssociated(const DeclContext &Namespace, const CallExpr &Call) const {
    SmallVector<Expr *> Written;
    for (const Expr *Each : Call.arguments())
      Written.push_back(
          const_cast<Expr *>(Each->IgnoreUnlessSpelledInSource()));
    Sema::AssociatedNamespaceSet Namespaces;
    Sema::AssociatedClassSet Classes;
    File.Parsed.FindAssociatedClassesAndNamespaces(Call.getExprLoc(), Written,
                                                   Namespaces, Classes);
    return llvm::any_of(Namespaces, [&](const DeclContext *Each) {
      return Each->InEnclosingNamespaceSetOf(&Namespace);
    });
  }

  /// Whether a name would have led to a library all the same. The system's
  /// headers each declare what they need, unless another has done so.
  bool leadsToLibrary(const Reference &Use, Place Here) {
    const NamedDecl &Meant = entityOf(*Use.Found.getUnderlyingDecl());
    bool IsKnown = !Meant.getAsFunction() || !placeOf(Meant).cameEarlyAt(Here);
    for (const auto &[Other, At] : rivalsOf(Use.Found)) {
      if (At.True <= Here.True && mayBeChosen(*Other, Use))
        return false;
      IsKnown |= At.True <= Here.True;
    }
    return IsKnown && isModelled(Use.Found);
  }

  bool mayBeChosen(const NamedDecl &Other, const Reference &Use) const {
    const DeclContext *Home = Other.getDeclContext()->getRedeclContext();
    const DeclContext *Own = Use.Found.getDeclContext()->getRedeclContext();
    const bool IsBeside = Home->InEnclosingNamespaceSetOf(Own) ||
                          Own->InEnclosingNamespaceSetOf(Home);
    if (entityOf(*Other.getUnderlyingDecl()).getCanonicalDecl() ==
            entityOf(*Use.Found.getUnderlyingDecl()).getCanonicalDecl() ||
        (Use.IsQualified && !IsBeside) ||
        (isModelled(Other) && isModelled(Use.Found)))
      return false;
    const bool IsInScope =
        Home->getEnclosingNamespaceContext()->Encloses(Context) ||
        Nominated.contains(Home->getPrimaryContext());
    const FunctionDecl *Function = Other.getUnderlyingDecl()->getAsFunction();
    if (!Function || !Use.Call)
      return IsBeside || IsInScope;
    if (!IsBeside && !IsInScope && !isAssociated(*Home, *Use.Call))
      return false;
    // One in an inner namespace hides the others, however badly it fits.
    return (IsInScope && !IsBeside && Own->Encloses(Home) &&
            !isa<CXXOperatorCallExpr>(Use.Call)) ||
           mayBeBetter(*Function, *Use.Call);
  }

  bool verify(const Reference &Use) {
    if (!isInNamespace(Use.Found) || !Use.Found.getDeclName() ||
        Use.Where.isInvalid())
      return true;
    const Place Here = placeOf(Use.Where);
    // Arguments lead to functions that are declared as late as the end of the
    // file, where it would have been instantiated.
    const bool LooksAhead = Instance && Use.Call && !Use.IsQualified;
    if (!(LooksAhead && Use.Call->usesADL()) &&
        placeOf(entityOf(Use.Found)).cameEarlyAt(Here) &&
        !leadsToLibrary(Use, Here))
      return false;
    for (const auto &[Other, At] : rivalsOf(Use.Found))
      if ((At.wasMissedAt(Here) ||
           (LooksAhead && Instance->isFromASTFile() &&
            At.Parsed > Here.Parsed && Other->getAsFunction() &&
            File.LinkOf(*Other->getCanonicalDecl()) >
                File.LinkOf(*Instance))) &&
          mayBeChosen(*Other, Use))
        return false;
    return Use.IsQualified ||
           llvm::none_of(Nominated, [&](const auto &Directive) {
             const auto &[Namespace, At] = Directive;
             return (At.wasMissedAt(Here) || At.cameEarlyAt(Here)) &&
                    !Namespace->Encloses(Context) &&
                    llvm::any_of(Namespace->lookup(Use.Found.getDeclName()),
                                 [&](const NamedDecl *Other) {
                                   return Other == &entityOf(Use.Found)
                                              ? At.cameEarlyAt(Here) &&
                                                    !isa_and_nonnull<
                                                        CXXOperatorCallExpr>(
                                                        Use.Call)
                                              : At.wasMissedAt(Here) &&
                                                    mayBeChosen(*Other, Use);
                                 });
           });
  }

  /// Clang does not complain of a partial specialisation that comes too late.
  bool verifyPartial(ClassTemplatePartialSpecializationDecl &Partial) {
    const Place At = placeOf(Partial);
    return llvm::none_of(
        llvm::to_vector(Partial.getSpecializedTemplate()->specializations()),
        [&](const ClassTemplateSpecializationDecl *Each) {
          if (!Each->isFromASTFile() || !Each->hasDefinition() ||
              Each->isExplicitSpecialization() ||
              At.Parsed < placeOf(Each->getPointOfInstantiation()).Parsed ||
              Each->getTemplateInstantiationPattern() == &Partial)
            return false;
          sema::TemplateDeductionInfo Ignored(Partial.getLocation());
          return File.Parsed.DeduceTemplateArguments(
                     &Partial, Each->getTemplateArgs().asArray(), Ignored) ==
                 TemplateDeductionResult::Success;
        });
  }

  const ReorderedFile &File;
  ASTContext &Ctx;
  const SourceManager &SM;
  Locator True, Preamble;

  /// What the project declares in namespaces, by name.
  llvm::DenseMap<DeclarationName, SmallVector<const NamedDecl *, 2>> Declared;
  /// The first `using namespace` for each namespace.
  llvm::DenseMap<const DeclContext *, Place> Nominated;
  std::vector<ClassTemplatePartialSpecializationDecl *> Partials;
  llvm::DenseMap<const Decl *, Place> Places;
  llvm::DenseMap<std::pair<DeclarationName, const DeclContext *>,
                 std::vector<Rival>>
      Rivals;
  llvm::SetVector<const FunctionDecl *> Borrowed;

  /// The innermost instantiation, and the context, of what is being visited.
  const Decl *Instance = nullptr;
  const DeclContext *Context = nullptr;
  bool IsImplicit = false;
  const DeclRefExpr *Callee = nullptr;
};

} // namespace

bool lookupsDiffer(const ReorderedFile &File) {
  return !Verifier(File).verify();
}

} // namespace cudaleak::project
