cudaleak_library(cudaleakLauncher
  Confirm.cpp
  Findings.cpp
  Ledgers.cpp
  Program.cpp
  Suppressions.cpp
  Symbolizer.cpp
  Trials.cpp
  LINK cudaleakModel cudaleakReport ${CMAKE_DL_LIBS})
