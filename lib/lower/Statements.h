// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Lowers the statements of one function.

#ifndef CUDALEAK_LOWER_STATEMENTS_H
#define CUDALEAK_LOWER_STATEMENTS_H

#include "lower/Expressions.h"
#include "clang/AST/StmtCXX.h"

namespace cudaleak::lower {

class StmtLowering {
public:
  /// \param Source Null for a function that the user did not write.
  StmtLowering(UnitBuilder &, Function &,
               const clang::FunctionDecl *Source = nullptr);

  ExprLowering &expressions() { return B; }
  /// Makes room for the result. It comes before all other parameters.
  void bindResult();
  /// Lowers the outermost block. Its scope is left open, since its end is one
  /// more `return`.
  void lowerBody(const clang::Stmt &);
  /// Runs the cleanups that are left, and returns. False if the code holds an
  /// error.
  bool finish();

private:
  using Destination = Emitter::Destination;

  void statement(const clang::Stmt *, bool InBlock = false);
  void scoped(const clang::Stmt *);
  void declare(const clang::VarDecl &);
  void lowerIf(const clang::IfStmt &);
  void lowerLoop(const clang::Stmt *Condition, const clang::Expr *Test,
                 llvm::function_ref<void()> Body, const clang::Expr *Step);
  void lowerDo(const clang::DoStmt &);
  void lowerRangeFor(const clang::CXXForRangeStmt &);
  void lowerSwitch(const clang::SwitchStmt &);
  void lowerReturn(const clang::ReturnStmt &, bool InBlock);
  void lowerComputedGoto(const clang::IndirectGotoStmt &);
  void lowerCoreturn(const clang::CoreturnStmt &);
  void lowerTry(const clang::CXXTryStmt &);
  void depart(const clang::Stmt &, Destination);
  Destination &destination(const clang::LabelDecl *);
  void leave(Reg Value);

  ExprLowering B;
  Reg ResultAddress = Zero;
  Destination Exit, Break, Continue;
  llvm::DenseMap<const clang::LabelDecl *, Destination> Labels;
  llvm::DenseMap<const clang::SwitchCase *, Label> Cases;
  /// The line on which the innermost block ends.
  uint32_t ScopeEnd = 0;
  uint32_t NumTries = 0;
};

} // namespace cudaleak::lower

#endif // CUDALEAK_LOWER_STATEMENTS_H
