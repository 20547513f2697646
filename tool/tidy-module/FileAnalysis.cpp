// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Lowers and analyses the file that clang-tidy or clangd has parsed.

#include "tool/tidy-module/FileAnalysis.h"
#include "lower/Lower.h"
#include "lower/models/BuiltIn.h"
#include "model/Model.h"
#include "project/link/Summaries.h"
#include "support/Territory.h"
#include "clang/Lex/Preprocessor.h"
#include "llvm/Support/FileSystem.h"
#include <map>
#include <mutex>

using namespace clang;

namespace cudaleak::tidy {
namespace {

/// Stands before the host's consumer of diagnostics, which a check cannot ask.
class ErrorWatcher : public DiagnosticConsumer {
public:
  ErrorWatcher(DiagnosticsEngine &Engine,
               std::shared_ptr<std::vector<uint64_t>> Errors)
      : Next(*Engine.getClient()), Owned(Engine.takeClient()),
        Errors(std::move(Errors)) {
    NumErrors = Next.getNumErrors();
    NumWarnings = Next.getNumWarnings();
  }

  void HandleDiagnostic(DiagnosticsEngine::Level Level,
                        const Diagnostic &Info) override {
    // A warning under -Werror leaves the AST whole.
    if (Level >= DiagnosticsEngine::Error &&
        !Info.getDiags()->getDiagnosticIDs()->isWarningOrExtension(
            Info.getID()))
      Errors->push_back(Info.getLocation().getRawEncoding());
    Next.HandleDiagnostic(Level, Info);
    NumErrors = Next.getNumErrors();
    NumWarnings = Next.getNumWarnings();
  }
  void BeginSourceFile(const LangOptions &Language,
                       const Preprocessor *PP) override {
    Next.BeginSourceFile(Language, PP);
  }
  void EndSourceFile() override { Next.EndSourceFile(); }
  void clear() override { Next.clear(); }

private:
  DiagnosticConsumer &Next;
  std::unique_ptr<DiagnosticConsumer> Owned;
  std::shared_ptr<std::vector<uint64_t>> Errors;
};

/// Keeps a model until one of its files is written: an editor asks on each key.
llvm::Expected<std::shared_ptr<const model::Model>>
loadModel(const std::vector<std::string> &Names) {
  using Stamps = std::vector<llvm::sys::TimePoint<>>;
  static std::mutex Lock;
  static std::map<std::vector<std::string>,
                  std::pair<Stamps, std::shared_ptr<const model::Model>>>
      Loaded;

  Stamps Now;
  for (const std::string &Name : Names)
    if (llvm::sys::fs::file_status Status; !llvm::sys::fs::status(Name, Status))
      Now.push_back(Status.getLastModificationTime());
  std::scoped_lock Guard(Lock);
  auto &[Then, Model] = Loaded[Names];
  if (!Model || Then != Now) {
    llvm::Expected<model::Model> Fresh = model::Model::load(Names);
    if (!Fresh)
      return Fresh.takeError();
    Then = Now;
    Model = std::make_shared<model::Model>(std::move(*Fresh));
  }
  return Model;
}

} // namespace

std::shared_ptr<FileAnalysis> FileAnalysis::of(Preprocessor &PP) {
  // The checks of one file are set up one after another, on one thread.
  thread_local std::weak_ptr<FileAnalysis> Latest;
  std::shared_ptr<FileAnalysis> Shared = Latest.lock();
  if (Shared && Shared->Owner == &PP)
    return Shared;
  Latest = Shared = std::make_shared<FileAnalysis>();
  Shared->Owner = &PP;
  DiagnosticsEngine &Engine = PP.getDiagnostics();
  Engine.setClient(new ErrorWatcher(Engine, Shared->Errors));
  return Shared;
}

llvm::Error FileAnalysis::run(ASTContext &Context, StringRef File,
                              const project::Settings &Settings) {
  HasRun = true;
  auto Model = loadModel(Settings.Models);
  if (!Model)
    return Model.takeError();
  Excluded = Settings.Excluded;
  if (excludes(File))
    return llvm::Error::success();
  Territory Own;
  Own.add(File);
  std::shared_ptr<const ir::Unit> Unit = lower::lowerUnit(
      Context, **Model, lower::models::builtIn(), Own, *Errors);
  flow::Options Options{Settings.AssumeCallsThrow};
  if (Settings.Summaries.empty()) {
    Results = checks::Analyzer(checks::allChecks(), Options, nullptr,
                               checks::Analyzer::Explains::No)
                  .analyze(*Unit);
    return llvm::Error::success();
  }
  bool IsDefault = Settings.Summaries == "auto";
  project::Cache Store(IsDefault ? project::Cache::defaultDirectory()
                                 : Settings.Summaries);
  project::LinkedFacts Linked =
      project::analyzeWithSummaries(Unit, File, **Model, Options, Store);
  Results = std::move(Linked.Found);
  Outdated = std::move(Linked.Outdated);
  if (!IsDefault && !llvm::sys::fs::is_directory(Settings.Summaries))
    return llvm::createStringError(
        "no summaries at '" + Settings.Summaries +
        "': run 'cudaleak check' with that --cache-dir");
  return llvm::Error::success();
}

} // namespace cudaleak::tidy
