// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Lowers one function from the AST, the way a code generator would.

#ifndef CUDALEAK_LOWER_LOWERING_H
#define CUDALEAK_LOWER_LOWERING_H

#include "lower/Emitter.h"
#include "lower/UnitBuilder.h"
#include "clang/AST/ExprCXX.h"
#include "clang/AST/StmtCXX.h"
#include "llvm/ADT/SmallPtrSet.h"

namespace cudaleak::lower {

/// An expression that has been evaluated.
struct Operand {
  /// The value of a scalar that is no lvalue, else the address.
  Reg Where = Zero;
  clang::QualType Type;
  bool IsAddress = false;
  /// Whether it may be moved from.
  bool IsRValue = true;
  /// Null if the library, not the user, makes the call.
  const clang::Expr *Source = nullptr;
};

/// A call whose operands have been evaluated.
struct Invocation {
  const clang::FunctionDecl *Callee = nullptr;
  /// An identifier, an operator such as `[]`, or empty for a constructor.
  llvm::StringRef Name;
  /// The address of the object that is called or constructed.
  std::optional<Operand> Object;
  llvm::SmallVector<Operand, 4> Args;
  /// The type of the result, and where it goes if it is an object.
  clang::QualType Result;
  Reg Into = Zero;
  SiteId At = 0;
  uint8_t Flags = 0;
};

/// What calling an object or a function pointer comes to.
struct Callable {
  Reg Function = Anything, Object = Zero;
  /// Null unless it is known without running the code.
  const clang::FunctionDecl *Declaration = nullptr;
};

inline bool isOneOf(llvm::StringRef Name,
                    std::initializer_list<llvm::StringRef> Names) {
  return llvm::is_contained(Names, Name);
}

class Lowering : Emitter {
public:
  Lowering(UnitBuilder &Whole, Function &F)
      : Emitter(F), Whole(Whole), Types(Whole.Types), Places(Whole.Places),
        Ctx(Whole.Ctx), F(F) {}

  /// False if the body holds an error, or is nested too deeply.
  bool lowerFunction(const clang::FunctionDecl &);
  /// Makes a body that does what a call of the modelled function does.
  void lowerStub(const clang::FunctionDecl &);
  /// Makes a function that destroys the object that it is given.
  void lowerDestroy(const clang::CXXRecordDecl &);
  bool lowerGlobalInitializer(const clang::VarDecl &);
  void lowerGlobalDestructor(const clang::VarDecl &);
  /// Makes a function that names the functions that \p E calls.
  void lowerMentions(const clang::Expr &E);

private:
  using QualType = clang::QualType;
  using Expr = clang::Expr;

  // Functions.cpp
  Reg param(llvm::StringRef Name, Sort);
  void bindParams(const clang::FunctionDecl &);
  void initializeMembers(const clang::CXXConstructorDecl &);
  void destroyMembersAtExit(const clang::CXXDestructorDecl &);
  void leave(Reg Value);
  bool end();

  // Statements.cpp
  void statement(const clang::Stmt *, bool InBlock = false);
  void scoped(const clang::Stmt *);
  void declare(const clang::VarDecl &);
  void declareStatic(const clang::VarDecl &);
  void lowerIf(const clang::IfStmt &);
  void lowerLoop(const clang::Stmt *Condition, const Expr *Test,
                 llvm::function_ref<void()> Body, const Expr *Step);
  void lowerDo(const clang::DoStmt &);
  void lowerRangeFor(const clang::CXXForRangeStmt &);
  void lowerSwitch(const clang::SwitchStmt &);
  void lowerReturn(const clang::ReturnStmt &, bool InBlock);
  void lowerComputedGoto(const clang::IndirectGotoStmt &);
  void lowerCoreturn(const clang::CoreturnStmt &);
  /// What a coroutine returns, yields or awaits may be kept by others.
  void giveToPromise(const Expr *);
  void lowerTry(const clang::CXXTryStmt &);
  void depart(const clang::Stmt &, Destination);
  Destination &destination(const clang::LabelDecl *);
  void noteSkip(const Expr *Code);

  // Expressions.cpp
  /// The address of an lvalue or the value of a scalar. An object that is
  /// neither is built at \p Into.
  Reg expression(const Expr *, Reg Into);
  Reg lowerExpression(const Expr &, Reg Into);
  Operand evaluate(const Expr *);
  Reg value(const Expr *E) { return value(evaluate(E)); }
  Reg address(const Expr *E) { return address(evaluate(E)); }
  Reg value(const Operand &);
  Reg address(const Operand &);
  void discard(const Expr *);
  void test(const Expr *, Label Then, Label Else, bool CanFlip = false);
  Reg variable(const clang::ValueDecl &);
  std::optional<Reg> folded(const Expr &);
  Reg lowerCast(const clang::CastExpr &, Reg Into);
  Reg lowerUnary(const clang::UnaryOperator &);
  Reg lowerBinary(const clang::BinaryOperator &, Reg Into);
  Reg lowerAssignment(const clang::BinaryOperator &);
  Reg lowerConditional(const clang::AbstractConditionalOperator &, Reg Into);
  Reg lowerMember(const clang::MemberExpr &);
  Reg lowerUnknown(const Expr &, Reg Into);
  Reg combine(clang::BinaryOperatorKind, Reg L, QualType, Reg R, QualType,
              QualType Result);
  /// The address of an element. Arrays of arrays are laid out flat.
  Reg element(Reg Base, Reg Index, QualType Element);
  Reg access(Reg Address, const Expr &);

  // Objects.cpp
  void initialize(Reg Address, QualType, const Expr *Init, SiteId At = 0);
  void initializeList(Reg Address, QualType, llvm::ArrayRef<const Expr *>,
                      const clang::FieldDecl *UnionMember);
  void lowerConstruct(const clang::CXXConstructExpr &, Reg Into);
  void lowerLambda(const clang::LambdaExpr &, Reg Into);
  Reg lowerNew(const clang::CXXNewExpr &);
  /// Destroys the object, if there is one, and frees its memory.
  void deleteObject(Reg Pointer, QualType, bool IsArray, SiteId,
                    uint8_t Flags = 0);
  Reg temporary(QualType, const Expr *Init, bool IsExtended);
  void destroyAtExit(Reg Address, QualType, clang::SourceLocation,
                     Runs = Runs::Always);
  void destroy(Reg Address, QualType, SiteId);
  /// Copies the scalars of an object.
  void copyBytes(Reg To, Reg From, QualType, SiteId At = 0);
  /// Constructs or assigns a \p Type from \p From, as the library would.
  void transfer(Reg To, QualType Type, const Operand &From, SiteId,
                bool Assigns = false);
  Reg member(Reg Object, const clang::FieldDecl &);
  bool needsDestruction(QualType);

  // Calls.cpp
  Reg lowerCall(const clang::CallExpr &, Reg Into);
  Reg lowerLaunch(const clang::CUDAKernelCallExpr &);
  const clang::FunctionDecl *calleeOf(const clang::CallExpr &);
  /// Calls the function, or does what the model says that it does.
  Reg invoke(const Invocation &);
  Reg invokeBody(const Invocation &, Callable);
  Reg invoke(Callable, Invocation);
  Callable callable(const Operand &, size_t NumArgs, QualType FirstArg = {});
  Argument pass(const Operand &, QualType Param, bool HasCallback);
  bool isCallback(QualType);
  Reg functionRef(const clang::FunctionDecl &);

  // Toolkit.cpp
  std::optional<Reg> lowerModelled(const Invocation &);
  Reg lowerToolkitCall(const Invocation &, const model::Function *,
                       const model::Library *);
  void lowerEffect(const Invocation &, const model::Clause &, uint32_t Family,
                   const model::Function *, Reg &Status, Reg &Result);
  /// The address and type of what an operand points to. The address is Zero if
  /// that is no scalar.
  std::pair<Reg, QualType> locate(const Invocation &, const model::Operand &);
  Reg holds(const Invocation &, const model::Condition &);
  void lend(const Operand &, QualType Param, SiteId);
  std::optional<Reg> lowerAnnotated(const Invocation &);

  // Library.cpp
  Reg lowerLibraryCall(const Invocation &);
  std::optional<Reg> lowerCFunction(const Invocation &);
  std::optional<Reg> lowerUtility(const Invocation &);
  std::optional<Reg> lowerScalarLike(const Invocation &, const Operand &Self,
                                     llvm::ArrayRef<Operand> Args);
  std::optional<Reg> lowerGoogleTest(const Invocation &);
  void lowerForEach(const Invocation &);
  Reg lowerUnmodelled(const Invocation &);
  /// Hands a callback to code that will call it at some time.
  void surrender(const Operand &, SiteId, bool IsThread);
  /// Returns \p Scalar from a call whose result may be an object that holds it.
  Reg result(const Invocation &, Reg Scalar);
  /// The scalar that \p O is, or that stands for it.
  Reg scalarOf(const Operand &O);

  // SmartPointers.cpp
  std::optional<Reg> readPointer(llvm::StringRef Name, Reg Cell,
                                 llvm::ArrayRef<Operand> Args);
  std::optional<Reg> lowerUniquePtr(const Invocation &, const Operand &Self,
                                    llvm::ArrayRef<Operand> Args);
  std::optional<Reg> lowerSharedPtr(const Invocation &, const Operand &Self,
                                    llvm::ArrayRef<Operand> Args);
  std::optional<Reg> lowerFunctionObject(const Invocation &,
                                         const Operand &Self,
                                         llvm::ArrayRef<Operand> Args);
  std::optional<Reg> lowerOptional(const Invocation &, const Operand &Self,
                                   llvm::ArrayRef<Operand> Args);
  Reg lowerMake(const Invocation &, bool IsShared);
  void runDeleter(const Operand &Self, Reg Pointer, SiteId, uint8_t Flags);
  void runDeleter(const Operand &Deleter, QualType Pointee, Reg Pointer, SiteId,
                  uint8_t Flags);
  Reg pointee(Reg SmartPointer) {
    return field(SmartPointer,
                 Whole.libraryField("pointee", Field::Kind::Owning));
  }
  Reg part(Reg Object, llvm::StringRef Name) {
    return field(Object, Whole.libraryField(Name));
  }
  /// Constructs a \p Type at \p Address from arguments that the library
  /// forwards.
  void emplace(Reg Address, QualType Type, llvm::ArrayRef<Operand>,
               const Invocation &);

  // Containers.cpp
  std::optional<Reg> lowerContainer(const Invocation &, const Operand &Self,
                                    llvm::ArrayRef<Operand> Args, LibraryType);
  std::optional<Reg> lowerSequence(const Invocation &, const Operand &Self,
                                   llvm::ArrayRef<Operand> Args);
  std::optional<Reg> lowerKeyed(const Invocation &, const Operand &Self,
                                llvm::ArrayRef<Operand> Args);
  std::optional<Reg> lowerPair(const Invocation &, Reg Into, QualType,
                               llvm::ArrayRef<Operand> Args);
  void makeEmpty(Reg Container, SiteId = 0);
  void dropElements(Reg Container, QualType);
  Reg storage(Reg Container) {
    return field(Container, Whole.libraryField("storage", Field::Kind::Owning));
  }
  Reg pairMember(Reg Pair, unsigned Index) {
    return part(Pair, Index == 0 ? "first" : "second");
  }

  UnitBuilder &Whole;
  Catalog &Types;
  Sites &Places;
  clang::ASTContext &Ctx;
  Function &F;
  const clang::FunctionDecl *Source = nullptr;
  bool HasErrors = false;
  unsigned Nesting = 0;

  /// The addresses of variables, and the operands that opaque values stand for.
  llvm::DenseMap<const clang::ValueDecl *, Reg> Variables;
  llvm::DenseMap<const clang::OpaqueValueExpr *, Reg> OpaqueValues;
  llvm::DenseMap<const clang::ValueDecl *, clang::FieldDecl *> Captures;
  /// The variables that some `return` gives as they are.
  llvm::SmallPtrSet<const clang::ValueDecl *, 4> Returned;
  Reg This = Anything, Closure = Anything, ResultAddress = Zero;
  /// Temporaries that live as long as the variable being declared.
  llvm::SmallVector<std::pair<Reg, QualType>> Extended;

  Destination Exit, Break, Continue;
  llvm::DenseMap<const clang::LabelDecl *, Destination> Labels;
  llvm::DenseMap<const clang::SwitchCase *, Label> Cases;
  /// The expression of the statement being lowered, whose value is not used.
  const Expr *Discarded = nullptr;
  bool InLastStatement = false;
  /// The line on which the innermost block ends.
  uint32_t ScopeEnd = 0;
  int64_t NumTries = 0;
  /// Set while a static object is destroyed, which then is taken to hold the
  /// last reference to what it shares.
  bool DestroysContents = false;
  /// The classes whose implicit destructors are being spelled out.
  llvm::SmallVector<const clang::CXXRecordDecl *> Destroying;
};

} // namespace cudaleak::lower

#endif // CUDALEAK_LOWER_LOWERING_H
