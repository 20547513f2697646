add_executable(cudaleak Main.cpp)
target_compile_definitions(cudaleak PRIVATE
                           CUDALEAK_VERSION="${PROJECT_VERSION}")
target_link_libraries(cudaleak PRIVATE cudaleakLLVM)

# cudaleak_subcommand(SOURCE... [LINK LIBRARY...])
function(cudaleak_subcommand)
  cmake_parse_arguments(ARG "" "" "LINK" ${ARGN})
  target_sources(cudaleak PRIVATE ${ARG_UNPARSED_ARGUMENTS})
  target_link_libraries(cudaleak PRIVATE ${ARG_LINK})
endfunction()
cudaleak_subcommand(Explain.cpp LINK cudaleakReport)
cudaleak_subcommand(Check.cpp Output.cpp Publish.cpp RequestOptions.cpp Totals.cpp
                    Why.cpp LINK cudaleakDriver)
cudaleak_subcommand(CompileDb.cpp Init.cpp YAMLText.cpp LINK cudaleakCommands)
cudaleak_subcommand(Run.cpp LINK cudaleakLauncher)
