cudaleak_library(cudaleakLauncher
  Confirm.cpp
  Findings.cpp
  Ledgers.cpp
  Runner.cpp
  Suppressions.cpp
  Symbolizer.cpp
  Trials.cpp
  LINK cudaleakModel cudaleakReport ${CMAKE_DL_LIBS})
