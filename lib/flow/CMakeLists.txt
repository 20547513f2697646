cudaleak_library(cudaleakFlow Analyzer.cpp
                 LINK cudaleakModel ${CUDALEAK_CLANG_LIBRARY})
