cudaleak_library(cudaleakLower
  Bases.cpp Builder.cpp CallExprs.cpp Calls.cpp Catalog.cpp Constants.cpp
  Emitter.cpp Expressions.cpp Functions.cpp Identity.cpp Initializers.cpp
  Objects.cpp Operators.cpp Records.cpp Sites.cpp SoleOwners.cpp Statements.cpp
  Tables.cpp UnitBuilder.cpp
  LINK cudaleakIR ${CUDALEAK_CLANG_LIBRARY})
target_precompile_headers(cudaleakLower PRIVATE
  <clang/AST/ASTContext.h>
  <clang/AST/Attr.h>
  <clang/AST/ExprCXX.h>
  <clang/AST/StmtCXX.h>)
