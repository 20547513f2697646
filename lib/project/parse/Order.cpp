// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Records an order during a scan, and holds a parse against it.

#include "project/parse/Order.h"
#include "clang/Lex/Preprocessor.h"

using namespace clang;

namespace cudaleak::project {

static Position positionIn(Position Stretch, uint32_t Offset) {
  return Stretch >> 32 << 32 | Offset;
}

static Hash hashFile(FileID Id, const SourceManager &SM,
                     RecordingFileSystem &Files) {
  const OptionalFileEntryRef File = SM.getFileEntryRefForID(Id);
  return File ? hashBytes(Files.realPath(File->getName())) : 0;
}

static bool isProjects(FileID Id, const SourceManager &SM,
                       RecordingFileSystem &Files) {
  const OptionalFileEntryRef File = SM.getFileEntryRefForID(Id);
  return File && Files.territory().contains(Files.realPath(File->getName()));
}

Hash hashMacro(const MacroInfo *Definition, const Preprocessor &PP) {
  if (!Definition)
    return 0;
  // With nothing between tokens, since a scan does not know `<<<` for one.
  SmallString<256> Text;
  SmallString<64> Buffer;
  for (const Token &Part : Definition->tokens())
    Text += PP.getSpelling(Part, Buffer);
  return hashBytes(Text) + Definition->getNumParams() + 1;
}

namespace {

class Recorder : public PPCallbacks {
public:
  Recorder(Preprocessor &PP, RecordingFileSystem &Files, Order &Into)
      : PP(PP), SM(PP.getSourceManager()), Files(Files), Into(Into) {}

  void LexedFileChanged(FileID Id, LexedFileChangeReason Reason,
                        SrcMgr::CharacteristicKind, FileID Previous,
                        SourceLocation) override {
    Stretch += Position(1) << 32;
    if (Reason == LexedFileChangeReason::ExitFile)
      return leave(SM.getFileOffset(SM.getIncludeLoc(Previous)));
    Frame &Entered = Stack.emplace_back(Into.Readings.size());
    Order::Reading Next{hashFile(Id, SM, Files), 0, 0, false, {Stretch}};
    if (const SourceLocation From = SM.getIncludeLoc(Id); From.isValid()) {
      Next.Includer = hashFile(SM.getFileID(From), SM, Files);
      Next.IncludedAt = SM.getFileOffset(From);
    }
    Into.Readings.push_back(std::move(Next));
    if (!(Entered.IsProjects = isProjects(Id, SM, Files)))
      return;
    for (const Passage &Each : Files.snapshot().passages(
             Files.resolve(SM.getFileEntryRefForID(Id)->getName()))) {
      Named.insert_range(Each.InCode);
      Named.insert_range(Each.InConditions);
    }
  }

  void MacroDefined(const Token &Name, const MacroDirective *Made) override {
    change(*Name.getIdentifierInfo(), Name.getLocation(), Made->getMacroInfo());
    if (Stack.back().IsProjects)
      for (const Token &Part : Made->getMacroInfo()->tokens())
        if (const IdentifierInfo *Word = Part.getIdentifierInfo())
          Named.insert(hashBytes(Word->getName()));
  }

  void MacroUndefined(const Token &Name, const MacroDefinition &,
                      const MacroDirective *) override {
    change(*Name.getIdentifierInfo(), Name.getLocation(), nullptr);
  }

  /// Clang has no callback for `push_macro` and `pop_macro`.
  void PragmaDirective(SourceLocation Where,
                       PragmaIntroducerKind Kind) override {
    if (Kind != PIK_HashPragma)
      return;
    const auto [Id, Offset] = SM.getDecomposedLoc(Where);
    const auto [Pragma, Rest] =
        SM.getBufferData(Id).substr(Offset).split('\n').first.split('(');
    const IdentifierInfo &Name =
        *PP.getIdentifierInfo(Rest.split('"').second.split('"').first);
    if (Pragma.rtrim().ends_with("push_macro"))
      Pushed[&Name].push_back(PP.getMacroInfo(&Name));
    else if (Pragma.rtrim().ends_with("pop_macro") && !Pushed[&Name].empty())
      change(Name, Where, Pushed[&Name].pop_back_val());
  }

  void EndOfMainFile() override {
    for (const auto &[Name, At, Definition] : Changes)
      // What follows the last include may be edited without a new scan.
      if (At < Stretch && (Named.contains(Name) || Counts[Name] > 1))
        Into.Macros.push_back({Name, At, hashMacro(Definition, PP)});
    llvm::sort(Into.Macros);
  }

private:
  struct Frame {
    size_t Reading;
    bool IsProjects = false, ChangesMacros = false;
  };

  void leave(uint32_t ResumeAt) {
    const Frame Left = Stack.pop_back_val();
    Order::Reading &Done = Into.Readings[Left.Reading];
    if (Left.ChangesMacros)
      Guarded.insert(Done.File);
    else
      Done.IsSkipped = Guarded.contains(Done.File);
    Into.Readings[Stack.back().Reading].Stretches.push_back(
        positionIn(Stretch, ResumeAt));
  }

  void change(const IdentifierInfo &Name, SourceLocation Where,
              const MacroInfo *Definition) {
    Stack.back().ChangesMacros = true;
    const Hash Key = hashBytes(Name.getName());
    ++Counts[Key];
    Changes.emplace_back(Key, positionIn(Stretch, SM.getFileOffset(Where)),
                         Definition);
  }

  Preprocessor &PP;
  const SourceManager &SM;
  RecordingFileSystem &Files;
  Order &Into;
  SmallVector<Frame> Stack;
  Position Stretch = 0;
  std::vector<std::tuple<Hash, Position, const MacroInfo *>> Changes;
  llvm::DenseMap<Hash, unsigned> Counts;
  llvm::DenseSet<Hash> Named, Guarded;
  llvm::DenseMap<const IdentifierInfo *, SmallVector<const MacroInfo *, 1>>
      Pushed;
};

class MacroVerifier : public PPCallbacks {
public:
  MacroVerifier(Preprocessor &PP, RecordingFileSystem &Files, const Order &True,
                bool &Differs)
      : PP(PP), SM(PP.getSourceManager()), Files(Files), True(True),
        Places(True, SM, Files), Differs(Differs) {}

  void LexedFileChanged(FileID Id, LexedFileChangeReason,
                        SrcMgr::CharacteristicKind, FileID,
                        SourceLocation) override {
    InProject = isProjects(Id, SM, Files);
    InSource = Id == SM.getMainFileID();
  }

  // A header that depends on the source's own macros is in no preamble.
  void MacroDefined(const Token &Name, const MacroDirective *) override {
    if (InSource)
      SourcesOwn.insert(Name.getIdentifierInfo());
  }
  void MacroUndefined(const Token &Name, const MacroDefinition &,
                      const MacroDirective *) override {
    MacroDefined(Name, nullptr);
  }

  void MacroExpands(const Token &Name, const MacroDefinition &Now, SourceRange,
                    const MacroArgs *) override {
    verify(Name, Now);
  }
  void Defined(const Token &Name, const MacroDefinition &Now,
               SourceRange) override {
    verify(Name, Now);
  }
  void Ifdef(SourceLocation, const Token &Name,
             const MacroDefinition &Now) override {
    verify(Name, Now);
  }
  void Ifndef(SourceLocation, const Token &Name,
              const MacroDefinition &Now) override {
    verify(Name, Now);
  }

private:
  void verify(const Token &Word, const MacroDefinition &Now) {
    if (!InProject || SourcesOwn.contains(Word.getIdentifierInfo()))
      return;
    const Hash Name = hashBytes(Word.getIdentifierInfo()->getName());
    const auto First = llvm::lower_bound(True.Macros, Order::MacroChange{Name});
    if (First == True.Macros.end() || First->Name != Name)
      return;
    const auto Next = std::lower_bound(
        First, True.Macros.end(),
        Order::MacroChange{Name, Places.positionOf(Word.getLocation())});
    auto [Known, IsNew] = Hashes.try_emplace(Now.getMacroInfo());
    if (IsNew)
      Known->second = hashMacro(Known->first, PP);
    Differs |= Known->second != (Next == First ? 0 : Next[-1].Definition) &&
               !(Next == First && isOwnGuard(Word, *Known->first));
  }

  /// A header is entered again, and finds that it has been read.
  bool isOwnGuard(const Token &Use, const MacroInfo &Definition) const {
    const FileID Now = SM.getFileID(SM.getExpansionLoc(Use.getLocation())),
                 Before = SM.getFileID(Definition.getDefinitionLoc());
    return Now != Before &&
           SM.getFileEntryForID(Now) == SM.getFileEntryForID(Before);
  }

  Preprocessor &PP;
  const SourceManager &SM;
  RecordingFileSystem &Files;
  const Order &True;
  Locator Places;
  bool &Differs;
  bool InProject = false, InSource = false;
  llvm::DenseSet<const IdentifierInfo *> SourcesOwn;
  llvm::DenseMap<const MacroInfo *, Hash> Hashes;
};

} // namespace

std::unique_ptr<PPCallbacks>
recordOrder(Preprocessor &PP, RecordingFileSystem &Files, Order &Into) {
  return std::make_unique<Recorder>(PP, Files, Into);
}

std::unique_ptr<PPCallbacks> verifyMacros(Preprocessor &PP,
                                          RecordingFileSystem &Files,
                                          const Order &True, bool &Differs) {
  return std::make_unique<MacroVerifier>(PP, Files, True, Differs);
}

Locator::Locator(const Order &Of, const SourceManager &SM,
                 RecordingFileSystem &Files)
    : SM(SM), Files(Files) {
  for (const Order::Reading &Each : Of.Readings)
    if (Each.File)
      ByFile[Each.File].push_back(&Each);
}

/// A preamble may be the first to include a file, in place of its includer.
const Order::Reading *Locator::readingOf(FileID Id) {
  const auto All = ByFile.find(hashFile(Id, SM, Files));
  if (All == ByFile.end())
    return nullptr;
  if (const SourceLocation From = SM.getIncludeLoc(Id);
      All->second.size() > 1 && From.isValid() && isProjects(Id, SM, Files))
    for (const Order::Reading *Each : All->second)
      if (!(Each->IsSkipped && SM.isLoadedFileID(Id)) &&
          Each->IncludedAt == SM.getFileOffset(From) &&
          Each->Includer == hashFile(SM.getFileID(From), SM, Files))
        return Each;
  return All->second.front();
}

Position Locator::positionOf(SourceLocation Where) {
  if (Where.isInvalid())
    return 0;
  const auto [Id, Offset] = SM.getDecomposedExpansionLoc(Where);
  auto [Found, IsNew] = Known.try_emplace(Id);
  if (IsNew)
    Found->second = readingOf(Id);
  if (!Found->second)
    return 0;
  const auto Next =
      llvm::partition_point(Found->second->Stretches, [&](Position Start) {
        return static_cast<uint32_t>(Start) <= Offset;
      });
  return positionIn(Next[-1], Offset);
}

} // namespace cudaleak::project
