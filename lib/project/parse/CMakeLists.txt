cudaleak_library(cudaleakParse
  Bodies.cpp Frontend.cpp Lookups.cpp Order.cpp
  LINK cudaleakCache cudaleakLowerModels)
