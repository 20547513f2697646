cudaleak_library(cudaleakIR
  Unit.cpp
  LINK cudaleakModel cudaleakSupport)
