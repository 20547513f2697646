// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Keeps the bodies of helpers in headers, which clangd's preamble would skip,
/// and lets Clang read nvcc's spellings.

#include "project/cache/Respelling.h"
#include "project/parse/Bodies.h"
#include "tool/Wrap.h"
#include "clang/AST/DeclGroup.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/PrecompiledPreamble.h"
#include "clang/Lex/PPCallbacks.h"

using namespace clang;

namespace {
class KeepHelpers : public PreambleCallbacks {
public:
  explicit KeepHelpers(PreambleCallbacks &Clangd) : Clangd(Clangd) {}

  bool shouldSkipFunctionBody(Decl *D) override {
    return (Bodies.canSkip(*D) || cudaleak::project::isDeviceOnly(*D)) &&
           Clangd.shouldSkipFunctionBody(D);
  }

  void BeforeExecute(CompilerInstance &CI) override {
    Clangd.BeforeExecute(CI);
  }
  void AfterExecute(CompilerInstance &CI) override { Clangd.AfterExecute(CI); }
  void AfterPCHEmitted(ASTWriter &Writer) override {
    Clangd.AfterPCHEmitted(Writer);
  }
  void HandleTopLevelDecl(DeclGroupRef Group) override {
    Clangd.HandleTopLevelDecl(Group);
  }
  std::unique_ptr<PPCallbacks> createPPCallbacks() override {
    return Clangd.createPPCallbacks();
  }
  CommentHandler *getCommentHandler() override {
    return Clangd.getCommentHandler();
  }

private:
  PreambleCallbacks &Clangd;
  cudaleak::project::Bodies Bodies;
};
} // namespace

decltype(PrecompiledPreamble::Build)
    buildOriginal CUDALEAK_ORIGINAL(BUILD_PREAMBLE),
    buildWithHelpers CUDALEAK_WRAPPER(BUILD_PREAMBLE);

llvm::ErrorOr<PrecompiledPreamble> buildWithHelpers(
    const CompilerInvocation &Invocation, const llvm::MemoryBuffer *MainFile,
    PreambleBounds Bounds, IntrusiveRefCntPtr<DiagnosticsEngine> Diagnostics,
    IntrusiveRefCntPtr<llvm::vfs::FileSystem> FS,
    std::shared_ptr<PCHContainerOperations> Containers, bool StoreInMemory,
    StringRef StoragePath, PreambleCallbacks &Clangd) {
  KeepHelpers Callbacks(Clangd);
  return buildOriginal(Invocation, MainFile, Bounds, std::move(Diagnostics),
                       cudaleak::project::respelling(std::move(FS)),
                       std::move(Containers), StoreInMemory, StoragePath,
                       Callbacks);
}

using Prepare = std::unique_ptr<CompilerInstance>(
    std::unique_ptr<CompilerInvocation>, const PrecompiledPreamble *,
    std::unique_ptr<llvm::MemoryBuffer> MainFile,
    IntrusiveRefCntPtr<llvm::vfs::FileSystem>, DiagnosticConsumer &);
Prepare prepareOriginal CUDALEAK_ORIGINAL(PREPARE_COMPILER), prepareRespelled
    CUDALEAK_WRAPPER(PREPARE_COMPILER);

std::unique_ptr<CompilerInstance>
prepareRespelled(std::unique_ptr<CompilerInvocation> Invocation,
                 const PrecompiledPreamble *Preamble,
                 std::unique_ptr<llvm::MemoryBuffer> MainFile,
                 IntrusiveRefCntPtr<llvm::vfs::FileSystem> FS,
                 DiagnosticConsumer &Diagnostics) {
  return prepareOriginal(std::move(Invocation), Preamble,
                         cudaleak::project::respell(std::move(MainFile)),
                         cudaleak::project::respelling(std::move(FS)),
                         Diagnostics);
}
