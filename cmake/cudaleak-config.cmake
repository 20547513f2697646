# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
# What find_package(cudaleak) provides: the imported targets, and the function
# cudaleak_check.

if(CMAKE_VERSION VERSION_LESS 3.20)
  set(cudaleak_FOUND FALSE)
  set(cudaleak_NOT_FOUND_MESSAGE "cudaleak needs CMake 3.20 or later")
  return()
endif()

include("${CMAKE_CURRENT_LIST_DIR}/cudaleak-targets.cmake")

# cudaleak_check(TARGET [ALL] [OPTIONS OPTION...])
#
# Adds the target cudaleak-TARGET, which runs 'cudaleak check' on the sources of
# TARGET and fails if it finds anything, and makes it part of cudaleak-all. With
# ALL it is part of the default build too. It runs in TARGET's source folder.
function(cudaleak_check target)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "ALL" "" "OPTIONS")
  if(NOT TARGET "${target}")
    message(FATAL_ERROR "cudaleak_check: '${target}' is not a target")
  endif()
  if(DEFINED ARG_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "cudaleak_check: expected ALL or OPTIONS before "
                        "'${ARG_UNPARSED_ARGUMENTS}'")
  endif()

  set_target_properties(${target} PROPERTIES EXPORT_COMPILE_COMMANDS ON)
  get_target_property(folder ${target} SOURCE_DIR)
  set(listed "$<TARGET_GENEX_EVAL:${target},$<TARGET_PROPERTY:${target},SOURCES>>")
  set(all "")
  if(ARG_ALL)
    set(all ALL)
  endif()
  add_custom_target(cudaleak-${target} ${all}
    COMMAND cudaleak::cudaleak check -p "${CMAKE_BINARY_DIR}" ${ARG_OPTIONS}
            "$<FILTER:${listed},INCLUDE,[.](c|C|cc|cpp|cxx|c[+][+]|cu)$>"
    WORKING_DIRECTORY "${folder}"
    COMMENT "Checking ${target} with cudaleak"
    COMMAND_EXPAND_LISTS USES_TERMINAL VERBATIM)

  if(NOT TARGET cudaleak-all)
    add_custom_target(cudaleak-all)
  endif()
  add_dependencies(cudaleak-all cudaleak-${target})
endfunction()
