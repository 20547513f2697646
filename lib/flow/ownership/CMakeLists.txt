cudaleak_library(cudaleakOwnership
  Analyzer.cpp Grounds.cpp Members.cpp Owners.cpp Refills.cpp Statics.cpp
  UnitJudge.cpp
  LINK cudaleakProgram)
target_precompile_headers(cudaleakOwnership REUSE_FROM cudaleakSymbolic)
