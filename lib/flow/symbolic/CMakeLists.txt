cudaleak_library(cudaleakSymbolic
  Algebra.cpp Cond.cpp Memory.cpp Print.cpp
  LINK cudaleakIR)
target_precompile_headers(cudaleakSymbolic PRIVATE
  <deque>
  <llvm/ADT/DenseSet.h>
  <llvm/ADT/MapVector.h>
  <llvm/ADT/SetVector.h>
  <llvm/ADT/StringMap.h>
  <llvm/Support/Error.h>
  <llvm/Support/raw_ostream.h>)
