cudaleak_library(cudaleakLink
  Linking.cpp Summaries.cpp
  LINK cudaleakCache cudaleakChecks)
