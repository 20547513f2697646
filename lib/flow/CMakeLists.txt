# Lowering is the only part that includes Clang's headers.
add_library(cudaleakLower OBJECT
  lower/Calls.cpp
  lower/Catalog.cpp
  lower/Containers.cpp
  lower/Emitter.cpp
  lower/Expressions.cpp
  lower/Functions.cpp
  lower/Identity.cpp
  lower/Library.cpp
  lower/Objects.cpp
  lower/Records.cpp
  lower/Sites.cpp
  lower/SmartPointers.cpp
  lower/Statements.cpp
  lower/Toolkit.cpp
  lower/UnitBuilder.cpp)
target_link_libraries(cudaleakLower PRIVATE cudaleakLLVM)
target_precompile_headers(cudaleakLower PRIVATE
  <clang/AST/ASTContext.h>
  <clang/AST/Attr.h>
  <clang/AST/ExprCXX.h>
  <clang/AST/StmtCXX.h>)

cudaleak_library(cudaleakFlow
  Analyzer.cpp
  Territory.cpp
  Unit.cpp
  exec/Application.cpp
  exec/Calls.cpp exec/Coarsening.cpp
  exec/Execution.cpp
  exec/Exits.cpp
  exec/Holders.cpp
  exec/Ledger.cpp
  exec/Loops.cpp
  exec/Primitives.cpp
  exec/Summarize.cpp
  exec/SummaryConditions.cpp exec/SummaryCopy.cpp
  judge/Activations.cpp
  judge/Exceptions.cpp
  judge/Explain.cpp
  judge/Grounds.cpp
  judge/Judge.cpp
  judge/Leaks.cpp
  judge/Members.cpp
  judge/Misuses.cpp
  judge/Owners.cpp
  judge/Program.cpp
  judge/Refills.cpp judge/Statics.cpp judge/Treatments.cpp
  judge/UnitJudge.cpp
  symbolic/Algebra.cpp
  symbolic/Cond.cpp
  symbolic/Memory.cpp
  $<TARGET_OBJECTS:cudaleakLower>
  LINK cudaleakModel ${CUDALEAK_CLANG_LIBRARY})
target_precompile_headers(cudaleakFlow PRIVATE
  <deque>
  <llvm/ADT/DenseSet.h>
  <llvm/ADT/MapVector.h>
  <llvm/ADT/SetVector.h>
  <llvm/ADT/StringMap.h>
  <llvm/Support/Error.h>)
