find_library(CUDALEAK_TIDY_LIBRARY clangTidy REQUIRED
             PATHS ${LLVM_LIBRARY_DIR} NO_DEFAULT_PATH)

# Compile commands: databases, nvcc and the toolkit.
cudaleak_library(cudaleakCommands
  CommandLine.cpp Database.cpp HostFlags.cpp Languages.cpp Nvcc.cpp Paths.cpp
  Respelling.cpp Toolkit.cpp Translate.cpp TranslatedDatabase.cpp
  LINK cudaleakReport ${CUDALEAK_CLANG_LIBRARY})
set_property(SOURCE Translate.cpp PROPERTY COMPILE_DEFINITIONS
  CUDALEAK_CLANG="${LLVM_TOOLS_BINARY_DIR}/clang"
  CUDALEAK_RESOURCE_DIR="${LLVM_LIBRARY_DIR}/clang/${LLVM_VERSION_MAJOR}")

# Translated commands look for these next to the executable's folder.
foreach(header nvcc-dialect.h curand_mtgp32_kernel.h stdatomic.h)
  configure_file(include/${header} ${PROJECT_BINARY_DIR}/share/cudaleak/${header}
                 COPYONLY)
endforeach()

# The cache is keyed by the sources that results depend on, so that no one has
# to remember to raise a version.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS
     ${PROJECT_SOURCE_DIR}/checks/* ${PROJECT_SOURCE_DIR}/lib/flow/*
     ${PROJECT_SOURCE_DIR}/lib/model/* ${PROJECT_SOURCE_DIR}/lib/project/*
     ${PROJECT_SOURCE_DIR}/lib/report/Finding.h)
add_custom_command(
  OUTPUT BuildId.cpp
  COMMAND ${CMAKE_COMMAND} "-DSOURCES=${sources}" -DSEED=${LLVM_PACKAGE_VERSION}
          -P ${PROJECT_SOURCE_DIR}/cmake/BuildId.cmake
  DEPENDS ${sources} ${PROJECT_SOURCE_DIR}/cmake/BuildId.cmake
  VERBATIM)

# What the command shares with the clang-tidy module.
cudaleak_library(cudaleakSettings
  BuildId.cpp Cache.cpp Exclusions.cpp Linking.cpp NoLint.cpp Outline.cpp
  Settings.cpp Summaries.cpp
  LINK cudaleakChecks cudaleakCommands)

cudaleak_library(cudaleakProject
  Alteration.cpp Analysis.cpp Bodies.cpp Build.cpp Coverage.cpp Diff.cpp Fix.cpp
  FixCheck.cpp Folders.cpp Frontend.cpp IncludeScan.cpp IncludeWatcher.cpp
  Inputs.cpp Lookups.cpp Lowering.cpp Order.cpp PreamblePlan.cpp Preambles.cpp
  Program.cpp Project.cpp Snapshot.cpp TextIndex.cpp Workers.cpp
  LINK cudaleakSettings ${CUDALEAK_TIDY_LIBRARY})
