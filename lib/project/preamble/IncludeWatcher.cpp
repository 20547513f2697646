// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Follows the preprocessor, and notes how macros tie headers to one another.
///
/// A file is tied to an earlier one in two ways: it names a macro that the
/// other defined, or it defines a macro that the other named. System headers
/// are taken to work in any order, so of their text only directives count, and
/// between two of them nothing does.

#include "project/preamble/IncludeWatcher.h"
#include "support/Paths.h"
#include "clang/Lex/HeaderSearch.h"
#include "clang/Lex/Preprocessor.h"
#include "clang/Lex/PreprocessorOptions.h"
#include "llvm/ADT/SetVector.h"

using namespace clang;

namespace cudaleak::project {
namespace {

/// One reading of a file.
struct Frame {
  /// Nothing for the command line.
  std::optional<uint32_t> Index;
  OptionalFileEntryRef File;
  bool IsFirst = false, IsSystem = false, IsInBraces = false;
  /// What is left of a project file's text.
  ArrayRef<Passage> Passages;

  llvm::DenseSet<Hash> Ties;
  llvm::SetVector<uint32_t> Needs;
  llvm::SetVector<const IdentifierInfo *> Macros;

  /// The macros that it defines, with the files that named them before.
  SmallVector<std::pair<const IdentifierInfo *, uint32_t>> Captures;

  /// Whatever the command line does to it shows in its first reading.
  bool isRepeatedSystem() const { return IsSystem && !IsFirst; }
};

struct Macro {
  const IdentifierInfo *Name = nullptr;
  /// The project file that last defined or undefined it.
  std::optional<uint32_t> ChangedBy;
  /// Of what the command line does to it, while no file has changed it.
  Hash FromCommandLine = 0;
  /// Its first definition in a file.
  const MacroInfo *First = nullptr;

  bool isProjects() const { return ChangedBy || FromCommandLine; }
};

class Watcher : public PPCallbacks {
public:
  Watcher(Preprocessor &PP, RecordingFileSystem &View,
          std::vector<Header> &Files)
      : PP(PP), View(View), Files(Files) {
    for (const auto &[Text, IsUndefined] : PP.getPreprocessorOpts().Macros) {
      StringRef Name = macroName(Text);
      Macros[hashBytes(Name)] = {PP.getIdentifierInfo(Name), std::nullopt,
                                 hashOf(Text, IsUndefined)};
    }
  }

  void LexedFileChanged(FileID ID, LexedFileChangeReason Reason,
                        SrcMgr::CharacteristicKind Kind, FileID,
                        SourceLocation) override {
    if (Reason == LexedFileChangeReason::ExitFile)
      return leave();
    Frame &Next = Stack.emplace_back();
    Next.IsInBraces = IncludeIsInBraces;
    if (!(Next.File = PP.getSourceManager().getFileEntryRefForID(ID)))
      return;
    Next.Index = indexOf(*Next.File, Kind);
    Next.IsFirst = Entered.insert(*Next.Index).second;
    Next.IsSystem = Files[*Next.Index].Path.empty();
    std::string Name = View.resolve(Next.File->getName());
    if (!Next.IsSystem) {
      Next.Passages = View.snapshot().passages(Name);
      return;
    }
    // Clang's scanner leaves out an '#ifdef' that holds only code.
    for (Hash Tested : View.snapshot().ifdefNames(Name))
      useIfProjects(Tested);
  }

  void InclusionDirective(SourceLocation Directive, const Token &,
                          StringRef Spelling, bool IsAngled, CharSourceRange,
                          OptionalFileEntryRef File, StringRef, StringRef,
                          const Module *, bool,
                          SrcMgr::CharacteristicKind Kind) override {
    Frame &Includer = Stack.back();
    IncludeIsInBraces =
        readUpTo(PP.getSourceManager().getFileOffset(Directive)) ||
        Includer.IsInBraces;
    if (!File)
      return;
    uint32_t Index = indexOf(*File, Kind);
    Includer.Needs.insert(Index);
    // The system's own includes may name headers that do not work alone.
    if (Header &Included = Files[Index];
        !Includer.IsSystem && Included.Path.empty() &&
        (IsAngled ||
         PP.getHeaderSearchInfo().getFileDirFlavor(*File) != SrcMgr::C_User)) {
      Included.Spelling = ("<" + Spelling + ">").str();
      Included.IsForced |= !Includer.Index;
    }
  }

  void HasInclude(SourceLocation, StringRef Spelling, bool,
                  OptionalFileEntryRef File,
                  SrcMgr::CharacteristicKind) override {
    if (!Stack.back().isRepeatedSystem())
      Stack.back().Ties.insert(hashOf(Spelling, File.has_value()));
  }

  void MacroDefined(const Token &Name, const MacroDirective *Made) override {
    const MacroDirective *Old = Made->getPrevious();
    change(Name, /*IsNew=*/!Old, /*WasDefined=*/Old && Old->isDefined());
    // It may be expanded in code, which is not looked at.
    if (Stack.back().IsSystem)
      for (const Token &Part : Made->getMacroInfo()->tokens())
        inDirective(Part);
  }
  void MacroUndefined(const Token &Name, const MacroDefinition &,
                      const MacroDirective *) override {
    change(Name, /*IsNew=*/false, /*WasDefined=*/true);
  }
  void MacroExpands(const Token &Name, const MacroDefinition &, SourceRange,
                    const MacroArgs *) override {
    inDirective(Name);
  }
  void Defined(const Token &Name, const MacroDefinition &,
               SourceRange) override {
    inDirective(Name);
  }

private:
  uint32_t indexOf(FileEntryRef File, SrcMgr::CharacteristicKind Kind) {
    auto [It, IsNew] = Indices.try_emplace(File, Files.size());
    if (!IsNew)
      return It->second;
    std::string Name = View.resolve(File.getName()), Path = absolutePath(Name);
    // One outside the project that is found by -I is not taken on trust. One
    // inside it is, where it stands in for a part of a system header.
    using enum Territory::Owner;
    const auto Owner = View.territory().ownerOf(View.realPath(Name));
    const bool IsSystem =
        Owner == CCCL ||
        (SrcMgr::isSystem(Kind) && (Owner == Other || Stack.back().IsSystem));
    Plain.push_back(
        hashOf(Path, IsSystem,
               View.snapshot().answer(Name, Dependency::Question::Contents)));
    Files.push_back({Plain.back(), static_cast<uint32_t>(File.getSize()),
                     IsSystem ? "" : Path});
    return It->second;
  }

  void leave() {
    readUpTo(~0U);
    Frame Left = std::move(Stack.back());
    Stack.pop_back();
    if (!Left.Index)
      return;
    // A macro that is gone again cannot change a file that is read later.
    for (auto [Name, Earlier] : Left.Captures)
      if (PP.getMacroInfo(Name))
        tie(Left, Earlier);
    bool IsGuarded =
        PP.getHeaderSearchInfo().isFileMultipleIncludeGuarded(*Left.File);
    // A header without a guard is read anew as part of each includer. Most such
    // system headers have an inner guard, and do their work only once.
    if (!IsGuarded && (!Left.IsSystem || Left.isRepeatedSystem())) {
      Stack.back().Ties.insert_range(Left.Ties);
      Stack.back().Needs.insert_range(Left.Needs);
      Stack.back().Macros.insert_range(Left.Macros);
    }
    if (!Left.IsFirst)
      return;
    Header &Entry = Files[*Left.Index];
    for (Hash Tie : Left.Ties)
      Entry.Identity += Tie;
    Entry.Needs.assign(Left.Needs.begin(), Left.Needs.end());
    for (const IdentifierInfo *Name : Left.Macros)
      Entry.Macros.emplace_back(Name->getName());
    if (!Left.IsSystem && Left.IsInBraces)
      ++Entry.Identity;
    else if (!Left.IsSystem && IsGuarded)
      Entry.Spelling = '"' + Entry.Path + '"';
  }

  /// Takes in the identifiers before an offset, and says if that is in braces.
  bool readUpTo(unsigned Offset) {
    Frame &Current = Stack.back();
    bool IsInBraces = false;
    while (!Current.Passages.empty() &&
           Current.Passages.front().End <= Offset) {
      const Passage &Next = Current.Passages.consume_front();
      IsInBraces = Next.EndsInBraces;
      for (Hash Name : Next.InCode) {
        NamedBy[Name].push_back(*Current.Index);
        useInCode(Name);
      }
      for (Hash Name : Next.InConditions) {
        TestedBy[Name].push_back(*Current.Index);
        if (auto Known = Macros.find(Name); Known != Macros.end())
          use(Known->second);
      }
    }
    return IsInBraces;
  }

  /// Ties the current file to a macro's present definition.
  void use(const Macro &Used) {
    Frame &Current = Stack.back();
    const MacroInfo *Definition = PP.getMacroInfo(Used.Name);
    if (Used.ChangedBy == Current.Index ||
        (!Used.ChangedBy && Current.isRepeatedSystem()) ||
        (!Used.isProjects() && !Definition))
      return;
    if (Used.ChangedBy)
      Current.Needs.insert(*Used.ChangedBy);
    if (Used.FromCommandLine) {
      Current.Macros.insert(Used.Name);
      Current.Ties.insert(Used.FromCommandLine);
    }
    if (!Current.Ties.insert(hashOf(Used.Name->getName(), hash(Definition)))
             .second ||
        !Definition)
      return;
    // The names in its body are expanded here too.
    for (const Token &Part : Definition->tokens())
      if (const IdentifierInfo *Name = Part.getIdentifierInfo())
        useInCode(hashBytes(Name->getName()));
  }

  /// Code that names one of the system's macros either has it or does not
  /// compile, so it matters only if the macro has been given a new meaning.
  void useInCode(Hash Name) {
    if (auto Known = Macros.find(Name);
        Known != Macros.end() &&
        (Known->second.isProjects() ||
         (!Stack.back().IsSystem && Known->second.First &&
          hash(Known->second.First) !=
              hash(PP.getMacroInfo(Known->second.Name)))))
      use(Known->second);
  }

  void useIfProjects(Hash Name) {
    if (auto Known = Macros.find(Name);
        Known != Macros.end() && Known->second.isProjects())
      use(Known->second);
  }

  Hash hash(const MacroInfo *Definition) {
    auto [It, IsNew] = Definitions.try_emplace(Definition);
    if (IsNew)
      It->second = hashMacro(Definition, PP);
    return It->second;
  }

  void inDirective(const Token &Word) {
    if (const IdentifierInfo *Name = Word.getIdentifierInfo();
        Name && Stack.back().IsSystem)
      useIfProjects(hashBytes(Name->getName()));
  }

  void tie(Frame &Later, uint32_t Earlier) {
    if (Earlier == Later.Index)
      return;
    Later.Needs.insert(Earlier);
    Later.Ties.insert(Plain[Earlier]);
  }

  void change(const Token &Word, bool IsNew, bool WasDefined) {
    Frame &Current = Stack.back();
    if (!Current.Index)
      return;
    const IdentifierInfo *Name = Word.getIdentifierInfo();
    Hash Key = hashBytes(Name->getName());
    Macro &Known = Macros[Key];
    auto TieTo = [&](uint32_t Earlier) { tie(Current, Earlier); };
    if (!Current.IsSystem && Known.ChangedBy != Current.Index)
      for (uint32_t Earlier : NamedBy.lookup(Key))
        WasDefined ? TieTo(Earlier)
                   : Current.Captures.push_back({Name, Earlier});
    // System headers define NULL and assert again and again, to one effect.
    if (!Current.IsSystem || IsNew)
      for_each(TestedBy.lookup(Key), TieTo);
    if (Known.ChangedBy)
      TieTo(*Known.ChangedBy);
    if (Known.FromCommandLine && !Current.isRepeatedSystem()) {
      Current.Macros.insert(Name);
      Current.Ties.insert(Known.FromCommandLine);
    }
    Known = {Name, Current.IsSystem ? std::nullopt : Current.Index, 0,
             Known.First ? Known.First : PP.getMacroInfo(Name)};
  }

  Preprocessor &PP;
  RecordingFileSystem &View;
  std::vector<Header> &Files;
  /// For each file, its identity without its ties.
  std::vector<Hash> Plain;
  std::vector<Frame> Stack;
  bool IncludeIsInBraces = false;
  llvm::DenseMap<const FileEntry *, uint32_t> Indices;
  llvm::DenseSet<uint32_t> Entered;
  /// By the hashes of their names. The compiler's own macros are not here.
  llvm::DenseMap<Hash, Macro> Macros;
  llvm::DenseMap<const MacroInfo *, Hash> Definitions;
  /// The project files that have so far held each identifier, in code and in
  /// conditions.
  llvm::DenseMap<Hash, SmallVector<uint32_t, 2>> NamedBy, TestedBy;
};

} // namespace

std::unique_ptr<PPCallbacks> watchIncludes(Preprocessor &PP,
                                           RecordingFileSystem &View,
                                           std::vector<Header> &Files) {
  return std::make_unique<Watcher>(PP, View, Files);
}

} // namespace cudaleak::project
