# The cache is keyed by the sources that results depend on, so that no one has
# to remember to raise a version.
set(folders checks lib/driver lib/flow lib/ir lib/lower lib/model lib/project
            lib/support)
list(TRANSFORM folders REPLACE ".+" "${PROJECT_SOURCE_DIR}/\\0/*")
file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folders})
add_custom_command(
  OUTPUT BuildId.cpp
  COMMAND ${CMAKE_COMMAND} "-DSOURCES=${sources}" -DSEED=${LLVM_PACKAGE_VERSION}
          -P ${PROJECT_SOURCE_DIR}/cmake/BuildId.cmake
  DEPENDS ${sources} ${PROJECT_SOURCE_DIR}/cmake/BuildId.cmake
  VERBATIM)

cudaleak_library(cudaleakCache
  Alteration.cpp Cache.cpp Outline.cpp Respelling.cpp Snapshot.cpp BuildId.cpp
  LINK cudaleakCommands)
