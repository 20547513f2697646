// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Names files by their real paths, and declarations by their USRs.

#include "lower/Identity.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/DeclCXX.h"
#include "clang/Basic/FileManager.h"
#include "clang/Basic/SourceManager.h"
#include "clang/Index/USRGeneration.h"
#include "llvm/Support/xxhash.h"

using namespace clang;

namespace cudaleak::lower {

std::string realPathOf(FileID Id, const SourceManager &SM) {
  const OptionalFileEntryRef File = SM.getFileEntryRefForID(Id);
  if (!File)
    return "";
  // A file that an editor has not saved yet keeps its name.
  SmallString<128> Path(SM.getFileManager().getCanonicalName(*File));
  SM.getFileManager().makeAbsolutePath(Path);
  return std::string(Path);
}

uint64_t hashUSR(const NamedDecl &D) {
  SmallString<128> Name;
  if (index::generateUSRForDecl(&D, Name))
    Name += D.getQualifiedNameAsString();
  return llvm::xxh3_64bits(Name);
}

uint64_t identityOf(const NamedDecl &D) {
  const auto *Class = dyn_cast<CXXRecordDecl>(&D);
  const bool IsLambda = Class && Class->isLambda();
  const SourceManager &SM = D.getASTContext().getSourceManager();
  const auto [File, Offset] = SM.getDecomposedExpansionLoc(D.getLocation());
  if (!IsLambda && D.isExternallyVisible())
    return hashUSR(D);
  // A USR holds at most the last part of a path.
  return hashUSR(D) + llvm::xxh3_64bits(realPathOf(File, SM)) +
         (IsLambda ? Offset : 0);
}

} // namespace cudaleak::lower
