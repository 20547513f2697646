// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Follows a file's directives, and notes where system headers and the project
/// touch the same macro.

#include "project/IncludeScan.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/FrontendActions.h"
#include "clang/Lex/Preprocessor.h"
#include "clang/Lex/PreprocessorOptions.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"

using namespace clang;

namespace cudaleak::project {
namespace {

struct Node {
  OptionalFileEntryRef File;
  bool IsSystem = false;
  /// It means something else when it is read before the project's code.
  bool IsPinned = false;
  llvm::SmallSetVector<unsigned, 8> Included;
  llvm::SmallSetVector<const IdentifierInfo *, 2> Macros;
};

/// Node 0 stands for the command line.
struct IncludeGraph {
  struct Edge {
    std::string Spelling;
    bool IsForced;
  };

  std::vector<Node> Nodes{1};
  llvm::MapVector<unsigned, Edge> Roots;
  /// A hash of what the command line does to each macro that it names.
  llvm::DenseMap<const IdentifierInfo *, Hash> CommandLine;
};

class Watcher : public PPCallbacks {
public:
  Watcher(Preprocessor &PP, IncludeGraph &Graph) : PP(PP), Graph(Graph) {
    for (const auto &[Text, IsUndefined] : PP.getPreprocessorOpts().Macros)
      Graph.CommandLine[PP.getIdentifierInfo(macroName(Text))] =
          hashOf(Text, IsUndefined);
  }

  void LexedFileChanged(FileID ID, LexedFileChangeReason Reason,
                        SrcMgr::CharacteristicKind Kind, FileID,
                        SourceLocation) override {
    if (Reason == LexedFileChangeReason::ExitFile) {
      Stack.pop_back();
      return;
    }
    OptionalFileEntryRef File = PP.getSourceManager().getFileEntryRefForID(ID);
    unsigned Index = File ? nodeOf(*File, Kind) : 0;
    // A header without a guard is read again wherever it is included, so what
    // it does then counts as the includer's doing.
    bool IsAgain = !Entered.insert(Index).second && Graph.Nodes[Index].IsSystem;
    Stack.push_back(!IsAgain ? Index : inSystem() ? Stack.back() : Nobody);
  }

  void InclusionDirective(SourceLocation, const Token &, StringRef Spelling,
                          bool, CharSourceRange, OptionalFileEntryRef File,
                          StringRef, StringRef, const Module *, bool,
                          SrcMgr::CharacteristicKind Kind) override {
    if (!File || Stack.back() == Nobody)
      return;
    unsigned Index = nodeOf(*File, Kind);
    if (inSystem())
      current().Included.insert(Index);
    else if (Graph.Nodes[Index].IsSystem &&
             PP.getHeaderSearchInfo().getFileDirFlavor(*File) != SrcMgr::C_User)
      Graph.Roots.insert({Index, {Spelling.str(), Stack.back() == 0}});
  }

  void MacroDefined(const Token &Name, const MacroDirective *Macro) override {
    change(Name);
    // It may be expanded in code, which the scan does not see.
    if (inSystem())
      for (const Token &Part : Macro->getMacroInfo()->tokens())
        noteIfFromCommandLine(Part.getIdentifierInfo());
  }
  void MacroUndefined(const Token &Name, const MacroDefinition &,
                      const MacroDirective *) override {
    change(Name);
  }

  void MacroExpands(const Token &Name, const MacroDefinition &, SourceRange,
                    const MacroArgs *) override {
    test(Name.getIdentifierInfo());
  }
  void Defined(const Token &Name, const MacroDefinition &,
               SourceRange) override {
    test(Name.getIdentifierInfo());
  }
  void Ifdef(SourceLocation, const Token &Name,
             const MacroDefinition &) override {
    test(Name.getIdentifierInfo());
  }
  void Ifndef(SourceLocation, const Token &Name,
              const MacroDefinition &) override {
    test(Name.getIdentifierInfo());
  }
  void If(SourceLocation Directive, SourceRange, ConditionValueKind) override {
    testNamesOnLine(Directive);
  }
  void Elif(SourceLocation Directive, SourceRange, ConditionValueKind,
            SourceLocation) override {
    testNamesOnLine(Directive);
  }

private:
  static constexpr unsigned Nobody = ~0U;

  unsigned nodeOf(FileEntryRef File, SrcMgr::CharacteristicKind Kind) {
    auto [It, IsNew] = Indices.try_emplace(File, Graph.Nodes.size());
    if (IsNew)
      Graph.Nodes.push_back({File, SrcMgr::isSystem(Kind)});
    return It->second;
  }

  Node &current() { return Graph.Nodes[Stack.back()]; }
  bool inSystem() { return Stack.back() != Nobody && current().IsSystem; }
  bool inProject() {
    return Stack.back() != Nobody && Stack.back() != 0 && !current().IsSystem;
  }

  void noteIfFromCommandLine(const IdentifierInfo *Name) {
    if (Name && Graph.CommandLine.contains(Name))
      current().Macros.insert(Name);
  }

  void change(const Token &Macro) {
    const IdentifierInfo *Name = Macro.getIdentifierInfo();
    if (inProject())
      Changed.insert(Name);
    else if (inSystem() && (Changed.contains(Name) || Missed.contains(Name)))
      current().IsPinned = true;
  }

  void test(const IdentifierInfo *Name) {
    if (inProject()) {
      if (!Name->hasMacroDefinition())
        Missed.insert(Name);
    } else if (inSystem()) {
      current().IsPinned |= Changed.contains(Name);
      noteIfFromCommandLine(Name);
    }
  }

  /// Clang has no callback for an undefined name in `#if VERSION > 2`.
  void testNamesOnLine(SourceLocation Directive) {
    if (!inProject())
      return;
    const SourceManager &SM = PP.getSourceManager();
    StringRef Text = SM.getBufferData(SM.getFileID(Directive));
    Lexer Words(SourceLocation(), PP.getLangOpts(), Text.begin(),
                SM.getCharacterData(Directive), Text.end());
    Token Word;
    Words.LexFromRawLexer(Word);
    while (Words.LexFromRawLexer(Word),
           !Word.isAtStartOfLine() && Word.isNot(tok::eof))
      if (Word.is(tok::raw_identifier))
        test(PP.getIdentifierInfo(Word.getRawIdentifier()));
  }

  Preprocessor &PP;
  IncludeGraph &Graph;
  std::vector<unsigned> Stack{Nobody};
  llvm::DenseMap<const FileEntry *, unsigned> Indices;
  llvm::DenseSet<unsigned> Entered;
  /// The macros that the project has so far defined or undefined, and those
  /// that it has tested while they were undefined.
  llvm::DenseSet<const IdentifierInfo *> Changed, Missed;
};

class ScanAction : public PreprocessOnlyAction,
                   public DependencyDirectivesGetter {
public:
  explicit ScanAction(RecordingFileSystem &Files) : Files(Files) {}

  Includes Result;

private:
  std::unique_ptr<DependencyDirectivesGetter> cloneFor(FileManager &) override {
    return std::make_unique<ScanAction>(Files);
  }

  std::optional<Directives> operator()(FileEntryRef File) override {
    return Files.snapshot().directives(Files.resolve(File.getName()));
  }

  void ExecuteAction() override {
    Preprocessor &PP = getCompilerInstance().getPreprocessor();
    PP.setDependencyDirectivesGetter(*this);
    PP.addPPCallbacks(std::make_unique<Watcher>(PP, Graph));
    PreprocessOnlyAction::ExecuteAction();
    listHeaders();
    listRoots();
  }

  void listHeaders() {
    for (auto [Index, Each] : llvm::enumerate(Graph.Nodes)) {
      if (!Each.File)
        continue;
      std::string Path = Files.resolve(Each.File->getName());
      Result.TotalSize += Each.File->getSize();
      if (!Each.IsSystem)
        Files.ask(Path, Dependency::Question::Directives);
      if (!Each.IsSystem || Each.IsPinned)
        continue;
      SystemHeader Header;
      Header.Identity = Header.File = hashHeader(Path, Files.snapshot());
      Header.Size = Each.File->getSize();
      for (const IdentifierInfo *Name : Each.Macros) {
        Header.Identity += Graph.CommandLine[Name];
        Header.Macros.emplace_back(Name->getName());
      }
      HeaderIndex[Index] = Result.Headers.size();
      Result.Headers.push_back(std::move(Header));
    }
  }

  void listRoots() {
    for (const auto &[Top, Edge] : Graph.Roots) {
      llvm::SetVector<unsigned> Closure;
      Closure.insert(Top);
      for (size_t I = 0; I < Closure.size(); ++I)
        Closure.insert_range(Graph.Nodes[Closure[I]].Included);
      if (!all_of(Closure, [&](unsigned I) { return HeaderIndex.contains(I); }))
        continue;
      RootHeader Root{Edge.Spelling, {}, Edge.IsForced};
      for (unsigned Index : Closure)
        Root.Closure.push_back(HeaderIndex[Index]);
      Result.Roots.push_back(std::move(Root));
    }
  }

  RecordingFileSystem &Files;
  IncludeGraph Graph;
  llvm::DenseMap<unsigned, uint32_t> HeaderIndex;
};

/// Search paths and macros are left out: the headers' identities cover them.
Hash hashDialect(CompilerInvocation Options) {
  InputKind Language = Options.getFrontendOpts().DashX;
  Options.getFrontendOpts() = {};
  Options.getFrontendOpts().DashX = Language;
  Options.getHeaderSearchOpts() = HeaderSearchOptions();
  Options.getPreprocessorOpts() = {};
  Options.getDiagnosticOpts() = {};
  return hashOf(Options.getCC1CommandLine());
}

} // namespace

Includes scanIncludes(Invocation Options, RecordingFileSystem &Files) {
  Hash Dialect = hashDialect(*Options);
  ScanAction Action(Files);
  makeCompiler(std::move(Options), Files)->ExecuteAction(Action);
  Action.Result.Dialect = Dialect;
  return std::move(Action.Result);
}

Hash hashHeader(StringRef Path, Snapshot &Files) {
  return hashOf(Path, Files.answer(Path, Dependency::Question::Contents));
}

StringRef macroName(StringRef Definition) {
  return Definition.take_front(Definition.find_first_of("=("));
}

} // namespace cudaleak::project
