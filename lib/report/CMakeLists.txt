add_library(cudaleakReport INTERFACE)
