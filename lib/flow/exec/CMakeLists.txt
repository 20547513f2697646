cudaleak_library(cudaleakExec
  Application.cpp Calls.cpp Coarsening.cpp Execution.cpp Exits.cpp Holders.cpp
  Ledger.cpp Loops.cpp Primitives.cpp
  LINK cudaleakSymbolic)
target_precompile_headers(cudaleakExec REUSE_FROM cudaleakSymbolic)
