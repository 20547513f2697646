// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Lowers the expressions of one function, the way a code generator would.

#ifndef CUDALEAK_LOWER_EXPRESSIONS_H
#define CUDALEAK_LOWER_EXPRESSIONS_H

#include "lower/Builder.h"
#include "llvm/ADT/SmallPtrSet.h"

namespace cudaleak::lower {

class ExprLowering final : public Builder {
public:
  using Temporaries = llvm::SmallVector<std::pair<Reg, clang::QualType>>;

  /// \param Source Null for a function that the user did not write.
  /// \param Statement Lowers a statement that stands in an expression.
  ExprLowering(UnitBuilder &, Function &, const clang::FunctionDecl *Source,
               std::function<void(const clang::Stmt *)> Statement);

  Evaluated evaluate(const clang::Expr *) override;
  std::optional<Reg> folded(const clang::Expr &) override;
  /// The address of an lvalue or the value of a scalar. An object that is
  /// neither is built at \p Into.
  Reg expression(const clang::Expr *, Reg Into);
  /// Evaluates a whole statement, and destroys its temporaries.
  void discard(const clang::Expr *);
  bool isDiscarded(const clang::Expr &E) const { return &E == Discarded; }
  /// \param CanFlip Whether a fix may negate the condition.
  void test(const clang::Expr *, Label Then, Label Else, bool CanFlip = false);
  /// Gives up on the operands of an expression that is not understood.
  Reg lowerUnknown(const clang::Expr &, Reg Into);
  /// Calls \p Initialize, and gives the temporaries whose lives it extends.
  /// Ex) const Buffer &Scratch = makeBuffer();
  Temporaries extendedBy(llvm::function_ref<void()> Initialize);

  void bind(const clang::ValueDecl &Variable, Reg Address) {
    Variables[&Variable] = Address;
  }
  /// Zero if the variable has not been bound.
  Reg addressOf(const clang::ValueDecl &Variable) const {
    return Variables.lookup(&Variable);
  }
  /// Whether some `return` gives the variable as it is.
  bool isReturned(const clang::ValueDecl &Variable) const {
    return Returned.contains(&Variable);
  }
  Reg self() const { return This; }
  void setSelf(Reg Object) { This = Object; }
  /// Takes `this` for a closure, and binds what that has captured.
  void bindCaptures(const clang::CXXRecordDecl &Closure);

  const clang::FunctionDecl *source() const { return Source; }
  bool hasErrors() const { return HasErrors; }
  void noteError() { HasErrors = true; }

private:
  Reg lowerExpression(const clang::Expr &, Reg Into);
  Reg variable(const clang::ValueDecl &);
  Reg temporary(clang::QualType, const clang::Expr *Init, bool IsExtended);
  Reg lowerMember(const clang::MemberExpr &);
  Reg lowerConditional(const clang::AbstractConditionalOperator &, Reg Into);

  const clang::FunctionDecl *Source;
  std::function<void(const clang::Stmt *)> Statement;
  bool HasErrors = false;
  unsigned Nesting = 0;
  /// The addresses of variables, and the operands that opaque values stand for.
  llvm::DenseMap<const clang::ValueDecl *, Reg> Variables;
  llvm::DenseMap<const clang::OpaqueValueExpr *, Reg> OpaqueValues;
  llvm::DenseMap<const clang::ValueDecl *, clang::FieldDecl *> Captures;
  Reg This = Anything, Closure = Anything;
  Temporaries Extended;
  const clang::Expr *Discarded = nullptr;
  llvm::SmallPtrSet<const clang::ValueDecl *, 4> Returned;
};

/// What a coroutine returns, yields or awaits may be kept by others.
void giveToPromise(ExprLowering &, const clang::Expr *);

} // namespace cudaleak::lower

#endif // CUDALEAK_LOWER_EXPRESSIONS_H
