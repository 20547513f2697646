add_subdirectory(launcher)

# The checker is generated from the toolkit's headers, and knows one ABI. The
# static checks need neither, so they are built regardless.
find_package(CUDAToolkit 13 QUIET)
if(NOT CUDAToolkit_FOUND OR NOT CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  message(WARNING "Not building libcudaleak-rt.so, which needs x86-64 and the "
                  "headers of CUDA 13: 'cudaleak run' will not work")
  return()
endif()

add_executable(cudaleak-generate generator/Generate.cpp)
target_link_libraries(cudaleak-generate PRIVATE cudaleakPrototypes)
set_target_properties(cudaleak-generate PROPERTIES
                      RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_custom_command(
  OUTPUT Functions.cpp
  COMMAND cudaleak-generate Functions.cpp ${CUDAToolkit_INCLUDE_DIRS}
  DEPENDS cudaleak-generate)

add_library(cudaleak-rt SHARED
  ${CMAKE_CURRENT_BINARY_DIR}/Functions.cpp
  preload/Activations.cpp
  preload/Api.cpp
  preload/Books.cpp
  preload/Contexts.cpp
  preload/Descriptors.cpp
  preload/Dispatch.cpp
  preload/Handles.cpp
  preload/Injector.cpp
  preload/Locator.cpp
  preload/Modules.cpp
  preload/Nvtx.cpp
  preload/Scopes.cpp
  preload/Slots.cpp
  preload/Tracker.cpp
  preload/Trampolines.cpp
  simulator/Contexts.cpp
  simulator/Devices.cpp
  simulator/Kernels.cpp
  simulator/Memory.cpp
  simulator/Objects.cpp
  simulator/Simulator.cpp
  simulator/Streams.cpp)
target_include_directories(cudaleak-rt PRIVATE
                           ${PROJECT_SOURCE_DIR}/lib ${PROJECT_SOURCE_DIR}/include)
target_include_directories(cudaleak-rt SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
target_compile_definitions(cudaleak-rt PRIVATE CUDA_ENABLE_DEPRECATED)
target_compile_options(cudaleak-rt PRIVATE -fvisibility=hidden
                       -ftls-model=initial-exec -Wno-deprecated-declarations)
# It is loaded into programs that bring their own libstdc++, and its own calls
# to CUDA must reach its stubs.
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/preload/Exports.map)
target_link_options(cudaleak-rt PRIVATE -static-libstdc++
  LINKER:--version-script=${exports},-Bsymbolic,--gc-sections,-z,defs,-z,now)
set_target_properties(cudaleak-rt PROPERTIES LINK_DEPENDS ${exports})
