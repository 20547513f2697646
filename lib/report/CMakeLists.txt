cudaleak_library(cudaleakReport JSON.cpp Results.cpp Sources.cpp Text.cpp)
