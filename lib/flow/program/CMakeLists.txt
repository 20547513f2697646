cudaleak_library(cudaleakProgram
  Activations.cpp Exceptions.cpp Explain.cpp Judge.cpp Leaks.cpp Misuses.cpp
  Program.cpp Treatments.cpp
  LINK cudaleakSummary)
target_precompile_headers(cudaleakProgram REUSE_FROM cudaleakSymbolic)
