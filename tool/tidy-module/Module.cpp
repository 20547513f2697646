// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// The clang-tidy module, which shows each of our checks as a ClangTidyCheck.

#include "checks/Checks.h"
#include "clang-tidy/ClangTidyCheck.h"
#include "clang-tidy/ClangTidyModule.h"
#include "project/config/NoLint.h"
#include "report/Results.h"
#include "report/Sources.h"
#include "support/Paths.h"
#include "tool/tidy-module/FileAnalysis.h"
#include "tool/tidy-module/Host.h"
#include "llvm/ADT/StringExtras.h"

using namespace clang;
using namespace clang::tidy;
using ast_matchers::MatchFinder;

namespace cudaleak::tidy {
namespace {

/// clang-tidy later moves to the folder of each compile command.
const std::string StartDirectory = realPath(".");

class Adapter : public ClangTidyCheck {
public:
  Adapter(StringRef Name, ClangTidyContext *Context)
      : ClangTidyCheck(Name, Context), Name(Name), Context(Context) {}

  void storeOptions(ClangTidyOptions::OptionMap &Map) override {
    Options.store(Map, "Model", Options.get("Model", ""));
    Options.store(Map, "AssumeCallsThrow",
                  Options.get("AssumeCallsThrow", "false"));
    Options.store(Map, "Exclude", Options.get("Exclude", ""));
    Options.store(Map, "Summaries", Options.get("Summaries", ""));
  }

  void registerPPCallbacks(const SourceManager &, Preprocessor *PP,
                           Preprocessor *) override {
    Analysis = FileAnalysis::of(*PP);
  }

  void registerMatchers(MatchFinder *Finder) override {
    Finder->addMatcher(ast_matchers::translationUnitDecl(), this);
  }

  void check(const MatchFinder::MatchResult &Match) override {
    Sources = Match.SourceManager;
    if (!Analysis->hasRun())
      analyze(*Match.Context);
    report::Results Found;
    llvm::copy_if(Analysis->results().Findings,
                  std::back_inserter(Found.Findings),
                  [&](const Finding &Each) { return Each.Check == Name; });
    report::sortAndDeduplicate(Found);
    // clang-tidy sees only the place where a macro is used.
    if (llvm::any_of(Found.Findings, [](const Finding &Each) {
          return !Each.Known.InMacros.empty();
        }))
      project::applyNoLint(Found,
                           Sources->getFileManager().getVirtualFileSystem());
    for (const Finding &Each : Found.Findings)
      if (!Analysis->excludes(Each.Where.File))
        show(Each);
  }

private:
  llvm::Error analyzeWithOptions(ASTContext &AST) {
    FileID Main = Sources->getMainFileID();
    SmallString<256> Path(Sources->getFileEntryRefForID(Main)->getName());
    Sources->getFileManager().makeAbsolutePath(Path);
    std::string File = realPath(Path);

    const ClangTidyOptions::OptionMap &All = Context->getOptions().CheckOptions;
    project::Settings Settings;
    auto Keys = llvm::to_vector(All.keys());
    llvm::sort(Keys);
    for (StringRef Key : Keys)
      if (llvm::Error Failure =
              Settings.set(Key, All.at(Key).Value, File, StartDirectory))
        return Failure;
    return Analysis->run(AST, File, Settings);
  }

  /// What was not analysed must not look clean. The compiler has already
  /// spoken of functions with errors.
  void analyze(ASTContext &AST) {
    const auto Notice =
        HostDropsRemarks ? DiagnosticIDs::Warning : DiagnosticIDs::Remark;
    if (llvm::Error Failure = analyzeWithOptions(AST))
      diag(Sources->getLocForStartOfFile(Sources->getMainFileID()), "%0",
           DiagnosticIDs::Error)
          << toString(std::move(Failure));
    for (const checks::SkippedFunction &Each :
         Analysis->results().SkippedFunctions)
      if (Each.Why != checks::SkippedFunction::Cause::CompileError &&
          !Analysis->excludes(Each.Where.File))
        diag(locate(Each.Where), "'%0' was not analysed: %1", Notice)
            << Each.Function << Each.reason();
    if (llvm::ArrayRef<std::string> Files = Analysis->outdated();
        !Files.empty())
      diag(Sources->getLocForStartOfFile(Sources->getMainFileID()),
           "what is known of '%0'%plural{0:|1: and 1 more file|: and %1 more "
           "files}1 is out of date, so findings may be missing; run 'cudaleak "
           "check'",
           Notice)
          << report::displayPath(Files.front())
          << static_cast<unsigned>(Files.size() - 1);
  }

  /// A note may lie in another source file, which is then loaded.
  SourceLocation locate(const Location &Where) {
    OptionalFileEntryRef File =
        Sources->getFileManager().getOptionalFileRef(Where.File);
    if (!File || !Where.Line)
      return {};
    FileID Id = Sources->getOrCreateFileID(*File, SrcMgr::C_User);
    SourceLocation At = Sources->translateLineCol(Id, Where.Line, Where.Column);
    // clang-tidy would drop a finding in a header of the project's that is
    // found by -isystem, or through a precompiled header's wrapper.
    if (Sources->isInSystemHeader(At))
      At = Sources->translateLineCol(
          Sources->createFileID(
              *File, Sources->getLocForStartOfFile(Sources->getMainFileID()),
              SrcMgr::C_User),
          Where.Line, Where.Column);
    return At;
  }

  FixItHint toHint(const Edit &Edit) {
    SourceLocation Begin = locate(Edit.Where);
    if (Begin.isInvalid())
      return {};
    StringRef LineEnd =
        Sources->getBufferData(Sources->getFileID(Begin)).detectEOL();
    return FixItHint::CreateReplacement(
        CharSourceRange::getCharRange(Begin,
                                      Begin.getLocWithOffset(Edit.Length)),
        llvm::join(llvm::split(Edit.Text, '\n'), LineEnd));
  }

  void show(const Finding &Finding) {
    {
      DiagnosticBuilder Warning = diag(locate(Finding.Where), "%0");
      Warning << Finding.Message;
      for (const Edit &Edit : Finding.Fix)
        Warning << toHint(Edit);
    }
    for (const auto &[Where, Message] : Finding.Notes)
      if (SourceLocation Loc = locate(Where); Loc.isValid())
        diag(Loc, "%0", DiagnosticIDs::Note) << Message;
  }

  const std::string Name;
  ClangTidyContext *Context;
  std::shared_ptr<FileAnalysis> Analysis;
  SourceManager *Sources = nullptr;
};

class Module : public ClangTidyModule {
  void addCheckFactories(ClangTidyCheckFactories &Factories) override {
    for (const StringRef Name : checks::checkNames())
      Factories.registerCheck<Adapter>(Name);
  }
};

const ClangTidyModuleRegistry::Add<Module>
    Registration("cudaleak-module",
                 "Finds GPU resource leaks and broken cleanup.");

} // namespace
} // namespace cudaleak::tidy
