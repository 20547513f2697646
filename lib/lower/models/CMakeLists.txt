cudaleak_library(cudaleakLowerModels
  Attributes.cpp BuiltIn.cpp Clauses.cpp Containers.cpp Dispatch.cpp Emplace.cpp
  GoogleTest.cpp Libc.cpp Maps.cpp Outcomes.cpp SmartPointers.cpp Thrust.cpp
  Toolkit.cpp Unmodelled.cpp Utilities.cpp Wrappers.cpp
  LINK cudaleakLower)
target_precompile_headers(cudaleakLowerModels REUSE_FROM cudaleakLower)
