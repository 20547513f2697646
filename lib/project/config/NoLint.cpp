// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Puts findings to clang-tidy's own handler of `NOLINT` comments.

#include "project/config/NoLint.h"
#include "clang-tidy/NoLintDirectiveHandler.h"
#include "clang/Basic/FileManager.h"
#include "clang/Basic/SourceManager.h"
#include "clang/Tooling/Core/Diagnostic.h"

using namespace clang;

namespace cudaleak::project {
namespace {

/// The handler wants a diagnostic in flight, so this is its consumer.
class Suppressions : DiagnosticConsumer {
public:
  explicit Suppressions(llvm::vfs::FileSystem &Files)
      : Engine(DiagnosticIDs::create(), Options, this, /*ShouldOwn=*/false),
        Manager({}, &Files), Sources(Engine, Manager) {}

  bool cover(const Location &Where, StringRef Name) {
    OptionalFileEntryRef File = Manager.getOptionalFileRef(Where.File);
    if (!File || !Where.Line)
      return false;
    FileID &ID = IDs[*File];
    if (ID.isInvalid())
      ID = Sources.createFileID(*File, {}, SrcMgr::C_User);
    Check = Name;
    Engine.Report(Sources.translateLineCol(ID, Where.Line, Where.Column),
                  Engine.getCustomDiagID(DiagnosticsEngine::Warning, ""));
    return Covered;
  }

private:
  void HandleDiagnostic(DiagnosticsEngine::Level Level,
                        const Diagnostic &Info) override {
    SmallVector<tooling::Diagnostic, 1> Unmatched;
    Covered = Handler.shouldSuppress(Level, Info, Check, Unmatched,
                                     /*AllowIO=*/true,
                                     /*EnableNoLintBlocks=*/true);
  }

  DiagnosticOptions Options;
  DiagnosticsEngine Engine;
  FileManager Manager;
  SourceManager Sources;
  llvm::DenseMap<const FileEntry *, FileID> IDs;
  tidy::NoLintDirectiveHandler Handler;
  StringRef Check;
  bool Covered = false;
};

} // namespace

void applyNoLint(report::Results &Run, llvm::vfs::FileSystem &Files) {
  Suppressions Comments(Files);
  llvm::erase_if(Run.Findings, [&](const Finding &Each) {
    return Comments.cover(Each.Where, Each.Check) ||
           llvm::any_of(Each.Known.InMacros, [&](const Location &In) {
             return Comments.cover(In, Each.Check);
           });
  });
  llvm::erase_if(Run.NotAnalysed, [&](const report::Skipped &Each) {
    return Comments.cover(Each.Where, "cudaleak-*");
  });
}

} // namespace cudaleak::project
