cudaleak_library(cudaleakProgram
  CallGraph.cpp Program.cpp Survival.cpp
  LINK cudaleakSummary)
target_precompile_headers(cudaleakProgram REUSE_FROM cudaleakSymbolic)
