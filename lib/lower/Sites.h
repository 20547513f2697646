// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Records places in the source, and the edits that fixes may make there.

#ifndef CUDALEAK_LOWER_SITES_H
#define CUDALEAK_LOWER_SITES_H

#include "lower/Catalog.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/DeclCXX.h"
#include "clang/AST/Expr.h"

namespace cudaleak::lower {

/// A method that adds an edit does so only where the text is the user's own,
/// and not a macro's.
class Sites {
public:
  Sites(clang::ASTContext &, Catalog &, Unit &);

  SiteId at(clang::SourceLocation, llvm::StringRef Callee = {},
            clang::SourceLocation End = {});
  /// The line on which \p Where is, or is expanded.
  uint32_t line(clang::SourceLocation Where) const;
  /// A hash of the text of the file that holds \p Where.
  uint64_t hashOfFile(clang::SourceLocation Where);

  /// Lets a fix negate \p Condition.
  void allowFlip(SiteId, const clang::Expr &Condition);
  /// Lets a fix call another function.
  void allowRename(SiteId, const clang::CallExpr &, bool IsResultUsed);
  /// Lets a fix put a statement before \p Exit.
  void allowStatementBefore(SiteId, const clang::ReturnStmt &Exit,
                            bool InBlock);
  /// Lets a fix put a statement at the end of \p Body, or at its start.
  void allowStatementAtEnd(SiteId, const clang::CompoundStmt &Body);
  void allowStatementAtStart(SiteId, const clang::CompoundStmt &Body);
  /// Lets a fix delete the copy operations of the destructor's class.
  void allowForbidCopies(SiteId, const clang::CXXDestructorDecl &);

private:
  uint32_t string(llvm::StringRef);
  uint32_t fileName(clang::FileID);
  SiteId add(Site, clang::SourceLocation Written);
  SiteId spellings(clang::SourceLocation);
  void addEdit(SiteId, clang::SourceLocation, unsigned Length,
               std::string Text);
  llvm::StringRef token(clang::SourceLocation) const;
  /// The white space before \p Where, if nothing else precedes it on its line.
  std::optional<llvm::StringRef> indentation(clang::SourceLocation Where) const;

  const clang::SourceManager &SM;
  const clang::LangOptions &Language;
  Catalog &Types;
  Unit &U;
  llvm::StringMap<uint32_t> Strings;
  llvm::DenseMap<clang::FileID, uint32_t> FileNames;
  llvm::DenseMap<clang::FileID, uint64_t> Hashes;
  llvm::DenseMap<clang::FileID, bool> HoldsNoLint;
};

} // namespace cudaleak::lower

#endif // CUDALEAK_LOWER_SITES_H
