// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Runs Clang's front end in this process.

#ifndef CUDALEAK_PROJECT_PARSE_FRONTEND_H
#define CUDALEAK_PROJECT_PARSE_FRONTEND_H

#include "project/parse/Order.h"
#include "support/Finding.h"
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
  /// Its numbers for its top-level declarations in the project's files.
  std::vector<uint64_t> ProjectDecls;
};

struct Preamble {
  /// Base first. Empty if there is no preamble.
  std::vector<PreambleLink> Links;
  Order Read;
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
  Note First;
  bool FirstIsMissingHeader = false;
  /// The preamble has changed the meaning of the code.
  bool IsMisread = false;
};

struct ParsedFile {
  /// Its traversal scope holds only the project's files.
  clang::ASTContext &Context;
  llvm::ArrayRef<uint64_t> Errors;
};

/// Parses a file and calls \p Use, unless it cannot be opened or is misread.
/// Errors in device code and in the toolkit's function bodies do not count.
///
/// \param Lean Whether to leave out the bodies that cannot matter.
/// \param Start What to start from. The caller answers for each of its headers
/// being the file's too: Clang's own checks are off.
/// \param True The file's own order, if there is a preamble.
CompileErrors parse(Invocation, RecordingFileSystem &, bool Lean,
                    const Preamble &Start, const Order &True,
                    llvm::function_ref<void(const ParsedFile &)> Use);

struct Precompiled {
  /// Empty if there are errors.
  std::string Bytes;
  std::vector<uint64_t> ProjectDecls;
  CompileErrors Errors;
};

/// A lean parse, written out.
///
/// \param True The order of the whole chain, were it read as one.
Precompiled precompile(Invocation, RecordingFileSystem &,
                       llvm::ArrayRef<PreambleLink> Base, const Order &True);

} // namespace cudaleak::project

#endif // CUDALEAK_PROJECT_PARSE_FRONTEND_H
