cudaleak_library(cudaleakPreamble
  IncludeScan.cpp IncludeWatcher.cpp PreamblePlan.cpp Preambles.cpp
  LINK cudaleakParse)
