cudaleak_library(cudaleakLowerModels
  Containers.cpp Library.cpp SmartPointers.cpp Toolkit.cpp
  LINK cudaleakLower)
target_precompile_headers(cudaleakLowerModels REUSE_FROM cudaleakLower)
# The models are still methods of the class that calls them.
target_link_libraries(cudaleakLower PUBLIC cudaleakLowerModels)
