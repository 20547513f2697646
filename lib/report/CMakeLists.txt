cudaleak_library(cudaleakReport
  Baseline.cpp CodeQuality.cpp Fingerprint.cpp Git.cpp HTML.cpp JSON.cpp
  Pages.cpp Results.cpp SARIF.cpp Sources.cpp Text.cpp
  LINK cudaleakSupport)
target_include_directories(cudaleakReport PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_compile_definitions(cudaleakReport PRIVATE
                           CUDALEAK_VERSION="${PROJECT_VERSION}")

# Sets VARIABLE to the text of FILE as a C++ string literal.
function(read_as_literal variable file)
  file(READ ${file} text)
  set(${variable} "R\"embedded(${text})embedded\"" PARENT_SCOPE)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
endfunction()

read_as_literal(style ${CMAKE_CURRENT_SOURCE_DIR}/Report.css)
file(CONFIGURE OUTPUT StyleSheet.inc CONTENT "@style@" @ONLY)

file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/docs/checks/*.md)
list(FILTER pages EXCLUDE REGEX "/README\\.md$")
foreach(page IN LISTS pages)
  cmake_path(GET page STEM name)
  read_as_literal(markdown ${page})
  string(APPEND rows "{\"cudaleak-${name}\", ${markdown}},\n")
endforeach()
file(CONFIGURE OUTPUT Pages.inc CONTENT "@rows@" @ONLY)
