// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Scans a file's includes.

#include "project/preamble/IncludeScan.h"
#include "project/preamble/IncludeWatcher.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/FrontendActions.h"
#include "clang/Lex/Preprocessor.h"
#include "clang/Lex/PreprocessorOptions.h"

using namespace clang;

namespace cudaleak::project {
namespace {

class ScanAction : public PreprocessOnlyAction,
                   public DependencyDirectivesGetter {
public:
  explicit ScanAction(RecordingFileSystem &Files) : Files(Files) {}

  std::vector<Header> All;
  Order Read;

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
    PP.addPPCallbacks(watchIncludes(PP, Files, All));
    PP.addPPCallbacks(recordOrder(PP, Files, Read));
    PreprocessOnlyAction::ExecuteAction();
  }

  RecordingFileSystem &Files;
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

Includes scanIncludes(Invocation Options, RecordingFileSystem &Files,
                      Order &Read) {
  Includes Result{hashDialect(*Options)};
  std::string Source =
      Files.resolve(Options->getFrontendOpts().Inputs[0].getFile());
  ScanAction Action(Files);
  makeCompiler(std::move(Options), Files)->ExecuteAction(Action);
  Read = std::move(Action.Read);
  Files.ask(Source, Dependency::Question::Includes);
  if (Action.All.empty())
    return Result;

  std::vector<bool> IsTied = findDependents(Action.All, {0});
  std::vector<uint32_t> NewIndex;
  for (auto [Each, LeftOut] : llvm::zip_equal(Action.All, IsTied)) {
    Result.TotalSize += Each.Size;
    NewIndex.push_back(Result.Headers.size());
    if (!LeftOut)
      Result.Headers.push_back(std::move(Each));
  }
  for (Header &Each : Result.Headers)
    for (uint32_t &Index : Each.Needs)
      Index = NewIndex[Index];
  return Result;
}

std::vector<bool> findDependents(ArrayRef<Header> Headers,
                                 std::vector<uint32_t> Indices) {
  std::vector<std::vector<uint32_t>> NeededBy(Headers.size());
  for (auto [Index, Each] : llvm::enumerate(Headers))
    for (uint32_t Needed : Each.Needs)
      NeededBy[Needed].push_back(Index);
  std::vector<bool> Found(Headers.size());
  while (!Indices.empty()) {
    uint32_t Index = Indices.back();
    Indices.pop_back();
    if (!Found[Index])
      llvm::append_range(Indices, NeededBy[Index]);
    Found[Index] = true;
  }
  return Found;
}

StringRef macroName(StringRef Definition) {
  return Definition.take_front(Definition.find_first_of("=("));
}

} // namespace cudaleak::project
