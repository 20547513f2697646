cudaleak_library(cudaleakChecks Checks.cpp LINK cudaleakFlow cudaleakReport)
