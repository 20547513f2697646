# Finds LLVM and Clang 22, and defines how a library that uses them is built.

find_package(LLVM 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22)
find_library(CUDALEAK_CLANG_LIBRARY clang-cpp REQUIRED
             PATHS ${LLVM_LIBRARY_DIR} NO_DEFAULT_PATH)

option(CUDALEAK_WERROR "Treat compiler warnings as errors" OFF)
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers
                    $<$<BOOL:${CUDALEAK_WERROR}>:-Werror>)

option(CUDALEAK_ASSERTIONS "Keep assertions, and verify each unit" OFF)

add_library(cudaleakLLVM INTERFACE)
target_compile_options(cudaleakLLVM INTERFACE
                       $<$<BOOL:${CUDALEAK_ASSERTIONS}>:-UNDEBUG>)
target_include_directories(cudaleakLLVM SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
target_include_directories(cudaleakLLVM INTERFACE
                           ${PROJECT_SOURCE_DIR}/lib ${PROJECT_SOURCE_DIR})
target_compile_options(cudaleakLLVM INTERFACE -fno-exceptions)
target_link_libraries(cudaleakLLVM INTERFACE LLVM)

# Only code that uses LLVM is instrumented: the runtime checker is loaded into
# programs that are not.
set(CUDALEAK_SANITIZE "" CACHE STRING "Address (with UBSan), Thread, or nothing")
if(CUDALEAK_SANITIZE STREQUAL "Thread")
  set(sanitizers -fsanitize=thread)
elseif(CUDALEAK_SANITIZE)
  set(sanitizers -fsanitize=address,undefined -fno-sanitize=vptr
                 -fno-sanitize-recover=all)
  target_compile_options(cudaleakLLVM INTERFACE -fsanitize=fuzzer-no-link)
endif()
if(CUDALEAK_SANITIZE)
  target_compile_options(cudaleakLLVM INTERFACE ${sanitizers} -g1)
  target_link_options(cudaleakLLVM INTERFACE ${sanitizers})
endif()

# cudaleak_library(NAME SOURCE... [LINK LIBRARY...])
function(cudaleak_library name)
  cmake_parse_arguments(ARG "" "" "LINK" ${ARGN})
  add_library(${name} STATIC ${ARG_UNPARSED_ARGUMENTS})
  target_link_libraries(${name} PUBLIC cudaleakLLVM ${ARG_LINK})
endfunction()
