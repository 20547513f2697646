cudaleak_library(cudaleakSupport
  Files.cpp Nearest.cpp Paths.cpp Territory.cpp TimeTrace.cpp Workers.cpp)
