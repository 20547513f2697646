# Link with $<LINK_LIBRARY:WHOLE_ARCHIVE,cudaleakTidyModule>: the module
# registers itself, and nothing refers to it.
cudaleak_library(cudaleakTidyModule FileAnalysis.cpp Module.cpp
                 LINK cudaleakConfig cudaleakLink cudaleakLowerModels)

# The plugin takes clang-tidy's own symbols from the program that loads it.
add_library(cudaleak-checks MODULE $<TARGET_OBJECTS:cudaleakTidyModule>)
target_link_libraries(cudaleak-checks PRIVATE
                      cudaleakConfig cudaleakLink cudaleakLowerModels)
target_link_options(cudaleak-checks PRIVATE LINKER:--exclude-libs,ALL)
