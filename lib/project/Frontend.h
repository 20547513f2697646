// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Runs Clang's front end in this process.

#ifndef CUDALEAK_PROJECT_FRONTEND_H
#define CUDALEAK_PROJECT_FRONTEND_H

#include "project/Snapshot.h"
#include "report/Finding.h"
#include "clang/Tooling/CompilationDatabase.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/Error.h"

namespace clang {
class ASTContext;
class CompilerInstance;
class CompilerInvocation;
} // namespace clang

namespace cudaleak::project {

using Invocation = std::shared_ptr<clang::CompilerInvocation>;

/// What Clang's driver makes of a translated command: `-cc1` arguments.
llvm::Expected<std::vector<std::string>>
frontendArguments(const clang::tooling::CompileCommand &,
                  RecordingFileSystem &);

Invocation makeInvocation(llvm::ArrayRef<std::string> FrontendArguments);

/// One link in a chain of precompiled headers.
struct PreambleLink {
  std::string Path;
  /// Its numbers for its top-level declarations outside system headers.
  std::vector<uint64_t> ProjectDecls;
};

/// Makes an invocation read \p Source in place of its own file.
void replaceSource(clang::CompilerInvocation &, llvm::StringRef Source);

/// A compiler that reads through \p Files and reports nothing.
std::unique_ptr<clang::CompilerInstance>
makeCompiler(Invocation, RecordingFileSystem &Files);

struct CompileErrors {
  /// The real paths of the files that have any.
  llvm::StringSet<> Files;
  /// Raw encodings.
  std::vector<uint64_t> Locations;
  report::Note First;
  bool FirstIsMissingHeader = false;
};

struct ParsedFile {
  /// Its traversal scope leaves out the system headers.
  clang::ASTContext &Context;
  llvm::ArrayRef<uint64_t> Errors;
  /// What it read, apart from system headers and the preamble, as the snapshot
  /// names them.
  std::vector<std::string> ProjectFiles;
};

/// Parses a file and calls \p Use, unless it cannot be opened. Errors in device
/// code and in the toolkit's function bodies do not count.
///
/// \param Lean Whether to leave out the bodies that cannot matter.
/// \param Preamble What to start from, base first. The caller answers for its
/// being suitable: Clang's own checks are off.
CompileErrors parse(Invocation, RecordingFileSystem &, bool Lean,
                    llvm::ArrayRef<PreambleLink> Preamble,
                    llvm::function_ref<void(const ParsedFile &)> Use);

struct Precompiled {
  /// Empty if there are errors.
  std::string Bytes;
  std::vector<uint64_t> ProjectDecls;
  CompileErrors Errors;
};

/// A lean parse, written out.
Precompiled precompile(Invocation, RecordingFileSystem &,
                       llvm::ArrayRef<PreambleLink> Base);

} // namespace cudaleak::project

#endif // CUDALEAK_PROJECT_FRONTEND_H
