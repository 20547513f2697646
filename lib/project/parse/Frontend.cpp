// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Runs Clang's front end in this process.

#include "project/parse/Frontend.h"
#include "project/parse/Bodies.h"
#include "project/parse/Lookups.h"
#include "clang/Basic/DiagnosticLex.h"
#include "clang/Basic/DiagnosticSema.h"
#include "clang/Driver/CreateInvocationFromArgs.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/FrontendAction.h"
#include "clang/Frontend/MultiplexConsumer.h"
#include "clang/Frontend/TextDiagnosticBuffer.h"
#include "clang/Lex/PreprocessorOptions.h"
#include "clang/Parse/Parser.h"
#include "clang/Sema/EnterExpressionEvaluationContext.h"
#include "clang/Serialization/ASTReader.h"
#include "clang/Serialization/ASTWriter.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/SmallVectorExtras.h"

using namespace clang;

namespace cudaleak::project {
namespace {

/// Collects the errors that bear on host code.
class ErrorCollector : public DiagnosticConsumer {
public:
  ErrorCollector(CompilerInstance &Compiler, RecordingFileSystem &Files,
                 Bodies &Known)
      : Compiler(Compiler), Files(Files), Known(Known) {}

  void HandleDiagnostic(DiagnosticsEngine::Level Level,
                        const Diagnostic &Info) override {
    if (Level < DiagnosticsEngine::Error || isHarmless(Info))
      return;
    Errors.Locations.push_back(Info.getLocation().getRawEncoding());
    Location Where;
    if (Info.getLocation().isValid()) {
      const SourceManager &SM = Info.getSourceManager();
      FullSourceLoc At(SM.getExpansionLoc(Info.getLocation()), SM);
      if (OptionalFileEntryRef File = At.getFileEntryRef())
        Where = {Files.realPath(File->getName()), At.getLineNumber(),
                 At.getColumnNumber()};
    }
    Errors.Files.insert(Where.File);
    if (Errors.Locations.size() > 1)
      return;
    SmallString<128> Message;
    Info.FormatDiagnostic(Message);
    Errors.First = {Where, Message.str().str()};
    Errors.FirstIsMissingHeader = Info.getID() == diag::err_pp_file_not_found;
  }

  CompileErrors Errors;

private:
  bool isHarmless(const Diagnostic &Info) {
    // Calls between host and device, many of which nvcc lets pass, and rules
    // for variables that only the device sees.
    if (llvm::is_contained<unsigned>(
            {diag::err_ref_bad_target, diag::err_cuda_extern_shared,
             diag::err_shared_var_init, diag::err_dynamic_var_init},
            Info.getID()))
      return true;
    // The preprocessor reads ahead of the parser, and its errors stop nvcc too.
    if (!Compiler.hasSema() || (Info.getID() >= diag::DIAG_START_LEX &&
                                Info.getID() < diag::DIAG_START_PARSE))
      return false;
    for (const DeclContext *Scope = Compiler.getSema().CurContext; Scope;
         Scope = Scope->getParent())
      if (const auto *Function = dyn_cast<FunctionDecl>(Scope))
        if (isDeviceOnly(*Function) || Known.isInToolkit(*Function))
          return true;
    return false;
  }

  CompilerInstance &Compiler;
  RecordingFileSystem &Files;
  Bodies &Known;
};

class BodySkipper : public ASTConsumer {
public:
  BodySkipper(Bodies &Known, bool Lean) : Known(Known), Lean(Lean) {}

  bool shouldSkipFunctionBody(Decl *D) override {
    return isDeviceOnly(*D) || (Lean && Known.canSkip(*D));
  }

private:
  Bodies &Known;
  bool Lean;
};

/// Does the instantiations that Sema leaves to the end of the file, less those
/// that cannot matter. Sema itself has no hook for choosing.
void instantiateSelectively(Sema &S, Bodies &Known) {
  std::deque<Sema::PendingImplicitInstantiation> LeftToSema;
  for (unsigned Depth = 0; Depth < S.getLangOpts().InstantiationDepth / 8;
       ++Depth) {
    S.DefineUsedVTables();
    if (S.PendingInstantiations.empty())
      break;
    for (auto [D, Where] : std::exchange(S.PendingInstantiations, {})) {
      auto *Function = dyn_cast<FunctionDecl>(D);
      if (Function && Known.canLeaveUninstantiated(*Function))
        continue;
      if (Function)
        S.InstantiateFunctionDefinition(Where, Function, /*Recursive=*/false,
                                        /*DefinitionRequired=*/false,
                                        /*AtEndOfTU=*/true);
      // After a preamble, its pattern may yet be defined.
      if (!Function || !Function->isDefined())
        LeftToSema.emplace_back(D, Where);
    }
  }
  // What is still pending may recurse without end, which Sema diagnoses.
  llvm::append_range(S.PendingInstantiations, LeftToSema);
}

/// Each file that used the preamble would load all these declarations, only to
/// look for something to warn about.
void forgetDiagnosticWork(Sema &S) {
  auto Clear = [](auto &Lazy) {
    Lazy.erase(Lazy.begin(nullptr, /*LocalOnly=*/true), Lazy.end());
  };
  Clear(S.UnusedFileScopedDecls);
  Clear(S.DelegatingCtorDecls);
  S.DeclsToCheckForDeferredDiags.clear();
  S.UndefinedButUsed.clear();
  S.UnusedLocalTypedefNameCandidates.clear();
}

class ParseAction : public ASTFrontendAction {
public:
  ParseAction(Invocation Options, RecordingFileSystem &Files, bool Lean,
              ArrayRef<PreambleLink> Preamble, const Order &True)
      : Compiler(makeCompiler(std::move(Options), Files)),
        Known(Files.territory()), Collector(*Compiler, Files, Known),
        Lean(Lean), Files(Files), True(Preamble.empty() ? nullptr : &True) {
    Compiler->getDiagnostics().setClient(&Collector, /*ShouldOwn=*/false);
    if (Preamble.empty())
      return;
    PreprocessorOptions &Preprocessor = Compiler->getPreprocessorOpts();
    Preprocessor.ImplicitPCHInclude = Preamble.back().Path;
    Preprocessor.DisablePCHOrModuleValidation =
        DisableValidationForModuleKind::PCH;
    Preprocessor.AllowPCHWithCompilerErrors = true;
  }

  /// The top-level declarations in the project's files, outside the preamble.
  std::vector<Decl *> projectDecls() {
    std::vector<Decl *> Found;
    for (Decl *D :
         Compiler->getASTContext().getTranslationUnitDecl()->noload_decls())
      if (!D->isFromASTFile() && D->getLocation().isValid() &&
          Known.isProjects(*D))
        Found.push_back(D);
    return Found;
  }

  /// Calls \p Use unless the file could not be opened.
  const CompileErrors &run(llvm::function_ref<void()> Use) {
    if (Compiler->createTarget() &&
        BeginSourceFile(*Compiler, Compiler->getFrontendOpts().Inputs[0])) {
      cantFail(Execute());
      Use();
      EndSourceFile();
    }
    return Collector.Errors;
  }

  std::unique_ptr<CompilerInstance> Compiler;
  Bodies Known;
  ErrorCollector Collector;

protected:
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &,
                                                 StringRef) override {
    return std::make_unique<BodySkipper>(Known, Lean);
  }

  /// clang::ParseAST, with a step before the end of the file.
  void ExecuteAction() override {
    Compiler->createSema(getTranslationUnitKind(), nullptr);
    Sema &S = Compiler->getSema();
    Parser Reader(S.getPreprocessor(), S, /*SkipFunctionBodies=*/true);
    // Clang skips a body that is never closed to the end of the file, and says
    // nothing.
    int Depth = 0;
    SourceLocation Outermost;
    S.getPreprocessor().setTokenWatcher([&](const Token &Next) {
      if (Next.is(tok::l_brace) && Depth++ == 0)
        Outermost = Next.getLocation();
      Depth -= Next.is(tok::r_brace);
    });
    const llvm::scope_exit Unwatch(
        [&] { S.getPreprocessor().setTokenWatcher(nullptr); });
    if (Preprocessor &PP = S.getPreprocessor(); True)
      PP.addPPCallbacks(
          verifyMacros(PP, Files, *True, Collector.Errors.IsMisread));
    S.getPreprocessor().EnterMainSourceFile();
    if (!S.getPreprocessor().getCurrentLexer())
      return;
    Reader.Initialize();
    EnterExpressionEvaluationContext Evaluated(
        S, Sema::ExpressionEvaluationContext::PotentiallyEvaluated);
    Parser::DeclGroupPtrTy Group;
    Sema::ModuleImportState State;
    for (bool AtEnd = Reader.ParseFirstTopLevelDecl(Group, State); !AtEnd;
         AtEnd = Reader.ParseTopLevelDecl(Group, State))
      if (Lean && Reader.getCurToken().is(tok::eof))
        instantiateSelectively(S, Known);
    if (DiagnosticsEngine &Engine = S.getDiagnostics(); Depth > 0)
      Engine.Report(Outermost,
                    Engine.getCustomDiagID(DiagnosticsEngine::Error,
                                           "this '{' is never closed"));
  }

private:
  bool Lean;
  RecordingFileSystem &Files;
  const Order *True;
};

class Generator : public PCHGenerator {
public:
  using PCHGenerator::PCHGenerator;

  uint64_t numberOf(const Decl *D) {
    return getWriter().getDeclID(D).getRawValue();
  }
};

class PrecompileAction : public ParseAction {
public:
  using ParseAction::ParseAction;

  TranslationUnitKind getTranslationUnitKind() override { return TU_Prefix; }

  std::shared_ptr<PCHBuffer> Buffer = std::make_shared<PCHBuffer>();
  Generator *Writer = nullptr;

private:
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &CI,
                                                 StringRef File) override {
    std::vector<std::unique_ptr<ASTConsumer>> Both;
    Both.push_back(ParseAction::CreateASTConsumer(CI, File));
    Both.push_back(std::make_unique<Generator>(
        CI.getPreprocessor(), CI.getModuleCache(), /*OutputFile=*/"",
        /*isysroot=*/"", Buffer, CI.getCodeGenOpts(),
        ArrayRef<std::shared_ptr<ModuleFileExtension>>(),
        /*AllowASTWithErrors=*/true, /*IncludeTimestamps=*/false));
    Writer = static_cast<Generator *>(Both.back().get());
    return std::make_unique<MultiplexConsumer>(std::move(Both));
  }
};

} // namespace

llvm::Expected<std::vector<std::string>>
frontendArguments(const tooling::CompileCommand &Command,
                  RecordingFileSystem &Files) {
  auto Args = llvm::map_to_vector(Command.CommandLine,
                                  std::mem_fn(&std::string::c_str));
  // Unlike -w, this also covers warnings that are errors by default.
  Args.push_back("-Wno-everything");
  // Otherwise the driver searches the machine for toolkits.
  Args.append({"--cuda-path=/dev/null", "--rocm-path=/dev/null"});
  DiagnosticOptions Options;
  TextDiagnosticBuffer Messages;
  std::vector<std::string> Result;
  if (!createInvocation(
          Args, {.Diags = CompilerInstance::createDiagnostics(
                     Files, Options, &Messages, /*ShouldOwnClient=*/false),
                 .VFS = &Files,
                 .CC1Args = &Result}) ||
      Messages.getNumErrors())
    return llvm::createStringError(Messages.getNumErrors()
                                       ? Messages.err_begin()->second
                                       : "Clang rejects the compile command");
  return Result;
}

Invocation makeInvocation(ArrayRef<std::string> FrontendArguments) {
  DiagnosticOptions Options;
  DiagnosticsEngine Ignored(DiagnosticIDs::create(), Options,
                            new IgnoringDiagConsumer);
  auto Result = std::make_shared<CompilerInvocation>();
  CompilerInvocation::CreateFromArgs(
      *Result,
      llvm::map_to_vector(FrontendArguments, std::mem_fn(&std::string::c_str)),
      Ignored);
  Result->getFrontendOpts().DisableFree = false;
  Result->getLangOpts().SpellChecking = false;
  Result->getLangOpts().CUID.clear();
  Result->getCodeGenOpts() = {};
  Result->getDependencyOutputOpts() = {};
  return Result;
}

void replaceSource(CompilerInvocation &Options, StringRef Source) {
  constexpr StringRef Name = "/cudaleak-preamble.h";
  FrontendInputFile &Input = Options.getFrontendOpts().Inputs[0];
  Input = FrontendInputFile(Name, Input.getKind());
  Options.getPreprocessorOpts().addRemappedFile(
      Name, llvm::MemoryBuffer::getMemBufferCopy(Source).release());
}

std::unique_ptr<CompilerInstance> makeCompiler(Invocation Options,
                                               RecordingFileSystem &Files) {
  auto Compiler = std::make_unique<CompilerInstance>(std::move(Options));
  Compiler->setVirtualFileSystem(&Files);
  Compiler->createDiagnostics(new IgnoringDiagConsumer);
  // After a missing header, Clang would say no more and instantiate nothing.
  Compiler->getDiagnostics().setFatalsAsError(true);
  return Compiler;
}

CompileErrors parse(Invocation Options, RecordingFileSystem &Files, bool Lean,
                    const Preamble &Start, const Order &True,
                    llvm::function_ref<void(const ParsedFile &)> Use) {
  ParseAction Action(std::move(Options), Files, Lean, Start.Links, True);
  return Action.run([&] {
    std::vector<Decl *> Scope;
    for (const auto &[Path, Numbers] : Start.Links) {
      ASTReader &Reader = *Action.Compiler->getASTReader();
      auto &Link = *Reader.getModuleManager().lookupByFileName(Path);
      for (uint64_t Number : Numbers)
        Scope.push_back(
            Reader.GetLocalDecl(Link, LocalDeclID::get(Reader, Link, Number)));
    }
    llvm::append_range(Scope, Action.projectDecls());
    ASTContext &Context = Action.Compiler->getASTContext();
    Context.setTraversalScope(Scope);
    CompileErrors &Errors = Action.Collector.Errors;
    auto LinkOf = [&](const Decl &D) -> size_t {
      const auto *Owner =
          Action.Compiler->getASTReader()->getOwningModuleFile(&D);
      return llvm::find_if(Start.Links,
                           [&](const PreambleLink &Link) {
                             return Owner && Link.Path == Owner->FileName;
                           }) -
             Start.Links.begin();
    };
    if (!Start.Links.empty() && Errors.Locations.empty() && !Errors.IsMisread)
      Errors.IsMisread =
          lookupsDiffer({Action.Compiler->getSema(), Action.Known, Files, True,
                         Start.Read, LinkOf});
    if (!Errors.IsMisread)
      Use({Context, Errors.Locations});
  });
}

Precompiled precompile(Invocation Options, RecordingFileSystem &Files,
                       ArrayRef<PreambleLink> Base, const Order &True) {
  Options->getLangOpts().CompilingPCH = true;
  Options->getLangOpts().PCHInstantiateTemplates = true;
  PrecompileAction Action(std::move(Options), Files, /*Lean=*/true, Base, True);
  Precompiled Result;
  Result.Errors = Action.run([&] {
    if (!Action.Collector.Errors.Locations.empty() ||
        Action.Collector.Errors.IsMisread)
      return;
    forgetDiagnosticWork(Action.Compiler->getSema());
    Action.Writer->HandleTranslationUnit(Action.Compiler->getASTContext());
    Result.Bytes.assign(Action.Buffer->Data.data(), Action.Buffer->Data.size());
    for (const Decl *D : Action.projectDecls())
      Result.ProjectDecls.push_back(Action.Writer->numberOf(D));
  });
  return Result;
}

} // namespace cudaleak::project
