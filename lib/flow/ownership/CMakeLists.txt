cudaleak_library(cudaleakOwnership
  Accesses.cpp Conduct.cpp Custody.cpp Lives.cpp Teardown.cpp
  LINK cudaleakProgram)
target_precompile_headers(cudaleakOwnership REUSE_FROM cudaleakSymbolic)
