cudaleak_library(cudaleakOwnership
  Accesses.cpp Allocators.cpp Clients.cpp Conduct.cpp Custody.cpp Globals.cpp
  Holding.cpp Inquiry.cpp Lives.cpp Owner.cpp Print.cpp
  LINK cudaleakProgram)
target_precompile_headers(cudaleakOwnership REUSE_FROM cudaleakSymbolic)
