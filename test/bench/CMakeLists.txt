# The programs that runtime.py times.
add_library(null-driver SHARED EXCLUDE_FROM_ALL NullDriver.cpp)
target_include_directories(null-driver SYSTEM PUBLIC ${CUDAToolkit_INCLUDE_DIRS})
set_target_properties(null-driver PROPERTIES OUTPUT_NAME cuda SOVERSION 1
                      LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_executable(runtime-calls EXCLUDE_FROM_ALL RuntimeCalls.cpp)
target_link_libraries(runtime-calls PRIVATE null-driver)
set_target_properties(runtime-calls PROPERTIES SKIP_BUILD_RPATH ON
                      RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_dependencies(tests runtime-calls)
