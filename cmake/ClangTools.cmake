# Builds clang-tidy and clangd from their static libraries. Clang's own CMake
# package is not used: it demands gRPC, and every program that Clang ships.

# cudaleak_clang_tool(NAME SOURCE... ARCHIVES NAME...)
# An executable with the checks, clang-tidy's modules and the named libraries.
function(cudaleak_clang_tool name)
  cmake_parse_arguments(ARG "" "" "ARCHIVES" ${ARGN})
  file(GLOB archives ${LLVM_LIBRARY_DIR}/libclangTidy*Module.a)
  foreach(archive ${ARG_ARCHIVES} clangTidy clangTidyUtils
                  clangIncludeCleaner clangQuery)
    list(APPEND archives ${LLVM_LIBRARY_DIR}/lib${archive}.a)
  endforeach()
  add_executable(${name} ${ARG_UNPARSED_ARGUMENTS})
  target_link_libraries(${name} PRIVATE
    "$<LINK_LIBRARY:WHOLE_ARCHIVE,cudaleakTidyModule>" cudaleakCommands
    "$<LINK_GROUP:RESCAN,${archives}>" ${CUDALEAK_CLANG_LIBRARY})
endfunction()

# cudaleak_wrap(TARGET MACRO SYMBOL_PART...). See tool/Wrap.h.
function(cudaleak_wrap target macro)
  string(CONCAT symbol ${ARGN})
  target_link_options(${target} PRIVATE LINKER:--wrap=${symbol})
  target_compile_definitions(${target} PRIVATE ${macro}="${symbol}")
endfunction()
