cudaleak_library(cudaleakIR
  Print.cpp Reason.cpp Symbols.cpp Unit.cpp Verify.cpp
  LINK cudaleakModel cudaleakSupport)
