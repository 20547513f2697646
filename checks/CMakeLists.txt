# A check is one source file here, and needs no entry anywhere else.
file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
set(registry ${sources})
list(REMOVE_ITEM registry Checks.cpp)
list(TRANSFORM registry REPLACE "(.*)\\.cpp" "CUDALEAK_CHECK(\\1)\n")
list(JOIN registry "" registry)
file(CONFIGURE OUTPUT Checks.inc CONTENT "@registry@" @ONLY)

cudaleak_library(cudaleakChecks ${sources} LINK cudaleakCheckSupport)
target_include_directories(cudaleakChecks PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_precompile_headers(cudaleakChecks REUSE_FROM cudaleakSymbolic)
