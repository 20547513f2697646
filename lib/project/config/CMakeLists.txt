cudaleak_library(cudaleakConfig
  Exclusions.cpp NoLint.cpp Settings.cpp
  LINK cudaleakChecks cudaleakReport ${CUDALEAK_CLANG_LIBRARY})
