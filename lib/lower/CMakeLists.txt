cudaleak_library(cudaleakLower
  Builder.cpp CallExprs.cpp Calls.cpp Catalog.cpp Emitter.cpp Expressions.cpp
  Functions.cpp Identity.cpp Initializers.cpp Objects.cpp Operators.cpp
  Records.cpp Sites.cpp Statements.cpp UnitBuilder.cpp
  LINK cudaleakIR ${CUDALEAK_CLANG_LIBRARY})
target_precompile_headers(cudaleakLower PRIVATE
  <clang/AST/ASTContext.h>
  <clang/AST/Attr.h>
  <clang/AST/ExprCXX.h>
  <clang/AST/StmtCXX.h>)
