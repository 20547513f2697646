# cudaleak_fuzzer(NAME SOURCE LIBRARY...) builds a libFuzzer program, and tests
# with a short seeded run. It is guided by the coverage of the libraries only
# under CUDALEAK_SANITIZE.
function(cudaleak_fuzzer name source)
  if(NOT CMAKE_CXX_COMPILER_ID STREQUAL Clang)
    return()
  endif()
  add_executable(${name} EXCLUDE_FROM_ALL ${source})
  set_target_properties(${name} PROPERTIES
                        RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_compile_options(${name} PRIVATE -fsanitize=fuzzer)
  target_link_options(${name} PRIVATE -fsanitize=fuzzer)
  target_link_libraries(${name} PRIVATE ${ARGN})
  add_dependencies(tests ${name})
  add_test(NAME ${name} COMMAND ${name} -seed=1 -runs=20000)
endfunction()

cudaleak_fuzzer(CommandFuzzer CommandFuzzer.cpp cudaleakDriver)
cudaleak_fuzzer(LedgerFuzzer LedgerFuzzer.cpp cudaleakLauncher)
cudaleak_fuzzer(ModelFuzzer ModelFuzzer.cpp cudaleakModel)
