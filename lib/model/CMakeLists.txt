cudaleak_library(cudaleakModel Model.cpp)
