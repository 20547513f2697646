cudaleak_library(cudaleakCheckSupport
  Analyzer.cpp BlindSpots.cpp ContextUse.cpp Draft.cpp Explain.cpp Fates.cpp
  LeakNotes.cpp Leaks.cpp Results.cpp Sifter.cpp Wording.cpp
  LINK cudaleakOwnership)
target_precompile_headers(cudaleakCheckSupport REUSE_FROM cudaleakSymbolic)
